//! The settings of language models.

use crate::Secret;
use crate::declare::{section, words};

words! {
    /// What writes or repairs code.
    pub enum LlmBackend {
        Anthropic = "anthropic",
        Local = "local",
        Mock = "mock",
    }
}

section! {
    /// The models behind `sno rule`, `generate_rule` and `sno fix --with-rag`.
    pub struct Llm {
        /// `local` is any OpenAI-compatible server. `mock` is no model, and only writes simple rules.
        /// Unset, it is `local` if there is a URL, and else `anthropic` if there is a key.
        backend: Option<LlmBackend> = None, "llm.backend", ["SNO_LLM_BACKEND"];
        /// The address of the `local` server. Unset, it is llama.cpp's: `http://127.0.0.1:8080/v1`.
        url: Option<String> = None, "llm.url", ["SNO_LLM_URL"];
        /// The model. Unset, it is `claude-sonnet-5-6`, or whichever the `local` server has loaded.
        model: Option<String> = None, "llm.model", ["SNO_LLM_MODEL"];
        /// The key of the `local` server, if it needs one.
        openai_api_key: Option<Secret> = None, "", ["OPENAI_API_KEY"];
        /// The key of the Anthropic API.
        anthropic_api_key: Option<Secret> = None, "", ["ANTHROPIC_API_KEY"];
        /// The address of the Anthropic API.
        anthropic_url: String = "https://api.anthropic.com".into(), "llm.anthropic_url", ["ANTHROPIC_BASE_URL"];
        /// Seconds that one request to a model may take.
        request_timeout_sec: u64 = 600, "llm.request_timeout_sec", ["SNO_LLM_REQUEST_TIMEOUT_SEC"];
        /// The longest reply, in tokens. Unset, it is 8,192 for `anthropic`. For `local` it is 512
        /// for a rule under the grammar or from a tuned model, and else 2,048.
        max_tokens: Option<usize> = None, "llm.max_tokens", ["SNO_LLM_MAX_TOKENS"];
        /// The back end that writes rules, in place of `llm.backend`.
        rule_backend: Option<LlmBackend> = None, "llm.rule.backend", [];
        /// The `local` server that writes rules.
        rule_url: Option<String> = None, "llm.rule.url", [];
        /// The model that writes rules.
        rule_model: Option<String> = None, "llm.rule.model", [];
        /// That model was tuned on rules, so it is sent no guide to the language.
        rule_tuned: bool = false, "llm.rule.tuned", [];
        /// How many times a rule is asked for, the first included.
        rule_attempts: usize = 3, "llm.rule.attempts", [];
        /// The back end that repairs a failed rule. Unset, the one that wrote it does.
        repair_backend: Option<LlmBackend> = None, "llm.repair.backend", [];
        /// The `local` server that repairs rules.
        repair_url: Option<String> = None, "llm.repair.url", [];
        /// The model that repairs rules.
        repair_model: Option<String> = None, "llm.repair.model", [];
        /// The back end of `sno fix --with-rag`, in place of `llm.backend`.
        fix_backend: Option<LlmBackend> = None, "llm.fix.backend", [];
        /// The `local` server of `sno fix --with-rag`.
        fix_url: Option<String> = None, "llm.fix.url", [];
        /// The model of `sno fix --with-rag`.
        fix_model: Option<String> = None, "llm.fix.model", [];
        /// How many replies it may use.
        fix_max_steps: usize = 12, "llm.fix.max_steps", [];
    }
}

/// A job that can have a model of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LlmTask {
    Rule,
    Repair,
    Fix,
}

/// Which model to use. What is left out is decided by more general settings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModelChoice {
    pub backend: Option<LlmBackend>,
    pub url: Option<String>,
    pub model: Option<String>,
}

impl ModelChoice {
    fn of(backend: Option<LlmBackend>, url: &Option<String>, model: &Option<String>) -> Self {
        Self {
            backend: backend.or(url.as_ref().map(|_| LlmBackend::Local)),
            url: url.clone(),
            model: model.clone(),
        }
    }

