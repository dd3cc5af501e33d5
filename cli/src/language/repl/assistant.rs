//! Tab and `:doc`. They show the session to `lang/ide` as one unsaved file.

use std::rc::Rc;

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use sno_ide::{Completion, CompletionKind, Completions, Description, DocId, Kind, Snapshot};
use sno_syntax::token::{self, Token, binding_sign};
use sno_toolchain::{Root, Toolchain};

use super::definitions::Definitions;

const COMMANDS: [&str; 7] = [
    ":doc", ":help", ":list", ":load", ":quit", ":reset", ":type",
];
const KEYWORDS: [&str; 7] = ["impl", "import", "mod", "test", "trait", "type", "use"];
/// What an expression is called, to make a declaration of it.
const INPUT: &str = "the_input_of_the_repl";
/// A longer list shows no types, so that it fits in columns.
const MAX_LISTED_WITH_TYPES: usize = 12;

/// Where the text to replace starts, and what could stand there.
type Choices = (usize, Vec<Pair>);

pub(super) struct Assistant {
    toolchain: Rc<Toolchain>,
    definitions: Definitions,
    /// The earlier lines of the input that is being typed, each with its line break.
    pub unfinished: String,
}

impl Assistant {
    pub fn new(toolchain: &Rc<Toolchain>, definitions: &Definitions) -> Assistant {
        Assistant {
            toolchain: toolchain.clone(),
            definitions: definitions.clone(),
            unfinished: String::new(),
        }
    }

    /// The text to show for each thing that has this name, such as a type and its constructor.
    pub fn docs(&self, name: &str) -> Vec<String> {
        let before = self.definitions.text();
        let Some((snapshot, file)) = self.open(&before) else {
            return Vec::new();
        };
        let found = snapshot.symbols_in(file, name);
        let mut all: Vec<Description> = found.iter().map(|it| snapshot.describe(it)).collect();
        if all.is_empty() {
            all.extend(self.built_in(name));
        }
        let mut texts: Vec<String> = Vec::new();
        let mut last_doc = None;
        for description in &all {
            let mut text = description.code();
            if description.kind == Kind::Module {
                let members = self.members(name).into_iter();
                text.extend(members.map(|member| format!("\n  {}", with_type(&member))));
            }
            // A constructor has the doc of its type.
            if let Some(doc) = description.doc.as_ref().filter(|it| Some(*it) != last_doc) {
                text = format!("{text}\n\n{doc}");
            }
            last_doc = description.doc.as_ref();
            texts.push(text);
        }
        texts
    }

    /// Nothing declares one, so it has to be mentioned.
    fn built_in(&self, name: &str) -> Option<Description> {
        ["=", ":"].into_iter().find_map(|sign| {
            let text = format!("{INPUT} {sign} {name}");
            let (snapshot, file) = self.open(&text)?;
            let found = snapshot.symbol_at(file, text.len() as u32)?;
            Some(snapshot.describe(&found)).filter(|it| it.kind == Kind::BuiltIn && it.name == name)
        })
    }

    fn members(&self, module: &str) -> Vec<Completion> {
        let line = format!("{}use {module} (", self.definitions.text());
        self.completions(&line, "")
            .map_or(Vec::new(), |it| it.items)
    }

    /// Imports start from the working directory, as they do when the session's text is run.
    fn open(&self, text: &str) -> Option<(Snapshot, DocId)> {
        let folder = Root::new(".").unwrap_or_else(|_| Root::whole_machine());
        Snapshot::of_text(&self.toolchain, folder, text).ok()
    }

    fn completions(&self, before: &str, after: &str) -> Option<Completions> {
        let (snapshot, file) = self.open(&format!("{before}{after}"))?;
        let mut found = snapshot.completions(file, before.len() as u32);
        found.items.retain(|item| item.name != INPUT);
        Some(found)
    }

    fn in_command(&self, line: &str, cursor: usize) -> Option<Choices> {
        let (typed, after) = line.split_at(cursor);
        let Some((command, argument)) = typed.trim_start().split_once(' ') else {
            let word = typed.trim_start();
            let commands = COMMANDS.into_iter().filter(|it| it.starts_with(word));
            return Some((cursor - word.len(), commands.map(plain).collect()));
        };
        let definitions = self.definitions.text();
        let found = match command {
            ":load" | ":l" => return files(line, cursor),
            ":type" | ":t" => {
                self.completions(&format!("{definitions}{INPUT} = {argument}"), after)
            }
            ":doc" | ":d" => self.all_names(argument.trim_start()),
            _ => None,
        };
        Some(choices(typed, found?))
    }

    /// Values, types and traits alike.
    fn all_names(&self, typed: &str) -> Option<Completions> {
        let definitions = self.definitions.text();
        let mut all = self.completions(&format!("{definitions}{INPUT} = {typed}"), "")?;
        for start in [&format!("{INPUT} : "), "impl "] {
            let more = self.completions(&format!("{definitions}{start}{typed}"), "")?;
            all.items.extend(more.items);
        }
        (all.items).retain(|item| item.kind != CompletionKind::Keyword);
        Some(all)
    }

