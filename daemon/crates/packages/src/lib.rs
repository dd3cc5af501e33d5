//! sno-packages
