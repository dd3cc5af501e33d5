//! Typed settings, their defaults, and where they come from.
//!
//! Each setting is declared once, in `settings.rs`, `client.rs` or `llm.rs`. Loading, the warning
//! about an unknown key and the reference page all come from that declaration. This crate knows
//! nothing of the language or the protocol, and reads no file but `config.toml`.

mod client;
mod declare;
mod home;
mod llm;
mod load;
mod reference;
mod root;
mod settings;
mod value;

pub use client::{ClientSettings, ToolGroup};
pub use home::Home;
pub use llm::{Llm, LlmBackend, LlmTask, ModelChoice};
pub use load::{Environment, SettingError};
pub use reference::{example_config, example_environment, reference_page};
pub use root::{Root, RootSource};
pub use settings::{
    AutoInject, Capability, Endpoint, Limits, LogFormat, Logging, Packages, Rag, RagIndex,
    RagScope, Sandbox, Server, Settings, Telemetry, TelemetryMode, TrafficLevel,
};
pub use value::{FileMode, GivenPath, ReadyFile, Secret};
