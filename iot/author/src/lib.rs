//! From a sentence to a verified rule: retrieves similar rules, has a model write one, then checks,
//! mends, verifies and compiles it, and asks again with the errors.
//!
//! It opens no file, and knows nothing of MCP or the command line. Its callers need a thread with a
//! stack of [`sno_syntax::STACK_BYTES`].

mod backend;
mod decisions;
pub mod grammar;
mod judge;
mod library;
mod mock;
mod numbers;
mod pipeline;
mod prompt;
mod report;
mod sentence;
mod steps;
mod thresholds;

pub use backend::Backend;
pub use decisions::{Decisions, Row};
pub use judge::{Stage, Written};
pub use library::{Library, Pair};
pub use pipeline::{Attempt, Authored, DEFAULT_BOARD, DEFAULT_EXAMPLES, Pipeline, Task};
pub use prompt::messages;
pub use sno_llm::{Message, Role};

type Result<T> = std::result::Result<T, Box<sno_syntax::Report>>;

fn error(
    code: sno_syntax::Code,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Box<sno_syntax::Report> {
    Box::new(sno_syntax::Report::error(code, message, hint))
}
