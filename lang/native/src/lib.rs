//! The IR as machine code.
