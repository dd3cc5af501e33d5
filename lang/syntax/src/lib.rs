//! sno-syntax
