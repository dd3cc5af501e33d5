//! sno-types
