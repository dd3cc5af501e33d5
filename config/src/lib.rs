//! sno-config
