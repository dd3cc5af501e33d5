//! sno-lower
