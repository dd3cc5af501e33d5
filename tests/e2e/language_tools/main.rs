//! End-to-end tests: language_tools.
