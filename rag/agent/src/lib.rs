//! Has a language model mend one program, in a bounded loop of Thought, Action and Observation.
//!
//! The model works on a copy in memory, whose code runs only in a sandbox with nothing granted.
//! This crate writes no file but its audit log, is handed its search, and knows nothing of the
//! command line. It needs a thread with a stack of [`sno_syntax::STACK_BYTES`].

mod action;
mod audit;
mod guard;
mod patch;
mod promises;
mod workbench;

use std::path::Path;

use serde_json::json;
use sno_config::RagScope;
use sno_llm::{Client, Message, Request, Role};
use sno_syntax::{Code, Report};

pub use audit::Audit;
pub use workbench::{Health, Workbench};

use action::Action;
use guard::Guard;

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const REFERENCE: &str = include_str!("../../../docs/quick-reference.md");
const GRAMMAR: &str = include_str!("action.gbnf");
const MAX_FILE_BYTES: usize = 64 << 10;
const MAX_OBSERVATION_BYTES: usize = 4000;
/// So many useless replies in a row end the loop.
const MAX_UNREADABLE: usize = 3;

pub type Result<T> = std::result::Result<T, Box<Report>>;

pub struct Agent<'a> {
    pub client: &'a Client,
    pub workbench: &'a Workbench,
    /// The best hits for a query, as text.
    pub search: &'a dyn Fn(&str, &[RagScope]) -> String,
    /// Hears each step's number and what came of it.
    pub progress: &'a dyn Fn(usize, &str),
    pub max_steps: usize,
}

/// The program as the loop left it.
pub struct Draft {
    pub text: String,
    pub health: Health,
    pub steps: usize,
}

/// What one action came to: a line for the user, and the observation for the model.
struct Observed(String, String);

impl Agent<'_> {
    /// Ends as soon as the text is sound. `name` is the file, as the model is to call it.
    pub fn mend(
        &self,
        name: &Path,
        text: &str,
        health: Health,
        audit: &mut Audit,
    ) -> Result<Draft> {
        if text.len() > MAX_FILE_BYTES {
            let message = format!(
                "{} is over {} KiB, too long for a model",
                name.display(),
                MAX_FILE_BYTES >> 10
            );
            let hint = "Split it into files that import one another.";
            return Err(Box::new(Report::error(Code::TooComplex, message, hint)));
        }
        let guard = Guard::new(text, &health.errors);
        let mut messages = self.opening(name, text, &health);
        audit.record(
            "request",
            json!({"model": self.client.to_string(), "text": messages[1].content}),
        )?;
        let mut draft = Draft {
            text: text.to_owned(),
            health,
            steps: 0,
        };
        let mut unreadable = 0;
        while !draft.health.is_sound()
            && draft.steps < self.max_steps
            && unreadable < MAX_UNREADABLE
        {
            draft.steps += 1;
            let request = Request {
                messages: &messages,
                stop: Some(action::STOP),
                grammar: Some(GRAMMAR),
                temperature: 0.2,
                seed: draft.steps as u32,
                is_brief: false,
            };
            let reply = self.client.complete(&request, &|| false)?;
            let said = reply.text.split(action::STOP).next().unwrap_or_default();
            let action = match reply.is_cut && said.len() == reply.text.len() {
                true => Err(sno_llm::cut_off().message),
                false => Action::read(said),
            };
            unreadable = if action.is_ok() { 0 } else { unreadable + 1 };
            let is_last = action == Ok(Action::Finish);
            let Observed(summary, observation) = match action {
                Ok(action) => self.act(&action, name, &guard, &mut draft),
                Err(why) => Observed(
                    why.clone(),
                    format!("{why}. Reply with a Thought and one Action."),
                ),
            };
            audit.record("step", json!({"step": draft.steps, "reply": said, "summary": summary, "observation": observation}))?;
            (self.progress)(draft.steps, &summary);
            if is_last {
                break;
            }
            messages.push(Role::Assistant.says(said.trim_end()));
            messages.push(Role::User.says(format!("Observation:\n{observation}")));
        }
        Ok(draft)
    }

    fn opening(&self, name: &Path, text: &str, health: &Health) -> Vec<Message> {
        let (name, problems) = (name.display(), brief(&health.describe(text)));
        let query = health
            .errors
            .first()
            .map_or(problems.as_str(), |error| &error.message);
        let similar = brief(&(self.search)(query, &[RagScope::Traces]));
        vec![
            Role::System.says(format!("{INSTRUCTIONS}\n{REFERENCE}")),
            Role::User.says(format!(
                "Repairs of similar errors:\n{similar}\nThe file {name}:\n{}\n{problems}",
                fenced(text)
            )),
        ]
    }

    fn act(&self, action: &Action, name: &Path, guard: &Guard, draft: &mut Draft) -> Observed {
        let observed = |summary: &str, text: &str| Observed(summary.to_owned(), brief(text));
        match action {
            Action::Search { scopes, query } => observed(
                &format!("search: {query:.80}"),
                &(self.search)(query, scopes),
            ),
            Action::Check => observed("check", &draft.health.describe(&draft.text)),
            Action::Run => observed("run", &self.workbench.run(&draft.text)),
            Action::Finish => observed("the model gave up", ""),
            Action::Patch(patch) => self.patch(patch, name, guard, draft).unwrap_or_else(|why| {
                observed(
                    &format!("patch refused: {why}"),
                    &format!("Refused, so the file is unchanged: {why}."),
                )
            }),
        }
    }

    fn patch(
        &self,
        patch: &str,
        name: &Path,
        guard: &Guard,
        draft: &mut Draft,
    ) -> std::result::Result<Observed, String> {
        let patched = patch::apply(patch, name, &draft.text)?;
        if patched.len() > 2 * MAX_FILE_BYTES {
            return Err("it makes the file too long".to_owned());
        }
        let mended = self.workbench.repair(&patched).text;
        guard.admits(&mended)?;
        draft.health = self.workbench.examine(&mended);
        let mut observation = format!("Applied.\n{}", brief(&draft.health.describe(&mended)));
        if mended != patched {
            observation += &format!(
                "The compiler's own fixes then made the file:\n{}",
                fenced(&mended)
            );
        }
        draft.text = mended;
        Ok(Observed(
            format!("patch applied: {}", draft.health),
            observation,
        ))
    }
}

fn brief(text: &str) -> String {
    sno_toolchain::shorten(text, MAX_OBSERVATION_BYTES).into()
}

fn fenced(code: &str) -> String {
    format!("```sno\n{}\n```\n", code.trim_end())
}
