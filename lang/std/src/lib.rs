//! sno-std
