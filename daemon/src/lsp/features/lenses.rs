//! Above each rule, the verifier's verdict on the text as it is now, or that there is none.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use sno_syntax::ast::{Decl, Ident};
use sno_toolchain::{Fixes, Program};
use sno_types::Digest;
use sno_verify::{Finding, Status};

use super::Context;
use crate::lsp::protocol::message::RpcError;
use crate::lsp::prover::Prover;

const MAX_LENSES: usize = 5000;
const MAX_TITLE_BYTES: usize = 400;
const VERIFYING: &str = "verifying…";

pub struct Lenses {
    pub list: Vec<Value>,
    /// Of the program that they speak of.
    pub digest: Digest,
    pub await_proof: bool,
    /// Whether some have their verdict all the same.
    pub have_early_verdicts: bool,
}

/// Starts the proof if its verdicts are not known. `None` for a file without rules.
pub fn of(context: &mut Context, prover: &Prover, uri: &str) -> Result<Option<Lenses>, RpcError> {
    let file = context.open(uri)?;
    if file.located.is_read_only || !file.document.text().contains("rule_") {
        return Ok(None);
    }
    let Some(program) = file.snapshot.check(file.id, Fixes::NotSought) else {
        return Ok(None);
    };
    let rules: HashSet<&str> = program.rules().map(|(name, _)| name).collect();
    let digest = program.digest();
    if rules.is_empty() {
        return Ok(None);
    }
    let verdicts = if program.is_valid() {
        prover.verdicts_or_ask(uri, &file.located.scope.root, &program)
    } else {
        Some(Err("the program has errors".to_owned()).into())
    };
    let early = match verdicts {
        Some(_) => None,
        None => prover.early_findings(digest),
    };
    let findings = verdicts.iter().flat_map(|it| it.iter().flatten());
    let findings = findings.chain(early.as_deref().unwrap_or_default());
    let findings: HashMap<&str, &Finding> = findings.map(|it| (it.name.as_str(), it)).collect();
    let lines = file.lines();
    let lens = |rule: &Ident| {
        let title = match (verdicts.as_deref(), findings.get(rule.name.as_str())) {
            (_, Some(finding)) => title_of(finding),
            (None, None) => VERIFYING.to_owned(),
            (Some(Err(reason)), None) => format!("not verified: {reason}"),
            (Some(Ok(_)), None) => "not verified".to_owned(),
        };
        let command = json!({"title": on_one_line(&title), "command": ""});
        json!({"range": lines.range(rule.span), "command": command})
    };
    // A broken contract elsewhere fails `sno verify`, so the file must not look all proved.
    let is_broken =
        |it: &&Finding| matches!(it.status, Status::Counterexample | Status::Unsatisfiable);
    let has_lens = |it: &&Ident| {
        let name = it.name.as_str();
        rules.contains(name) || findings.get(name).is_some_and(is_broken)
    };
    let named = functions_of(&program).filter(has_lens);
    Ok(Some(Lenses {
        list: named.take(MAX_LENSES).map(lens).collect(),
        digest,
        await_proof: verdicts.is_none(),
        have_early_verdicts: early.is_some(),
    }))
}

/// Each one's name, where it first stands.
fn functions_of(program: &Program) -> impl Iterator<Item = &Ident> {
    program.syntax().decls.iter().filter_map(|decl| match decl {
        Decl::Function(function) => Some(&function.name),
        _ => None,
    })
}

/// The verifier's line without the rule's name, and what went wrong.
fn title_of(finding: &Finding) -> String {
    let line = finding.to_string();
    let verdict = &line[finding.name.len() + ": ".len()..];
    match &finding.error {
        Some(witness) if finding.status == Status::Counterexample => {
            format!("{verdict}. {}", witness.report.message)
        }
        _ => verdict.to_owned(),
    }
}

fn on_one_line(title: &str) -> String {
    let kept = &title[..title.floor_char_boundary(MAX_TITLE_BYTES)];
    let mark = if kept.len() < title.len() { "…" } else { "" };
    kept.replace(char::is_control, " ") + mark
}
