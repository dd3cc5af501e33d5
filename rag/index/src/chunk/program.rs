//! A `.sno` file, by declaration.
//!
//! The parser only says where declarations start. Every line goes with the last start above it, so
//! text that does not parse is found too.

use sno_project::Declaration;
use sno_syntax::SourceFile;
use sno_syntax::ast::{Decl, Module};

use super::{Chunk, PIECE_BYTES, Passage, shortened};
use crate::Scope;

/// Printed types, by name.
pub type Types = rustc_hash::FxHashMap<String, String>;

struct Start {
    /// From 0.
    line: usize,
    /// With its module's before it.
    name: String,
    /// Whether it is a function whose type is not written.
    lacks_type: bool,
    /// An `impl` and a test are only titled by their names.
    declares_name: bool,
}

/// `types` are those that the checker inferred. Each goes on a line above its declaration.
pub fn declarations(source: &str, file: &SourceFile, syntax: &Module, types: &Types) -> Vec<Chunk> {
    let lines: Vec<&str> = file.text().lines().collect();
    let mut starts = Vec::new();
    find_starts(&syntax.decls, "", file, &mut starts);
    starts.retain(|start| start.line < lines.len());
    starts.sort_by_key(|start| start.line);
    starts.dedup_by_key(|start| start.line);

    let mut chunks = Vec::new();
    let mut add = |title: &str, first: usize, text: &[&str]| {
        let passage = Passage {
            scope: Scope::Sno,
            source,
            title,
            line: first as u32 + 1,
            text: &text.join("\n"),
        };
        let before = chunks.len();
        passage.cut(PIECE_BYTES, &mut chunks);
        chunks.len() - before
    };
    let first_line = |start: &Start| {
        let above = lines[..start.line].iter().rev();
        start.line
            - above
                .take_while(|line| line.trim_start().starts_with("--"))
                .count()
    };
    let mut firsts: Vec<usize> = starts.iter().map(first_line).collect();
    firsts.push(lines.len());
    let (mut typed, mut declared) = (Vec::new(), Vec::new());
    let mut count = add("", 0, &lines[..firsts[0]]);
    for (start, span) in starts.iter().zip(firsts.windows(2)) {
        let added = add(&start.name, span[0], &lines[span[0]..span[1].max(span[0])]);
        let known = types.get(&*start.name).filter(|ty| **ty != "_");
        if let Some(ty) = known.filter(|_| start.lacks_type && added > 0) {
            typed.push((count, &start.name, ty));
        }
        if start.declares_name && added > 0 {
            declared.push((count, start));
        }
        count += added;
    }
    for (at, start) in declared {
        let mut path = start.name.rsplit('.').map(str::to_owned);
        chunks[at].declarations.push(Declaration {
            name: path.next().unwrap_or_default(),
            owners: path.collect(),
            line: start.line as u32 + 1,
            penalty: 0,
        });
    }
    for (at, name, ty) in typed {
        let ty = &ty[..ty.floor_char_boundary(PIECE_BYTES)];
        chunks[at].text.insert_str(0, &format!("{name} : {ty}\n"));
    }
    chunks
}

fn find_starts(decls: &[Decl], module: &str, file: &SourceFile, starts: &mut Vec<Start>) {
    for decl in decls {
        let (name, span): (&str, _) = match decl {
            Decl::Alias(alias) => (&alias.name.name, alias.span),
            Decl::Data(data) => (&data.name.name, data.span),
            Decl::Function(function) => (&function.name.name, function.span),
            Decl::Mod(inner) => (&inner.name.name, inner.span),
            Decl::Trait(declared) => (&declared.name.name, declared.span),
            Decl::Impl(written) => (&written.trait_name.name, written.span),
            Decl::Test(test) => (&test.name, test.span),
            Decl::Import(_) | Decl::Use(_) | Decl::Export(_) | Decl::Doctest(_) => continue,
        };
        let name = format!("{module}{name}");
        if let Decl::Mod(inner) = decl {
            // Every member gets a copy of it.
            find_starts(
                &inner.decls,
                &format!("{}.", shortened(&name)),
                file,
                starts,
            );
        }
        starts.push(Start {
            line: file.line_col(span.start).0 as usize - 1,
            name,
            lacks_type: matches!(decl, Decl::Function(function) if function.signature.is_none()),
            declares_name: !matches!(decl, Decl::Impl(_) | Decl::Test(_)),
        });
    }
}
