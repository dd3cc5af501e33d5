//! End-to-end tests: schemas.
