//! Installing, registering with clients, and running under systemd, launchd and Docker.

mod docker;
mod doctor;
mod install;
mod manager;
mod release;
mod setup;
mod setup_edits;
mod support;
mod systemd;
