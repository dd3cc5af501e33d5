//! sno
