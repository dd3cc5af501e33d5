//! sno-ir
