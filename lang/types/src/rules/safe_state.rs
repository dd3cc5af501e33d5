//! The `--- safe:` lines of a rule's doc comment.

use rustc_hash::FxHashMap;
use sno_std::host::PIN_COUNT;
use sno_syntax::token::{Comment, CommentKind};
use sno_syntax::{Code, Diagnostic, SourceFile, Span};

use super::{final_result, near_miss};
use crate::{DefId, Literal, Program, TypeView};

/// What a rule's outputs become after a failure.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SafeState {
    /// The value, and where it is written.
    pub result: Option<(Literal, Span)>,
    pub pins: Vec<SafePin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SafePin {
    pub number: u16,
    pub level: bool,
    pub span: Span,
}

/// Adds the states that one file declares for these rules, and gives what is wrong with them.
pub(super) fn read(
    program: &Program,
    file: &SourceFile,
    is_entry: bool,
    rules: &[DefId],
    states: &mut FxHashMap<DefId, SafeState>,
) -> Vec<Diagnostic> {
    let own = rules.iter().map(|id| (program.def(*id), *id));
    let own = own.filter(|(def, _)| def.span.file == file.id);
    let by_name: FxHashMap<&str, DefId> = own.map(|(def, id)| (&*def.name, id)).collect();
    if by_name.is_empty() {
        return Vec::new();
    }
    let lexed = sno_syntax::lex(file.text());
    let top_level = lexed.tokens.first().map_or(0, |first| first.col);
    let rule_under = |comment: &Comment| {
        let next = lexed
            .tokens
            .partition_point(|token| token.start < comment.end);
        let next = lexed
            .tokens
            .get(next)
            .filter(|next| next.col == top_level)?;
        by_name.get(file.slice(Span::new(file.id, next.start, next.end)))
    };

    let (mut errors, mut others) = (Vec::new(), Vec::new());
    for comment in &lexed.comments {
        sno_budget::checkpoint();
        let span = Span::new(file.id, comment.start, comment.end);
        let text = file.slice(span);
        // Of an imported rule's safe state, only the pins have an effect.
        let matters = is_entry || text.contains("pin");
        match (rule_under(comment), declared(comment.kind, text)) {
            (Some(id), Some(values)) => {
                let start = comment.end - values.len() as u32;
                let rule = Reader { program, rule: *id };
                let state = states.entry(*id).or_default();
                let outcome = rule.add(state, values, Span { start, ..span });
                errors.extend(outcome.err().filter(|_| matters).map(|error| *error));
            }
            (rule, _) if is_entry || matters && rule.is_some() => others.push((span, rule)),
            _ => {}
        }
    }
    for (span, rule) in others {
        let Some(values) = near_miss::values(file.slice(span)) else {
            continue;
        };
        let mut error = Diagnostic::error(
            Code::CompileError,
            span,
            "This comment looks like a safe state, but declares none",
            format!(
                "Write `--- safe: {values}` on a line of its own, directly above the rule. If it \
                 is only a remark, reword it."
            ),
        );
        // Beside a declaration, it may be an old one that was commented out.
        if let Some(rule) = rule.filter(|rule| !states.contains_key(rule)) {
            let reader = Reader {
                program,
                rule: *rule,
            };
            let is_readable = reader.add(&mut SafeState::default(), values, span).is_ok();
            if is_readable && near_miss::is_all_of_its_line(file, span) {
                error = error.with_fix(span, format!("--- safe: {values}"));
            }
        }
        errors.push(error);
    }
    errors
}

/// What follows the colon of `--- safe:`.
fn declared(kind: CommentKind, comment: &str) -> Option<&str> {
    let (label, values) = comment.strip_prefix("---")?.split_once(':')?;
    (kind == CommentKind::Doc && label.trim().eq_ignore_ascii_case("safe")).then_some(values)
}

struct Reader<'a> {
    program: &'a Program,
    rule: DefId,
}

impl Reader<'_> {
    /// Reads values such as `false, pin 5 = 1`, which stand at `whole`.
    fn add(&self, state: &mut SafeState, values: &str, whole: Span) -> Result<(), Box<Diagnostic>> {
        let name = &self.program.def(self.rule).name;
        let (mut offset, mut first_error) = (whole.start, None);
        for padded in values.split(',') {
            let part = padded.trim();
            let start = offset + (padded.len() - padded.trim_start().len()) as u32;
            let span = Span::new(whole.file, start, start + part.len() as u32);
            offset += padded.len() as u32 + 1;
            let message = if let Some((number, level)) = pin(part) {
                state.pins.push(SafePin {
                    number,
                    level,
                    span,
                });
                continue;
            } else if let Some(result) = self.result(part) {
                match &state.result {
                    Some((first, _)) if *first != result => format!("{name} has two safe results"),
                    _ => {
                        state.result = Some((result, span));
                        continue;
                    }
                }
            } else {
                format!("Cannot read `{part}` in the safe state of {name}")
            };
            first_error.get_or_insert((span, message));
        }
        let Some((span, message)) = first_error else {
            return Ok(());
        };
        let example = ["false", "0", "()"]
            .into_iter()
            .find(|text| self.result(text).is_some());
        let hint = format!(
            "Give one result, and any pins below {PIN_COUNT}, as in `--- safe: {}, pin 5 = 1`.",
            example.unwrap_or_default()
        );
        Err(Diagnostic::error(Code::CompileError, span, message, hint).into())
    }

    fn result(&self, text: &str) -> Option<Literal> {
        match final_result(self.program, self.rule) {
            TypeView::Bool => text.parse().ok().map(Literal::Bool),
            TypeView::Float => text.parse().ok().map(Literal::Float),
            TypeView::Unit => (text == "()").then_some(Literal::Unit),
            _ => text.parse().ok().map(Literal::Int),
        }
    }
}

fn pin(text: &str) -> Option<(u16, bool)> {
    let (number, level) = text.strip_prefix("pin")?.split_once('=')?;
    let number = number.trim().parse().ok().filter(|pin| *pin < PIN_COUNT)?;
    match level.trim() {
        "0" => Some((number, false)),
        "1" => Some((number, true)),
        _ => None,
    }
}
