//! The definitions of a session, kept as the text that was typed.

use std::path::Path;

use sno_syntax::ast::Decl;
use sno_syntax::{FileId, parse, parse_snippet};

#[derive(Clone, Default)]
pub(super) struct Definitions(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    /// Ends with a line break.
    text: String,
    /// What it declares, such as `value f` or `type Shape`. A later entry with one of these
    /// replaces it.
    keys: Vec<String>,
    /// Its equations leave cases over, so a next equation adds to it.
    is_open: bool,
}

impl Definitions {
    pub fn text(&self) -> String {
        self.0.iter().map(|entry| &entry.text[..]).collect()
    }

    /// For an expression to follow, since that becomes `main`.
    pub fn text_without_main(&self) -> String {
        let is_main = |entry: &&Entry| entry.keys == ["value main"];
        let others = self.0.iter().filter(|entry| !is_main(entry));
        others.map(|entry| &entry.text[..]).collect()
    }

    /// The text before the newest entry, and that entry's.
    pub fn split_last(&self) -> (String, &str) {
        let Some((last, earlier)) = self.0.split_last() else {
            return (String::new(), "");
        };
        (Definitions(earlier.to_vec()).text(), &last.text)
    }

    /// These definitions and `input`, or `None` when it is, or ends in, an expression.
    pub fn with(&self, input: &str) -> Option<Definitions> {
        let mut entry = Entry::read(input)?;
        let mut entries = self.0.clone();
        let continues = |last: &mut Entry| {
            last.is_open && last.keys == entry.keys && !starts_with_signature(input)
        };
        if let Some(last) = entries.pop_if(continues) {
            entry.text.insert_str(0, &last.text);
        }
        entries.retain(|old| !old.keys.iter().any(|key| entry.keys.contains(key)));
        entries.push(entry);
        Some(Definitions(entries))
    }

    /// Lets a next equation add to the newest entry.
    pub fn leave_open(&mut self) {
        if let Some(last) = self.0.last_mut() {
            last.is_open = true;
        }
    }

    pub fn import(&mut self, path: &Path) {
        let escape = |text: String, special| text.replace(special, &format!("\\{special}"));
        let quoted = ['\\', '"', '$']
            .into_iter()
            .fold(path.display().to_string(), escape);
        if let Some(extended) = self.with(&format!("import \"{quoted}\"")) {
            *self = extended;
        }
    }
}

impl Entry {
    fn read(input: &str) -> Option<Entry> {
        let parsed = parse(FileId(0), input);
        let decls = &parsed.module.decls;
        let has_errors = !parsed.diagnostics.is_empty();
        if has_errors && (decls.is_empty() || !has_equals_sign(input) || is_snippet(input)) {
            return None;
        }
        Some(Entry {
            text: format!("{}\n", input.trim_end()),
            keys: decls.iter().filter_map(|decl| key(decl, input)).collect(),
            is_open: false,
        })
    }
}

fn is_snippet(input: &str) -> bool {
    parse_snippet(FileId(0), input).diagnostics.is_empty()
}

fn has_equals_sign(input: &str) -> bool {
    input.split_whitespace().any(|word| word == "=")
}

fn starts_with_signature(input: &str) -> bool {
    let decls = parse(FileId(0), input).module.decls;
    matches!(decls.first(), Some(Decl::Function(function)) if function.signature.is_some())
}

fn key(decl: &Decl, input: &str) -> Option<String> {
    Some(match decl {
        Decl::Function(function) => format!("value {}", function.name.name),
        Decl::Alias(alias) => format!("type {}", alias.name.name),
        Decl::Data(data) => format!("type {}", data.name.name),
        Decl::Mod(module) => format!("mod {}", module.name.name),
        Decl::Trait(declared) => format!("trait {}", declared.name.name),
        Decl::Impl(written) => {
            let ty = input.get(written.ty.span.range())?;
            format!("impl {} {ty}", written.trait_name.name)
        }
        Decl::Import(import) => match &import.alias {
            Some(alias) => format!("import as {}", alias.name),
            None => format!("import {}", import.path),
        },
        Decl::Test(test) => format!("test {}", test.name),
        Decl::Use(_) | Decl::Export(_) | Decl::Doctest(_) => return None,
    })
}
