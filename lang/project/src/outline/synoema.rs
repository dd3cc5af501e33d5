//! The outline of a Synoema file.

use rustc_hash::FxHashMap;
use sno_syntax::ast::{ContractKind, Decl, Doc, Doctest, ExportList, Function};
use sno_syntax::{FileId, Span};

use super::{Item, Kind, Outline, SIGNATURE_BYTES, first_paragraph};
use crate::source::{IndexedFile, one_line};

const MARKED_LINES: usize = 20;

pub(super) fn outline(source: &IndexedFile) -> Outline {
    let parsed = sno_syntax::parse(FileId::default(), source.text());
    let problem = parsed.diagnostics.iter().find(|found| found.is_error());
    let problem = problem.map(|error| {
        let line = source.line_at(error.span.map_or(0, |span| span.start as usize));
        format!("line {line}: {}", error.message)
    });
    let mut opening = source.lines().take(MARKED_LINES);
    let mut reader = Reader {
        source,
        exports: parsed.module.export_list(),
        outline: Outline {
            description: description(source),
            tests: opening.any(|line| line.starts_with("--@")).into(),
            problem,
            ..Outline::default()
        },
    };
    reader.decls(&parsed.module.decls, None);
    reader.outline
}

/// The opening comment, unless it is the doc comment of the first declaration.
fn description(source: &IndexedFile) -> String {
    let is_preamble =
        |line: &&str| line.is_empty() || line.starts_with("#!") || line.starts_with("--@");
    let lines = source.lines().map(str::trim).skip_while(is_preamble);
    let comment: Vec<&str> = lines
        .clone()
        .take_while(|it| it.starts_with("--"))
        .collect();
    let stands_alone = lines.clone().nth(comment.len()).is_none_or(|next| {
        let headers = ["import ", "use ", "export ("];
        next.is_empty() || headers.iter().any(|header| next.starts_with(header))
    });
    let own = comment.iter().filter(|line| !line.starts_with("--@"));
    let own = own.take_while(|line| stands_alone || !line.starts_with("---"));
    prose(own.map(|line| line.trim_start_matches('-')))
}

/// The first paragraph of a comment, without its doctests.
fn prose<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut is_result = false;
    first_paragraph(lines.map(str::trim).filter(|line| {
        let follows_question = std::mem::replace(&mut is_result, line.starts_with("> "));
        !follows_question && !is_result && !line.starts_with("example:")
    }))
}

struct Reader<'a> {
    source: &'a IndexedFile,
    exports: ExportList<'a>,
    outline: Outline,
}

impl Reader<'_> {
    fn decls(&mut self, decls: &[Decl], parent: Option<usize>) {
        let first = self.outline.items.len();
        for decl in decls {
            self.decl(decl, parent);
        }
        let own = self.outline.items.iter().enumerate().skip(first).rev();
        let places: FxHashMap<String, usize> = own
            .map(|(place, item)| (item.name.clone(), place))
            .collect();
        for decl in decls {
            let Decl::Doctest(doctest) = decl else {
                continue;
            };
            self.outline.tests += 1;
            let example = self.example(doctest);
            let subject = doctest.subject.as_deref().and_then(|name| places.get(name));
            // One above an `import` or at the end of the file goes with the first declaration.
            if let Some(item) = self.outline.items.get_mut(*subject.unwrap_or(&first)) {
                item.examples.push(example);
            }
        }
    }

    fn decl(&mut self, decl: &Decl, parent: Option<usize>) {
        let item = match decl {
            Decl::Function(it) => self.function(it),
            Decl::Alias(it) => self.item(Kind::Type, &it.name.name, it.span, &it.doc),
            Decl::Data(it) => self.item(Kind::Type, &it.name.name, it.span, &it.doc),
            Decl::Mod(it) => self.item(Kind::Module, &it.name.name, it.span, &it.doc),
            Decl::Trait(it) => self.item(Kind::Trait, &it.name.name, it.span, &it.doc),
            Decl::Impl(it) => self.item(Kind::Impl, "", it.span, &None),
            Decl::Test(it) => Item {
                signature: one_line(&format!("test {:?}", it.name), SIGNATURE_BYTES),
                ..self.item(Kind::Test, &it.name, it.span, &None)
            },
            Decl::Import(_) | Decl::Use(_) | Decl::Export(_) | Decl::Doctest(_) => return,
        };
        let is_shown = match parent {
            Some(module) => self.outline.items[module].is_public,
            None => self.exports.shows_part_of(decl),
        };
        let is_public = is_shown && !matches!(item.kind, Kind::Impl | Kind::Test);
        let parent = Some(self.outline.add(Item {
            parent,
            is_public,
            ..item
        }));
        let methods = match decl {
            Decl::Mod(it) => return self.decls(&it.decls, parent),
            Decl::Trait(it) => &it.methods,
            Decl::Impl(it) => &it.methods,
            _ => return,
        };
        for method in methods {
            let method = self.function(method);
            self.outline.add(Item {
                parent,
                is_public,
                ..method
            });
        }
    }

    fn function(&self, function: &Function) -> Item {
        let declared = function.signature.as_ref().map(|it| it.span);
        let head = declared.or(function.equations.first().map(|it| it.head));
        let contracts = function.contracts.iter().map(|contract| {
            let word = match contract.kind {
                ContractKind::Requires => "requires",
                ContractKind::Ensures => "ensures",
            };
            format!("{word} {}", self.written(contract.condition.span))
        });
        Item {
            signature: self.written(head.unwrap_or(function.name.span)),
            contracts: contracts.collect(),
            ..self.item(
                Kind::Function,
                &function.name.name,
                function.span,
                &function.doc,
            )
        }
    }

    fn item(&self, kind: Kind, name: &str, span: Span, doc: &Doc) -> Item {
        let line = self.source.line_at(span.start as usize);
        let last_byte = span.end.saturating_sub(1).max(span.start);
        let signature = match kind {
            Kind::Type => self.written(span),
            _ => one_line(self.source.line(line), SIGNATURE_BYTES),
        };
        // The parser gives the first declaration the file's own `---` comment too.
        let doc = prose(doc.as_deref().unwrap_or_default().lines());
        let doc = doc.strip_prefix(&self.outline.description).unwrap_or(&doc);
        Item {
            kind,
            name: name.to_owned(),
            signature,
            line,
            end_line: self.source.line_at(last_byte as usize),
            doc: doc.trim_start().to_owned(),
            ..Item::default()
        }
    }

    fn example(&self, doctest: &Doctest) -> String {
        let expression = self.written(doctest.span);
        match &doctest.expected {
            Some(shown) => format!("{expression} gives {}", one_line(shown, SIGNATURE_BYTES)),
            None => expression,
        }
    }

    fn written(&self, span: Span) -> String {
        let text = self.source.text().get(span.range()).unwrap_or_default();
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("--"));
        let lines: Vec<&str> = lines.take(SIGNATURE_BYTES).collect();
        one_line(&lines.join(" "), SIGNATURE_BYTES)
    }
}
