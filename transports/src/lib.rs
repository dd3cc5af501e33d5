//! Carries JSON-RPC between clients and a [`service::Service`].
//!
//! This crate has never heard of the language: tools are names, schemas and JSON.

pub mod service;
