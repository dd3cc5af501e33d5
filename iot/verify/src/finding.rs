//! What is found out about one function, and how that reads.

use std::fmt;

use sno_syntax::{Code, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// No input that meets `requires` makes it fail. A rule also admits every `prev` that it can get.
    Proved,
    /// It passed on every input that was tried.
    Tested,
    /// An input breaks it, as running that input has shown.
    Counterexample,
    /// No input meets `requires`, so every call fails.
    Unsatisfiable,
    /// No input could be tried.
    Untested,
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Status::Proved => "proved",
            Status::Tested => "tested",
            Status::Counterexample => "counterexample",
            Status::Unsatisfiable => "unsatisfiable",
            Status::Untested => "untested",
        }
    }

    pub fn is_failure(self) -> bool {
        !matches!(self, Status::Proved | Status::Tested)
    }
}

/// Inputs, and what running them gave.
#[derive(Clone, Debug)]
pub struct Witness {
    /// Each parameter's name with its value as the language shows it, and then any pin's readings.
    pub inputs: Vec<(String, String)>,
    pub report: Report,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub name: String,
    pub status: Status,
    /// Why it is not proved, as the end of a sentence: "it uses recursion".
    pub reason: Option<String>,
    /// How many different inputs it passed on, where that is known.
    pub inputs_tested: Option<u32>,
    /// Present for a counterexample, and for a `requires` that nothing meets.
    pub error: Option<Witness>,
}

impl Finding {
    pub(crate) fn new(name: &str, status: Status) -> Finding {
        Finding {
            name: name.to_owned(),
            status,
            reason: None,
            inputs_tested: None,
            error: None,
        }
    }

    pub(crate) fn failed(name: &str, status: Status, error: Witness) -> Finding {
        Finding {
            error: Some(error),
            ..Finding::new(name, status)
        }
    }

    pub(crate) fn because(self, reason: impl Into<String>) -> Finding {
        Finding {
            reason: Some(reason.into()),
            ..self
        }
    }

    /// Why it is a failure, if it is one.
    pub fn report(&self) -> Option<Report> {
        if self.status != Status::Untested {
            return self.error.as_ref().map(|witness| witness.report.clone());
        }
        Some(Report::error(
            Code::Untested,
            format!("Nothing is known of {}", self.name),
            "Allow more time or verify fewer functions at once, check that its `requires` can be \
             met, and keep files and the network out of it.",
        ))
    }
}

impl fmt::Display for Witness {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = self.inputs.iter();
        let inputs: Vec<_> = inputs
            .map(|(name, value)| format!("{name} = {value}"))
            .collect();
        match inputs.is_empty() {
            true => write!(out, "every call"),
            false => write!(out, "{}", inputs.join(", ")),
        }
    }
}

/// One line, which starts with the name and the status.
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.name, self.status.word())?;
        match (self.status, self.inputs_tested, &self.error) {
            (Status::Counterexample, _, Some(error)) => write!(out, ": {error}")?,
            (Status::Unsatisfiable, ..) => write!(out, ": no input meets its `requires`")?,
            (Status::Tested, Some(1), _) => write!(out, " on 1 input")?,
            (Status::Tested, Some(count), _) => write!(out, " on {count} inputs")?,
            _ => {}
        }
        if let Some(reason) = &self.reason {
            write!(out, " ({reason})")?;
        }
        Ok(())
    }
}