    /// A model's name means nothing to another back end, so it is not handed on to one.
    fn over(self, general: Self) -> Self {
        let differs = matches!((self.backend, general.backend), (Some(a), Some(b)) if a != b);
        Self {
            backend: self.backend.or(general.backend),
            url: self.url.or(general.url),
            model: self.model.or(general.model.filter(|_| !differs)),
        }
    }
}

impl Llm {
    /// The task's own settings over the general ones. It has no back end if none is set up.
    pub fn choice(&self, task: LlmTask) -> ModelChoice {
        let mut choice = self.configured(task);
        let by_key = self.anthropic_api_key.as_ref();
        choice.backend = choice.backend.or(by_key.map(|_| LlmBackend::Anthropic));
        choice
    }

    fn configured(&self, task: LlmTask) -> ModelChoice {
        let general = ModelChoice::of(self.backend, &self.url, &self.model);
        match task {
            LlmTask::Rule => {
                ModelChoice::of(self.rule_backend, &self.rule_url, &self.rule_model).over(general)
            }
            LlmTask::Repair => {
                ModelChoice::of(self.repair_backend, &self.repair_url, &self.repair_model)
                    .over(self.configured(LlmTask::Rule))
            }
            LlmTask::Fix => {
                ModelChoice::of(self.fix_backend, &self.fix_url, &self.fix_model).over(general)
            }
        }
    }

    /// Lays a command's flags over a task's settings.
    pub fn prefer(&mut self, task: LlmTask, mut flags: ModelChoice) {
        if flags.backend == Some(LlmBackend::Anthropic)
            && let Some(url) = flags.url.take()
        {
            self.anthropic_url = url;
        }
        let flags = ModelChoice::of(flags.backend, &flags.url, &flags.model);
        let ModelChoice {
            backend,
            url,
            model,
        } = flags.over(self.configured(task));
        match task {
            LlmTask::Rule => {
                (self.rule_backend, self.rule_url, self.rule_model) = (backend, url, model)
            }
            LlmTask::Repair => {
                (self.repair_backend, self.repair_url, self.repair_model) = (backend, url, model)
            }
            LlmTask::Fix => {
                (self.fix_backend, self.fix_url, self.fix_model) = (backend, url, model)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::LlmBackend::{Anthropic, Local};
    use super::*;

    fn chosen(llm: &Llm, task: LlmTask) -> (Option<LlmBackend>, Option<String>) {
        let choice = llm.choice(task);
        (choice.backend, choice.model)
    }

    #[test]
    fn a_url_outranks_a_key_and_with_neither_there_is_no_back_end() {
        let mut llm = Llm::default();
        assert_eq!(chosen(&llm, LlmTask::Fix), (None, None));
        llm.anthropic_api_key = Some(Secret::new("k"));
        llm.rule_url = Some("http://rules".into());
        assert_eq!(chosen(&llm, LlmTask::Fix), (Some(Anthropic), None));
        assert_eq!(chosen(&llm, LlmTask::Rule), (Some(Local), None));
        assert_eq!(llm.choice(LlmTask::Repair), llm.choice(LlmTask::Rule));
    }

    #[test]
    fn a_model_stays_with_its_back_end() {
        let mut llm = Llm {
            backend: Some(Local),
            model: Some("qwen".into()),
            rule_model: Some("tuned".into()),
            repair_backend: Some(Anthropic),
            ..Llm::default()
        };
        assert_eq!(
            chosen(&llm, LlmTask::Fix),
            (Some(Local), Some("qwen".into()))
        );
        assert_eq!(
            chosen(&llm, LlmTask::Rule),
            (Some(Local), Some("tuned".into()))
        );
        assert_eq!(chosen(&llm, LlmTask::Repair), (Some(Anthropic), None));
        let flags = ModelChoice {
            backend: Some(Anthropic),
            ..ModelChoice::default()
        };
        llm.prefer(LlmTask::Rule, flags);
        assert_eq!(chosen(&llm, LlmTask::Rule), (Some(Anthropic), None));
    }
}