    fn in_code(&self, line: &str, cursor: usize) -> Option<Choices> {
        let (typed, after) = line.split_at(cursor);
        if !self.unfinished.is_empty() && typed.trim().is_empty() {
            return Some((cursor, vec![plain("  ")]));
        }
        if typed.starts_with("import \"") && typed.matches('"').count() == 1 {
            return files(line, cursor);
        }
        let mut input = format!("{}{typed}", self.unfinished);
        // A definition that is typed again replaces the old one, whose type must not bind it.
        let definitions = match self.definitions.with(&input) {
            Some(extended) if input.contains('=') => extended.split_last().0,
            _ => self.definitions.text(),
        };
        let expression = start_of_expression(&input);
        let is_first_word =
            expression.is_some_and(|it| input[it..].chars().all(char::is_alphabetic));
        if let Some(start) = expression {
            input.insert_str(start, &format!("{INPUT} = "));
        }
        let mut found = self.completions(&format!("{definitions}{input}"), after)?;
        if is_first_word {
            found.items.extend(KEYWORDS.map(|word| Completion {
                name: word.to_owned(),
                kind: CompletionKind::Keyword,
                ty: None,
                doc: None,
            }));
        }
        Some(choices(typed, found))
    }
}

/// Where the last item of an input starts, unless it is a declaration.
fn start_of_expression(input: &str) -> Option<usize> {
    use token::Kind::{Bar, End, Equals, Impl, Import, Lower, Mod, Op, Test, Trait, Type, Use};
    let tokens = sno_syntax::lex(input).tokens;
    let starts_item = |it: &Token| {
        let goes_on = it.kind.closes() || matches!(it.kind, Op(_) | Bar | End);
        it.starts_line && it.col <= tokens[0].col && !goes_on
    };
    let first = tokens.iter().rposition(starts_item).unwrap_or(0);
    let is_declaration = match tokens[first].kind {
        // While it is the last word, it may be the start of a name such as `mode`.
        Import | Use | Type | Mod | Trait | Impl | Test => {
            (tokens[first].end as usize) < input.len()
        }
        Lower if tokens[first + 1].kind == token::Kind::COLON => true,
        _ => binding_sign(&tokens, first).is_some_and(|sign| tokens[sign].kind == Equals),
    };
    (!is_declaration).then_some(tokens[first].start as usize)
}

/// The names that go on from what was typed. Tab inserts what they share, so no looser one will do.
fn choices(typed: &str, found: Completions) -> Choices {
    let start = typed.len().saturating_sub(found.span.range().len());
    let (word, mut items) = (&typed[start..], found.items);
    let total = items.len();
    if items.iter().any(|it| it.name.starts_with(word)) {
        items.retain(|it| it.name.starts_with(word));
    } else {
        items.retain(|it| it.name.to_lowercase().starts_with(&word.to_lowercase()));
    }
    let may_lack_some = found.is_cut && items.len() == total;
    items.sort_by(|one, other| one.name.cmp(&other.name));
    items.dedup_by(|later, earlier| later.name == earlier.name);
    let shows_types = items.len() <= MAX_LISTED_WITH_TYPES;
    let mut pairs: Vec<Pair> = Vec::new();
    for item in &items {
        let mut pair = plain(&item.name);
        if shows_types {
            pair.display = with_type(item);
        }
        pairs.push(pair);
    }
    if may_lack_some {
        pairs.push(Pair {
            display: "(and more)".to_owned(),
            replacement: word.to_owned(),
        });
    }
    (start, pairs)
}

/// Folders and source files. A path here is the rest of the line, so nothing in it is escaped.
fn files(line: &str, cursor: usize) -> Option<Choices> {
    let (_, path) = line[..cursor].trim_start().split_once(' ')?;
    let path = path.trim_start().trim_start_matches('"');
    let quoted = format!("'{path}");
    let (_, mut pairs) = FilenameCompleter::new()
        .complete_path(&quoted, quoted.len())
        .ok()?;
    pairs.retain(|it| {
        it.replacement.ends_with(std::path::MAIN_SEPARATOR) || it.replacement.ends_with(".sno")
    });
    Some((cursor - path.len(), pairs))
}

fn plain(text: &str) -> Pair {
    Pair {
        display: text.to_owned(),
        replacement: text.to_owned(),
    }
}

fn with_type(item: &Completion) -> String {
    match &item.ty {
        Some(ty) => format!("{} : {ty}", item.name),
        None => item.name.clone(),
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<Choices> {
        let is_command = self.unfinished.is_empty() && line[..cursor].trim_start().starts_with(':');
        let found = if is_command {
            self.in_command(line, cursor)
        } else {
            self.in_code(line, cursor)
        };
        Ok(found.unwrap_or((cursor, Vec::new())))
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl Highlighter for Assistant {}

impl Validator for Assistant {}

impl Helper for Assistant {}
