//! Step-by-step guides, with the files and lines that are right today.

mod additions;
mod mending;

use schemars::JsonSchema;
use serde::Serialize;

use super::shortfall;
use crate::budget::{Draft, Fitted, fit};
pub use additions::{Addition, addition};
pub use mending::fix_from_error;

const TOKENS: usize = 500;

#[derive(Serialize, JsonSchema)]
pub struct Recipe {
    pub title: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Step {
    pub action: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Step {
    fn at(file: &str, line: u32, action: impl Into<String>) -> Step {
        Step {
            file: Some(file.to_owned()),
            line: Some(line),
            ..Step::anywhere(action)
        }
    }

    fn anywhere(action: impl Into<String>) -> Step {
        Step {
            action: action.into(),
            file: None,
            line: None,
        }
    }

    fn shown(&self, number: usize) -> String {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => format!("{number}. {file}:{line} {}", self.action),
            _ => format!("{number}. {}", self.action),
        }
    }
}

/// The last step, which says how to check the work, is always kept.
fn fitted(title: &str, steps: &[Step], last: Step) -> Fitted<Recipe> {
    fit(TOKENS, steps.len(), |kept| {
        let shown: Vec<Step> = steps[..kept].iter().chain([&last]).cloned().collect();
        let numbered = (1..).zip(&shown).map(|(number, step)| step.shown(number));
        Draft {
            lines: [title.to_owned()].into_iter().chain(numbered).collect(),
            left_out: shortfall(steps.len(), kept, kept, "do these steps, then ask again"),
            data: Recipe {
                title: title.to_owned(),
                steps: shown,
            },
        }
    })
}
