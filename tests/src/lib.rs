//! sno-tests
