//! `typecheck`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sno_syntax::{Origin, Report};
use sno_toolchain::{Mode, Subject};

use crate::tool::{Call, Reply, Tool, ToolError, concise};

pub fn tool() -> Tool {
    let description = "Check a Synoema program without running it. Gives the type of `main`, or \
                       every error as JSON with a hint, and often the fix.";
    Tool::new("typecheck", "Check a program", description, typecheck)
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A program. It needs no `main`
    code: String,
}

#[derive(Serialize, JsonSchema)]
struct Typed {
    /// The type of each top-level name
    types: Map<String, Value>,
    /// How many further names did not fit the reply
    #[serde(skip_serializing_if = "Option::is_none")]
    types_cut: Option<usize>,
    #[schemars(with = "Vec<Map<String, Value>>")]
    warnings: Vec<Report>,
    #[serde(skip)]
    verdict: String,
}

impl Reply for Typed {
    fn text(&self) -> String {
        let warnings = self.warnings.iter().map(warning_line);
        warnings.fold(self.verdict.clone(), |text, line| text + "\n" + &line)
    }
}

pub(super) fn warning_line(warning: &Report) -> String {
    let place = warning.span.map(|at| format!(" at {}:{}", at.line, at.col));
    let origin = match &warning.source_origin {
        Origin::Import(path) => format!(" of {path}"),
        _ => String::new(),
    };
    format!(
        "warning[{}]{}{origin}: {}. {}",
        warning.code,
        place.unwrap_or_default(),
        warning.message.trim_end_matches('.'),
        warning.llm_hint
    )
}

fn typecheck(call: &Call, given: Arguments) -> Result<Typed, ToolError> {
    let program = call.check(&Subject::text(given.code), Mode::Program);
    if !program.is_valid() {
        return Err(ToolError::from_reports(program.error_reports()));
    }
    let budget = call.settings().limits.returned_output_bytes();
    let mut used = 0;
    let fitting = program.names.iter().filter(|typed| {
        used += typed.name.len() + typed.ty.len() + r#""":"","#.len();
        used <= budget || typed.name == "main"
    });
    let types: Map<_, _> = fitting
        .map(|typed| (typed.name.clone(), typed.ty.clone().into()))
        .collect();
    Ok(Typed {
        types_cut: Some(program.names.len() - types.len()).filter(|cut| *cut > 0),
        types,
        warnings: concise(program.warning_reports()),
        verdict: program.verdict(),
    })
}
