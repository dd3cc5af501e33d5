//! sno-schemas
