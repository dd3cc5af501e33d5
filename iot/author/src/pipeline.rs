//! The attempts at one rule.

use sno_config::Llm;
use sno_llm::{Client, Request};
use sno_rules::{Board, Tier};
use sno_syntax::{Code, Report};
use sno_toolchain::{Toolchain, Watch};

use crate::grammar::{self, Grammar};
use crate::judge::Judge;
use crate::{Backend, Library, Pair, Result, Stage, Written, error, mock, prompt};

pub const DEFAULT_BOARD: &str = "stm32";
pub const DEFAULT_EXAMPLES: usize = 2;

const MAX_PROMPT_BYTES: usize = 4000;
/// A longer reply is no rule, and would not fit the next request.
const MAX_REPLY_BYTES: usize = 16 << 10;
/// The first attempt takes the likeliest words. Doing so again would repeat its mistake.
const RETRY_TEMPERATURE: f64 = 0.7;

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub toolchain: &'a Toolchain,
    pub backend: &'a Backend,
    pub library: &'a Library,
    /// How many similar rules the model is shown.
    pub examples: usize,
    /// Whether a local server is asked to keep to the rule grammar.
    pub grammar: bool,
    /// Whether the model that writes was tuned on rules, and so needs no guide.
    pub tuned: bool,
    pub attempts: usize,
    pub watch: &'a dyn Watch,
}

#[derive(Clone, Copy, Debug)]
pub struct Task<'a> {
    pub prompt: &'a str,
    /// Examples from it are preferred.
    pub vertical: Option<&'a str>,
    pub board: Board,
}

#[derive(Clone, Debug)]
pub struct Attempt {
    /// The model, or the mock.
    pub author: String,
    pub reply: String,
    /// The reply's code, after the compiler's fixes.
    pub code: String,
    /// The errors that those fixes mended.
    pub fixed: Vec<String>,
    /// The last stage that it passed.
    pub reached: Stage,
    /// Why it went no further. Their places are in `code`.
    pub errors: Vec<Report>,
    /// A grammar was sent, and the reply does not fit it.
    pub ignored_grammar: bool,
}

#[derive(Clone, Debug)]
pub struct Authored {
    /// At least one.
    pub attempts: Vec<Attempt>,
    /// What the last attempt gave, if it passed every stage.
    pub rule: Option<Written>,
}

impl Authored {
    pub fn last(&self) -> &Attempt {
        self.attempts.last().expect("there is always an attempt")
    }
}

impl<'a> Pipeline<'a> {
    pub fn new(
        toolchain: &'a Toolchain,
        backend: &'a Backend,
        library: &'a Library,
        settings: &Llm,
    ) -> Pipeline<'a> {
        Pipeline {
            toolchain,
            backend,
            library,
            examples: DEFAULT_EXAMPLES,
            grammar: true,
            tuned: settings.rule_tuned,
            attempts: settings.rule_attempts,
            watch: &(),
        }
    }

    /// Fails only when there is no reply to judge. A bad rule is an [`Authored`] too.
    pub fn run(&self, task: &Task) -> Result<Authored> {
        self.admit(task)?;
        let judge = Judge {
            toolchain: self.toolchain,
            task,
            watch: self.watch,
        };
        let Backend::Models { writer, repairer } = self.backend else {
            let mut attempt = Attempt::new(mock::NAME.to_owned(), mock::write(task.prompt)?);
            let rule = judge.judge(&mut attempt);
            let attempts = vec![attempt];
            return Ok(Authored { attempts, rule });
        };
        let examples = self
            .library
            .similar(task.prompt, task.vertical, self.examples);
        let mut attempts = Vec::new();
        loop {
            let client = if attempts.is_empty() {
                writer
            } else {
                repairer
            };
            let is_tuned = self.tuned && client == writer;
            let mut attempt = self.ask(client, is_tuned, task, &examples, &attempts)?;
            let is_whole = attempt.errors.is_empty();
            let rule = is_whole.then(|| judge.judge(&mut attempt)).flatten();
            attempts.push(attempt);
            if rule.is_some() || attempts.len() >= self.attempts {
                return Ok(Authored { attempts, rule });
            }
        }
    }

    fn admit(&self, task: &Task) -> Result<()> {
        let refuse = |message: String, hint: String| Err(error(Code::BadArgument, message, hint));
        if task.prompt.trim().is_empty() {
            let hint =
                "Say what the rule does, as in \"start the fan when the temperature is above 25\".";
            return refuse("The prompt is empty".to_owned(), hint.to_owned());
        }
        if task.prompt.len() > MAX_PROMPT_BYTES {
            let message = format!("The prompt is longer than {MAX_PROMPT_BYTES} bytes");
            return refuse(message, "Ask for one rule at a time.".to_owned());
        }
        let mut known = self.library.verticals();
        known.extend(sno_rules::examples().iter().map(|example| example.vertical));
        match task.vertical {
            Some(name) if !known.iter().any(|known| known.eq_ignore_ascii_case(name)) => refuse(
                format!("There is no vertical called {name:.40}"),
                format!(
                    "Choose one of {}, or none.",
                    Vec::from_iter(known).join(", ")
                ),
            ),
            _ => Ok(()),
        }
    }

    /// An attempt that is yet to be judged, unless it has errors.
    fn ask(
        &self,
        client: &Client,
        is_tuned: bool,
        task: &Task,
        examples: &[&Pair],
        earlier: &[Attempt],
    ) -> Result<Attempt> {
        let mut messages = prompt::messages(task.prompt, examples, is_tuned);
        if !is_tuned && task.board.tier == Tier::Integers {
            messages[0].content +=
                "- This board has no Float. Take a fractional reading in tenths or hundredths.\n";
        }
        if let Some(last) = earlier.last() {
            messages.extend(prompt::retry(task.prompt, &last.code, &last.errors));
        }
        let gbnf = (self.grammar && client.sends_grammar()).then(grammar::for_writing);
        let request = Request {
            messages: &messages,
            grammar: gbnf.as_deref(),
            temperature: if earlier.is_empty() {
                0.0
            } else {
                RETRY_TEMPERATURE
            },
            seed: earlier.len() as u32,
            is_brief: is_tuned || gbnf.is_some(),
            stop: None,
        };
        let mut reply = client.complete(&request, &|| self.watch.is_cancelled())?;
        let is_cut = reply.is_cut || reply.text.len() > MAX_REPLY_BYTES;
        reply
            .text
            .truncate(reply.text.floor_char_boundary(MAX_REPLY_BYTES));
        let mut attempt = Attempt::new(client.to_string(), reply.text);
        if is_cut {
            attempt.errors.push(sno_llm::cut_off());
        } else if let Some(Ok(grammar)) = gbnf.as_deref().map(Grammar::parse) {
            attempt.ignored_grammar = !grammar.accepts(&attempt.reply);
        }
        Ok(attempt)
    }
}

impl Attempt {
    fn new(author: String, reply: String) -> Attempt {
        Attempt {
            author,
            code: prompt::code_in(&reply),
            reply,
            fixed: Vec::new(),
            reached: Stage::Nothing,
            errors: Vec::new(),
            ignored_grammar: false,
        }
    }
}
