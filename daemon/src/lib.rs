//! snod
