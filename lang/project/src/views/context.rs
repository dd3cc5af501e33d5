//! The lines around one that is to be edited.

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::Error;

use super::{Line, NamedFile};
use crate::budget::{Draft, Fitted, counted, fit};
use crate::source::clip;

const TOKENS: usize = 500;
const RADIUS: usize = 20;
const LINE_BYTES: usize = 240;

#[derive(Serialize, JsonSchema)]
pub struct Context {
    pub file: String,
    /// The innermost function, or other declaration, that holds the line
    pub enclosing: Option<Enclosing>,
    pub lines: Vec<Line>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Enclosing {
    pub name: String,
    pub signature: String,
    pub line: u32,
    pub end_line: u32,
}

pub fn context_for_edit(file: &NamedFile, centre: u32) -> Result<Fitted<Context>, Error> {
    file.refuse_line(centre)?;
    let (source, outline) = (file.source, file.source.outline());
    let item = outline.enclosing(centre);
    let enclosing = item.map(|item| Enclosing {
        name: clip(&item.name, 80),
        signature: file.signature(item),
        line: item.line,
        end_line: item.end_line,
    });
    let mut heading = format!("{}:{centre}", file.path);
    if let Some(Enclosing {
        signature,
        line,
        end_line,
        ..
    }) = &enclosing
    {
        heading += &format!(" is in `{signature}`, lines {line}-{end_line}");
    }
    if let Some(block) = item.and_then(|item| outline.parents(item).next()) {
        heading += &format!(", of `{}`", block.signature);
    }
    let needed = (centre - 1).max(source.line_count().saturating_sub(centre));
    let most = RADIUS.min(needed as usize);
    Ok(fit(TOKENS, most, |radius| {
        let lines = Line::around(source, centre, radius, |it| {
            clip(source.line(it), LINE_BYTES)
        });
        let is_clipped = lines
            .iter()
            .any(|it| source.line(it.line).len() > LINE_BYTES);
        let left_out = (radius < most).then(|| format!("{} either side", counted(radius, "line")));
        let shown = lines.iter().map(|line| line.shown(centre));
        Draft {
            lines: [heading.clone()].into_iter().chain(shown).collect(),
            left_out: left_out.or(is_clipped.then(|| "long lines end in …".to_owned())),
            data: Context {
                file: file.path.to_owned(),
                enclosing: enclosing.clone(),
                lines,
            },
        }
    }))
}
