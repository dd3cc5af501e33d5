//! End-to-end tests: packages.

mod bundled;
mod install;
mod projects;
mod registry;
mod support;
mod tools;
mod tour;
