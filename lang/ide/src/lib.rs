//! Answers questions about the names of a project.
