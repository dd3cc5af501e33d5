//! End-to-end tests: agent_tools.
