//! End-to-end tests: packages.

mod bundled;
mod earlier;
mod folders;
mod http_client;
mod http_server;
mod install;
mod packing;
mod projects;
mod registry;
mod support;
mod tools;
mod tour;
