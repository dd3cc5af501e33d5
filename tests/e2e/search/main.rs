//! Search, through the daemon's tools and through `sno`, with real models.

mod absent;
mod damage;
mod embedders;
mod hub;
mod injection;
mod knowledge;
mod packs;
mod projects;
mod quality;
mod support;
mod tools;
mod watching;
