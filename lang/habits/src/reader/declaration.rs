//! What stands at the top level.

use sno_syntax::token::Kind;

use super::block::as_print;
use super::types::constraint_text;
use super::{END_OF_LINE, Place, Read, Reader, Stuck, refuse, require};
use crate::code::{ATOM, Shape, indented};
use crate::flow::{Effect, Stmt, assigned};
use crate::habit;
use crate::words::{Word, step_over};

/// Modules of other languages whose common functions have a translation.
const STANDARD_MODULES: &[&str] = &[
    "Data",
    "Control",
    "Text",
    "Prelude",
    "List",
    "String",
    "Printf",
    "math",
    "functools",
    "itertools",
    "typing",
    "std",
];

impl Reader<'_> {
    /// Whether the item is something to run, and not a declaration.
    pub fn at_script(&self) -> bool {
        let (word, next) = (self.word(), self.ahead(1));
        if self.at_let() {
            let lets = |text: &str| {
                self.outer_words(self.at)
                    .filter(|&index| self.words[index].text == text)
                    .count()
            };
            return matches!(
                next.kind,
                Kind::OpenParen | Kind::OpenBracket | Kind::Underscore
            ) || word.text == "let" && lets("in") >= lets("let") && lets("for") == 0;
        }
        let is_signature = next.is_any(&[":", "::"]) && next.spaced
            || next.text == ":" && word.kind == Kind::Lower;
        let is_declaration = self.at_shared_signature()
            || word.kind.is_reserved()
            || is_signature
            || self.at_header()
            || self.at_export_list()
            || self.at_exported_definition()
            || self.at_type_declaration()
            || self.at_keyword_function()
            || self.at_further_let()
            || word.is_any(&["class", "instance", "async"]);
        let is_named = word.kind == Kind::Lower
            && !next.is_any(&[",", "."])
            && (next.text != "[" || next.spaced)
            || self.survey.constants.contains(word.text);
        !(is_declaration || is_named && self.definition_sign(self.at, true).is_some())
    }

    fn at_header(&self) -> bool {
        let (word, next) = (self.word(), self.ahead(1));
        let is_standard = self
            .word_at(self.at + 1 + usize::from(next.text == "qualified"))
            .is_any(STANDARD_MODULES);
        let imports = word.is_any(&["import", "from", "open"])
            || word.kind == Kind::Use && self.ahead(2).text == "::";
        let stands_alone = self.words.last().is_some_and(|last| last.text == "where")
            || self.at + 2 == self.words.len();
        imports && is_standard || word.text == "module" && next.kind == Kind::Upper && stands_alone
    }

    /// Our `export (a b)`, the same without its parentheses, or JavaScript's `export { a, b };`.
    pub fn at_export_list(&self) -> bool {
        let after = self.word_at(step_over(self.words, self.at + 1));
        let is_bracketed =
            self.ahead(1).is_any(&["(", "{"]) && (after.kind == Kind::End || after.text == ";");
        let is_listed = |word: &Word| word.kind.is_name() || word.kind == Kind::Comma;
        let is_bare = || {
            let rest = &self.words[self.at + 1..];
            !rest.is_empty() && rest.iter().all(is_listed) && !self.survey.plain.contains("export")
        };
        self.word().text == "export" && (is_bracketed || is_bare())
    }

    /// `export f x = ...` is an equation of `export`, unless something misses an `f`.
    pub fn at_exported_definition(&self) -> bool {
        let name = self.ahead(1);
        let is_missed = name.kind == Kind::Lower && self.survey.unbound.contains(name.text);
        self.word().text == "export"
            && name.text != "export"
            && (is_missed || name.kind == Kind::Type)
    }

    /// One whole item, as Synoema.
    pub fn top_level(&mut self) -> Read<String> {
        let text = self.declaration()?;
        self.finish(text)
    }

    fn finish(&mut self, text: String) -> Read<String> {
        while self.word().is_any(&[";", ";;"]) {
            let mark = self.bump();
            self.note(habit::SEMICOLON, mark);
        }
        require(self.word().kind == Kind::End && self.aliases.is_empty())?;
        let mut lines = self.take_comments(u32::MAX);
        lines.push(text);
        Ok(lines.join("\n"))
    }

    /// Statements at the top level, as `main` or else as a snippet's own last lines. They may
    /// change the values named in `scope`, but not those in `shared`, which functions read.
    /// Something else may hold the values of those in `borrowed`.
    pub fn script(
        &mut self,
        as_main: bool,
        scope: &[String],
        borrowed: &[String],
        shared: &[String],
    ) -> Read<String> {
        let first = self.word();
        self.place = Place {
            semicolon_ends: !as_main,
            ..Place::at_margin(-1)
        };

        let mut stmts = match self.at_main_guard() {
            true => self.suite()?,
            false => self.statements(Some(first.col))?,
        };
        if let Some(Stmt::Value(last)) = stmts.last_mut() {
            *last = as_print(last).unwrap_or_else(|| last.clone());
        }
        require(!matches!(stmts.last(), Some(Stmt::Bind(_))))?;
        if assigned(&stmts).iter().any(|name| shared.contains(name)) {
            return Err(refuse(habit::SHARED_CHANGE, first));
        }
        let body = self.lowered_in(first, &stmts, borrowed, scope)?;
        if as_main {
            self.note(habit::SCRIPT, first);
            self.found.rotate_right(1);
        }
        self.finish(if as_main {
            body.after("main =")
        } else {
            body.text
        })
    }

    /// Takes Python's `if __name__ == "__main__"`, if it is here.
    fn at_main_guard(&mut self) -> bool {
        let is_guard = [0, 1, 2, 3].map(|count| self.ahead(count).text)
            == ["if", "__name__", "==", "\"__main__\""];
        self.at += 4 * usize::from(is_guard);
        is_guard
    }

    /// A call of `main` and nothing else, which becomes no text.
    pub fn main_call(&mut self) -> Read<String> {
        self.note(habit::MAIN_CALL, self.word());
        if self.at_main_guard() {
            self.bump();
        }
        let rest: String = self.words[self.at.min(self.words.len())..]
            .iter()
            .map(|word| word.text)
            .collect();
        require(["main()", "let()=main()", "let_=main()"].contains(&rest.trim_end_matches(';')))?;
        self.at = self.words.len();
        self.finish(String::new())
    }

    fn declaration(&mut self) -> Read<String> {
        let (word, next) = (self.word(), self.ahead(1));
        if self.at_header() {
            self.note(habit::HEADER, word);
            self.at = self.words.len();
            return Ok(String::new());
        }
        let stmts = match word.kind {
            _ if self.at_type_declaration() => return self.type_declaration(),
            _ if self.at_export_list() => return self.export_list(),
            _ if self.at_exported_definition() => {
                let keyword = self.bump();
                self.note(habit::EXPORTED, keyword);
                return self.declaration();
            }
            Kind::Use => return self.use_declaration(),
            Kind::Test => return self.test_declaration(),
            Kind::Mod | Kind::Trait | Kind::Impl => return self.group(),
            _ if word.is_any(&["class", "instance", "module"])
                && (next.kind == Kind::Upper || next.text == "(") =>
            {
                return self.group();
            }
            _ if word.text == "async" && next.text == "fn" => {
                self.at += 2;
                return Ok(format!(
                    "async fn {}",
                    self.binding(Effect::Declares)?.line()
                ));
            }
            _ if self.at_shared_signature() => return self.signature(),
            _ if self.at_keyword_function() => self.keyword_function()?,
            _ if self.at_let() || self.at_further_let() => {
                let mut stmts = Vec::new();
                let has_in = self.let_statement(&mut stmts)?;
                require(!has_in).map(|()| stmts)?
            }
            _ if next.is_any(&[":", "::"]) && self.definition_sign(self.at, false).is_none() => {
                return self.signature();
            }
            _ => vec![Stmt::Bind(self.binding(Effect::Declares)?)],
        };
        let line = |stmt: Stmt| match stmt {
            Stmt::Line(line) => Ok(line),
            Stmt::Bind(binding) if binding.head == "main =" => Ok(as_print(&binding.value)
                .unwrap_or(binding.value)
                .after("main =")),
            Stmt::Bind(binding) if matches!(binding.value.shape, Shape::Cons) => {
                Ok(format!("{} {}", binding.head, binding.value.enclosed()))
            }
            Stmt::Bind(binding) => Ok(binding.line()),
            _ => Err(Stuck(None)),
        };
        Ok(stmts
            .into_iter()
            .map(line)
            .collect::<Read<Vec<_>>>()?
            .join("\n"))
    }

    fn use_declaration(&mut self) -> Read<String> {
        self.bump();
        let module = self.expect_kind(Kind::Upper)?;
        require(self.word().text == "(")?;
        let names = self.listed_names(habit::USE)?;
        self.defined.names.extend(names.iter().cloned());
        Ok(format!("use {} ({})", module.text, names.join(" ")))
    }

    fn export_list(&mut self) -> Read<String> {
        let keyword = self.bump();
        if self.word().text != "(" {
            self.note(habit::EXPORT, keyword);
        }
        let names = if self.word().kind.opens() {
            self.listed_names(habit::EXPORT)?
        } else {
            self.names_to_closer(habit::EXPORT)
        };
        // JavaScript's `a as b` gives a second name, which ours cannot.
        let is_name = |name: &String| {
            !["as", "default"].contains(&name.as_str()) && name.starts_with(char::is_alphabetic)
        };
        require(names.iter().all(is_name))?;
        Ok(format!("export ({})", names.join(" ")))
    }

    /// The words in the brackets that open here. A comma between them shows `habit`.
    fn listed_names(&mut self, habit: &'static habit::Habit) -> Read<Vec<String>> {
        self.bracketed(|reader| Ok(reader.names_to_closer(habit)))
    }

    fn names_to_closer(&mut self, habit: &'static habit::Habit) -> Vec<String> {
        let mut names = Vec::new();
        while !self.at_closer() {
            match self.bump() {
                comma if comma.kind == Kind::Comma => self.note(habit, comma),
                name => names.push(name.text.to_owned()),
            }
        }
        names
    }

    fn test_declaration(&mut self) -> Read<String> {
        self.bump();
        let mut head = format!("test {} =", self.expect_kind(Kind::Str)?.text);
        self.expect("=")?;
        if self.eat("prop") {
            head += &format!(" prop {} ->", crate::code::atoms(&self.parameters()?));
            self.expect("->")?;
        }
        let body = self.branch()?;
        match self.eat("when") {
            true => Ok(format!("{head} {} when {}", body.at(2), self.expr()?.text)),
            false => Ok(body.after(&head)),
        }
    }

    /// A module, a trait or an implementation, and the declarations under it.
    fn group(&mut self) -> Read<String> {
        let keyword = self.bump();
        if keyword.text == "class" && self.first_ahead(&["where", ":", "{"]) != "where" {
            return Err(refuse(habit::CLASS, keyword));
        }
        let mut text = self.within(
            Place {
                margin: END_OF_LINE,
                ..self.place
            },
            |reader| {
                let mut constraints = reader.context()?;
                let name = reader.expect_kind(Kind::Upper)?.text;
                reader.defined.names.insert(name.to_owned());
                let has_for = reader.eat("for");
                let subject = (reader.at_type_atom())
                    .then(|| reader.applied_type())
                    .transpose()?;
                constraints.extend(reader.constraints()?);
                if reader.eat("where") || has_for || keyword.kind == Kind::Lower {
                    reader.note(habit::TRAIT, keyword);
                }
                let word = match keyword.text {
                    "class" => "trait",
                    "instance" => "impl",
                    "module" => "mod",
                    ours => ours,
                };
                let subject = subject.map_or(String::new(), |ty| format!(" {}", ty.at(ATOM)));
                Ok(format!(
                    "{word} {name}{subject}{}",
                    constraint_text(&constraints)
                ))
            },
        )?;
        require(keyword.text != "module" || !text.starts_with("mod Main"))?;
        while self.peek().starts_line && self.peek().kind != Kind::End {
            let mut lines = self.take_comments(self.word().start);
            self.item_start = self.at;
            lines.push(self.within(Place::at_margin(self.word().col), Self::declaration)?);
            text = text + "\n" + &indented(&lines.join("\n"));
        }
        Ok(text)
    }
}
