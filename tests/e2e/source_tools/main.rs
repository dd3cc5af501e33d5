//! End-to-end tests: source_tools.
