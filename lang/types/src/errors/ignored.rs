//! Warnings about text that is allowed, and does not do what it seems to.

use sno_syntax::markers::{self, KEYS, Marker};
use sno_syntax::{Code, Diagnostic, SourceFile, Span, ast};

use super::nearest;
use crate::checker::Checker;

/// The traits that every type has.
const STRUCTURAL: [&str; 3] = ["Show", "Eq", "Ord"];
/// A longer word after `--@` is no attempt at a key.
const LONGEST_KEY: usize = 40;

impl Checker<'_> {
    pub fn warn_of_underivable(&mut self, data: &ast::Data) {
        let is_idle = |written: &&ast::Ident| !STRUCTURAL.contains(&written.name.as_str());
        for written in data.derives.iter().filter(is_idle) {
            let (name, ty) = (self.excerpt(written.span), self.excerpt(data.name.span));
            let near = nearest(&name, STRUCTURAL.into_iter()).map(|near| near.name);
            let remedy = match near {
                Some(near) => format!("Write `{near}` in place of `{name}`."),
                None => format!(
                    "Remove `{name}`, or for a trait of your own write an `impl {name}` for {ty}."
                ),
            };
            let message = format!("{name} cannot be derived, and is ignored");
            let hint = format!("`derive` knows only Show, Eq and Ord. {remedy}");
            let warning = Diagnostic::warning(Code::UnboundType, written.span, message, hint);
            self.report(Diagnostic {
                did_you_mean: near.map(str::to_owned),
                ..warning
            });
        }
    }
}

/// Warnings for a file's misspelt test markers. A key that looks like none of ours may be another
/// tool's, and gets none.
pub fn misspelt_markers(file: &SourceFile) -> Vec<Diagnostic> {
    let keys = KEYS.map(|(name, _)| name);
    let warning = |Marker { place, .. }| {
        let span = Span::new(file.id, place.start as u32, place.end as u32);
        let written = file.slice(span);
        let near = nearest(written, keys.into_iter()).map(|near| near.name);
        let stem = written.split(['-', '_']).next();
        let hint = match near {
            Some(near) => format!("Write `{near}` in place of `{written}`."),
            None if keys.iter().any(|key| key.split('-').next() == stem) => {
                format!("In place of `{written}` write one of: {}.", keys.join(", "))
            }
            None => return None,
        };
        let message = format!("`{written}` is not a test marker");
        let warning = Diagnostic::warning(Code::UnexpectedToken, span, message, hint);
        Some(Diagnostic {
            did_you_mean: near.map(str::to_owned),
            ..warning
        })
    };
    markers::read(file.text())
        .filter(|marker| marker.key.is_none() && marker.place.len() <= LONGEST_KEY)
        .filter_map(warning)
        .collect()
}
