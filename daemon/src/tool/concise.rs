//! A program's errors and warnings as a reply holds them: each thing is said once.

use std::collections::HashSet;

use sno_syntax::Report;
use sno_toolchain::shorten;

/// The most of a message, a hint or a note.
const TEXT_BYTES: usize = 1024;
/// A note this short, such as the count of those that were cut, may be said again.
const SHORT_NOTE_BYTES: usize = 32;
const NOTES_BYTES: usize = 600;
/// Enough for the main reason. The notes of an error with fixes only name what else those mend.
pub(crate) const BRIEF_NOTES_BYTES: usize = 160;

/// Keeps every report, with its place and its fixes whole.
pub(crate) fn concise(reports: impl IntoIterator<Item = Report>) -> Vec<Report> {
    let mut kept: Vec<Report> = Vec::new();
    let mut said_notes = HashSet::new();
    for mut report in reports {
        report
            .notes
            .retain(|note| note.len() <= SHORT_NOTE_BYTES || said_notes.insert(note.clone()));
        if report.fixes.is_empty() {
            cut_notes(&mut report, NOTES_BYTES);
        } else {
            cut_notes(&mut report, BRIEF_NOTES_BYTES);
        }
        let texts = [&mut report.message, &mut report.llm_hint];
        for text in texts.into_iter().chain(&mut report.notes) {
            *text = shorten(text, TEXT_BYTES).into_owned();
        }
        if let Some(reference) = earlier_hint(&kept, &report) {
            report.llm_hint = reference;
        }
        kept.push(report);
    }
    kept
}

/// Keeps the first note, and those after it that fit.
pub(crate) fn cut_notes(report: &mut Report, max_bytes: usize) {
    let mut used = 0;
    let fitting = report.notes.iter().take_while(|note| {
        used += note.len();
        used <= max_bytes
    });
    let kept = fitting.count().max(1);
    let cut = report.notes.len().saturating_sub(kept);
    // A single note is hardly longer than saying that it is cut.
    if cut > 1 {
        report.notes.truncate(kept);
        report.notes.push(format!("{cut} more notes are cut."));
    }
}

/// A pointer to the same hint further up, if that is much the shorter.
fn earlier_hint(earlier: &[Report], report: &Report) -> Option<String> {
    let same = earlier.iter().find(|other| {
        other.llm_hint == report.llm_hint && other.source_origin == report.source_origin
    })?;
    let place = same.span?;
    let reference = format!("See the hint at {}:{}.", place.line, place.col);
    if 2 * reference.len() > report.llm_hint.len() {
        return None;
    }
    Some(reference)
}
