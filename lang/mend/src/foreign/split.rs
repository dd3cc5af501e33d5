//! Tells the parts of a file that are Python or JavaScript from those that are ours, and reads them.

use std::borrow::Cow;
use std::ops::Range;

use sno_syntax::Lexed;
use sno_translate::ast::{Language, Span, Stmt, StmtKind};
use sno_translate::read::read;

use super::annotations::annotations;
use super::evidence::{self, Sign, Weight};
use super::items::{Item, items};

pub(super) struct Split {
    pub sign: Sign,
    /// Or the place of a syntax error.
    pub statements: Result<Vec<Stmt>, Span>,
    /// Our declarations, in order.
    pub ours: Vec<Range<usize>>,
    /// The syntax error of a function that is taken as ours with habits, if those can be mended.
    pub doubt: Option<Span>,
    /// Or a snippet's last expression.
    pub has_our_main: bool,
    /// Our comments outside those.
    pub comments: Vec<Range<usize>>,
}

/// `None` if nothing in the text is evidently Python or JavaScript.
pub(super) fn split(text: &str, is_snippet: bool) -> Option<Split> {
    if !evidence::may_have_sign(text) {
        return None;
    }
    let lexed = sno_syntax::lex(text);
    let items = items(text, &lexed.tokens);
    let sign = evidence::of_file(&items)?;
    let comments = our_comments(text, &lexed);
    let plain = match sign.language {
        Language::JavaScript => without_types(text, &items),
        Language::Python => text.into(),
    };
    let without = |is_ours: &dyn Fn(&Item) -> bool| {
        let ours = items.iter().filter(|item| is_ours(item)).map(Item::range);
        Split::new(&plain, &sign, ours.collect(), &comments)
    };
    let last = items.last()?.place(0);
    let is_result = |item: &Item| is_snippet && item.place(0) == last;
    let is_misread = |item: &Item| {
        (item.may_be_ours() || is_result(item))
            && !evidence::is_definition(item)
            && read(sign.language, &plain[item.range()]).is_err()
    };
    // The statement that computes a value from a call has no place beside a `main` of ours.
    let has_main = items
        .iter()
        .any(|it| it.is_main() && (is_our_value(it) || is_misread(it)));
    let functions = items
        .iter()
        .filter(|it| has_main && evidence::is_definition(it));
    let functions: Vec<&str> = functions.map(|item| item.word(1)).collect();
    let is_plainly_ours = |item: &Item| {
        let is_computed =
            item.is_value() && item.has(&functions) && !item.has(&["lambda", "=>", "function"]);
        (item.is_main() || item.has_spaced_list()) && is_our_value(item)
            || is_computed && !item.has_doubtful_operator()
    };
    let mut split = match sign.weight {
        Weight::Expression => {
            without(&|item| evidence::of_expression(item).is_none() && !evidence::is_import(item))
        }
        _ => without(&|item| is_plainly_ours(item)),
    };
    if split.statements.is_err() && sign.weight <= Weight::Library {
        split = without(&|item| is_plainly_ours(item) || is_misread(item));
    }
    // What looked like ours may be part of a string that our lexer does not know.
    let is_masked = !split.ours.is_empty() || !split.comments.is_empty();
    if is_masked && split.statements.is_err() && sign.weight != Weight::Expression {
        let whole = Split::new(text, &sign, Vec::new(), &[]);
        if whole.statements.is_ok() {
            split = whole;
        }
    }
    // `def f(xs): return length xs` is in neither language, and means the same in both.
    if let (Err(error), Weight::Definition) = (&split.statements, sign.weight) {
        let is_hybrid = |item: &Item| {
            evidence::is_definition(item)
                && !item.has_doubtful_operator()
                && !text[item.range()].contains("//")
                && read(sign.language, &plain[item.range()]).is_err()
        };
        let hybrid = without(&|item| is_plainly_ours(item) || is_misread(item) || is_hybrid(item));
        if hybrid.statements.is_ok() {
            split = Split {
                doubt: Some(*error),
                ..hybrid
            };
        }
    }
    let is_evident = match split.statements {
        Ok(_) => true,
        Err(_) if sign.weight == Weight::Library => split.ours.is_empty(),
        Err(_) => sign.weight == Weight::Definition,
    };
    let is_main = |item: &&Item| item.is_main() || is_result(item) && !item.may_be_ours();
    let is_ours = |item: &Item| holder(&split.ours, item.place(0).start).is_some();
    split.has_our_main = items.iter().filter(is_main).any(is_ours);
    let is_sign_ours = split.ours.iter().any(|it| it.contains(&sign.place.start));
    (is_evident && !is_sign_ours || split.doubt.is_some()).then_some(split)
}

fn without_types<'a>(text: &'a str, items: &[Item]) -> Cow<'a, str> {
    let types: Vec<Range<usize>> = items.iter().flat_map(annotations).collect();
    // What looks like an annotation may be in a string that our lexer does not know.
    if types.is_empty() || read(Language::JavaScript, text).is_ok() {
        return text.into();
    }
    blanked(text, &types).into()
}

fn blanked(text: &str, masks: &[Range<usize>]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for mask in masks {
        bytes[mask.clone()].fill(b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// `main = 7 / 2` and `main = total [1]` read as Python, and were not written in it.
fn is_our_value(item: &Item) -> bool {
    let is_foreign = item.has_attached_call() || item.has(&["for", "lambda", "=>"]);
    let is_doubtful = item.has_doubtful_operator() || item.has_spaced_list();
    item.is_value()
        && item.word(1) == "="
        && (item.is_main() && item.interpolates() || is_doubtful && !is_foreign)
}

/// Those at the margin. Python would read `-- note` as a sum.
fn our_comments(text: &str, lexed: &Lexed) -> Vec<Range<usize>> {
    let ranges = lexed.comments.iter();
    let mut ranges: Vec<_> = ranges
        .map(|it| it.start as usize..it.end as usize)
        .collect();
    ranges.retain(|range| {
        let comment = &text[range.clone()];
        let is_ours = match comment.strip_prefix("--") {
            Some(rest) => rest.is_empty() || rest.starts_with([' ', '-', '@', '\r']),
            None => comment.starts_with("{-"),
        };
        is_ours && (range.start == 0 || text[..range.start].ends_with('\n'))
    });
    ranges
}

impl Split {
    fn new(text: &str, sign: &Sign, ours: Vec<Range<usize>>, comments: &[Range<usize>]) -> Split {
        let mut comments = comments.to_vec();
        comments.retain(|comment| holder(&ours, comment.start).is_none());
        let mut masks = [&ours[..], &comments].concat();
        masks.sort_by_key(|range| range.start);
        Split {
            sign: sign.clone(),
            statements: read_between(sign.language, text, &masks),
            ours,
            doubt: None,
            has_our_main: false,
            comments,
        }
    }
}

/// The one of some ordered ranges that holds an offset.
pub(super) fn holder(ranges: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).filter(|range| range.contains(&offset))
}

/// Reads the text with the masked parts left blank. None may lie inside a statement.
fn read_between(language: Language, text: &str, masks: &[Range<usize>]) -> Result<Vec<Stmt>, Span> {
    let statements = read(language, &blanked(text, masks))?;
    for stmt in &statements {
        let next = masks.partition_point(|mask| mask.start < stmt.span.start as usize);
        let inside = masks
            .get(next)
            .filter(|it| it.start < stmt.span.end as usize);
        if let Some(mask) = inside
            && !matches!(stmt.kind, StmtKind::Comment(_))
        {
            let start = mask.start as u32;
            return Err(Span { start, end: start });
        }
    }
    Ok(statements)
}
