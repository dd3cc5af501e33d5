//! A live index of the source files of a project.
