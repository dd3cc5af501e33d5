//! End-to-end tests: project_tools.
