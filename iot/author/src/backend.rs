//! What writes the rules.

use sno_config::{Llm, LlmBackend, LlmTask};
use sno_llm::Client;

use crate::Result;

#[derive(Clone, Debug)]
pub enum Backend {
    /// A parser of comparison sentences. It is not a model.
    Mock,
    Models {
        writer: Box<Client>,
        /// Asked from the second attempt on.
        repairer: Box<Client>,
    },
}

impl Backend {
    /// Contacts nothing, but fails if a key or an address is missing.
    pub fn new(settings: &Llm) -> Result<Backend> {
        if settings.choice(LlmTask::Rule).backend == Some(LlmBackend::Mock) {
            return Ok(Backend::Mock);
        }
        Ok(Backend::Models {
            writer: Box::new(Client::new(settings, LlmTask::Rule)?),
            repairer: Box::new(Client::new(settings, LlmTask::Repair)?),
        })
    }
}
