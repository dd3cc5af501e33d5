//! Applications, names and parentheses.

use sno_syntax::token::Kind;

use super::{Place, Read, Reader, Stuck, require};
use crate::code::{Code, Shape, indented, with_words_replaced};
use crate::flow::Stmt;
use crate::habit;
use crate::words::{RENAMED, Word};

/// Words that end an expression, unless the program uses them as names.
const ENDING: &[&str] = &[
    "then", "else", "elif", "in", "with", "where", "for", "if", "return", "deriving", "of", "done",
];

impl<'a> Reader<'a> {
    pub(super) fn application(&mut self) -> Read<Code> {
        let head = self.word();
        let function = self.selection()?;
        let mut args = Vec::new();
        while self.at_argument(head) {
            let arg = match self.open_ended() {
                Some(arg) => arg?,
                None => self.element()?,
            };
            args.push(arg);
        }
        self.apply(function, args)
    }

    /// An argument or a list element, perhaps under a sign.
    pub(super) fn element(&mut self) -> Read<Code> {
        let is_negative = self.word().kind == Kind::MINUS;
        self.at += usize::from(is_negative);
        let element = self.selection()?;
        let element = self.apply(element, Vec::new())?;
        Ok(if is_negative {
            Code::negate(&element)
        } else {
            element
        })
    }

    pub(super) fn at_sign(&self) -> bool {
        self.word().kind == Kind::MINUS && self.word().spaced && !self.ahead(1).spaced
    }

    pub(super) fn at_ending(&self) -> bool {
        let word = self.word();
        let is_conditional =
            word.text == "if" && self.first_ahead(&["then", "else", "if"]) == "then";
        self.is_keyword(word, ENDING) && !is_conditional
            || self.at_ocaml_ending()
            || word.text == "of" && self.ahead(1).starts_line
    }

    pub(super) fn at_ocaml_ending(&self) -> bool {
        let has_loop = self.survey.words.contains("done");
        has_loop && self.word().is_any(&["to", "downto", "do"])
            || self.word().text == "end"
                && self.is_keyword(self.word(), &["end"])
                && self.survey.words.contains("begin")
    }

    /// OCaml's `begin ... end` or `do ... done`, after its first word.
    pub(super) fn statements_until(&mut self, closer: &str) -> Read<Vec<Stmt>> {
        let first = self.word();
        let stmts = self.within(Place::at_margin(-1), |reader| {
            reader.statements(first.starts_line.then_some(first.col))
        })?;
        require(self.bump().text == closer).map(|()| stmts)
    }

    /// `name@pattern`. The name is bound to the pattern read as a value, so no part may be `_`.
    pub(super) fn alias(&mut self, name: Word, pattern: Code) -> Code {
        self.note(habit::ALIAS, name);
        self.defined.names.insert(name.text.to_owned());
        let text = with_words_replaced(&pattern.text, |word| {
            (word == "_").then(|| self.made_name("part"))
        });
        let pattern = Code { text, ..pattern };
        self.aliases
            .push(format!("{} = {}", name.text, pattern.text));
        pattern
    }

    fn at_argument(&self, head: Word) -> bool {
        let word = self.peek();
        let starts = word.kind.starts_atom() || matches!(word.kind, Kind::Backslash | Kind::Scope);
        let is_stop = self.at_ending()
            || word.kind == Kind::Lower && (self.at_operator_word() || self.at_further_let());
        if is_stop
            || word.text == "{" && self.place.awaits_brace
            || self.place.in_pattern
                && self.is_keyword(word, &["as"])
                && self.ahead(1).kind == Kind::Lower
                && self.previous().kind != Kind::Upper
        {
            return false;
        }
        if !word.starts_line || self.place.margin < 0 {
            return starts;
        }
        (starts || word.kind == Kind::Question || self.at_sign())
            && word.col > head.indent
            && !self.at_binding()
    }

    pub(super) fn atom(&mut self) -> Read<Code> {
        let word = self.peek();
        require(!self.at_ending())?;
        match word.kind {
            Kind::Lower
                if self.ahead(1).kind == Kind::Str
                    && !self.ahead(1).spaced
                    && word.text == "f"
                    && self.ahead(1).text.contains('{') =>
            {
                self.format_string()
            }
            Kind::Lower if self.place.in_pattern && self.ahead(1).text == "@" => {
                self.at += 2;
                let pattern = self.within(self.place, Self::atom)?;
                Ok(self.alias(word, pattern))
            }
            Kind::Lower if self.survey.is_ocaml && self.is_keyword(word, &["begin"]) => {
                self.bump();
                self.note(habit::DO, word);
                let stmts = self.statements_until("end")?;
                self.inner_value(word, &stmts)
            }
            Kind::Lower | Kind::Upper => Ok(self.name()),
            Kind::Mod | Kind::When
                if self.ahead(1).kind.starts_atom() && !self.place.in_pattern =>
            {
                self.note(
                    if word.kind == Kind::Mod {
                        habit::REMAINDER
                    } else {
                        habit::IF
                    },
                    word,
                );

                Ok(Code::name(self.bump().text))
            }
            Kind::Underscore => Ok(Code::atom(self.bump().text)),
            Kind::Str if word.written.starts_with('`') => self.template(),
            kind if kind.is_literal() => Ok(self.literal()),
            Kind::StrOpen => self.interpolation(),
            Kind::OpenParen => self.bracketed(Self::parenthesized),
            Kind::OpenBracket => self.bracketed(Self::list),
            Kind::OpenBrace => self.bracketed(Self::record),
            Kind::Scope if self.ahead(1).text == "{" => {
                self.bump();
                let body = self.bracketed(Self::braced_statements)?;
                Ok(Code::atom(format!(
                    "scope {{\n{}\n  }}",
                    indented(&self.lowered(word, &body, &[])?.text)
                )))
            }
            _ => Err(Stuck(None)),
        }
    }

    fn literal(&mut self) -> Code {
        if self.word().kind == Kind::Str {
            return self.string();
        }
        let word = self.bump();
        Code::atom(match word.kind {
            Kind::Float if word.text.ends_with('.') => format!("{}0", word.text),
            Kind::Float if word.text.starts_with('.') => format!("0{}", word.text),
            // Python has no characters.
            Kind::Char
                if self.reads_python()
                    && !self.survey.words.contains("ord")
                    && word.text != "'\"'" =>
            {
                format!("\"{}\"", &word.text[1..word.text.len() - 1])
            }
            _ => word.text.to_owned(),
        })
    }

    /// A name, with the module or the type that qualifies it.
    pub(super) fn name(&mut self) -> Code {
        let word = self.bump();
        if word.is_any(RENAMED) && word.end - word.start < word.text.len() as u32 {
            self.note(habit::RESERVED, word);
        }
        if self.survey.constants.contains(word.text) {
            return Code::name(self.constant_name(word.text));
        }
        let (mark, member) = (self.word(), self.ahead(1));
        let is_tight = !mark.spaced && !member.spaced && member.kind.is_name();
        let is_module = word.kind == Kind::Upper
            || word.is_any(&["math", "console", "functools"]) && !self.survey.defines(word.text);
        let is_path = mark.text == "::"
            && word.kind == Kind::Upper
            && !word.is_any(&["Nil", "None", "Nothing"]);
        if !(is_tight && (is_module && mark.text == "." || is_path)) {
            return Code::name(word.text);
        }
        self.at += 2;
        if is_path {
            self.note(habit::OPERATOR, mark);
        }
        match is_path && member.kind == Kind::Upper {
            true => Code::name(member.text),
            false => Code::name(format!("{}.{}", word.text, member.text)),
        }
    }

    pub(super) fn constant_name(&self, capitals: &str) -> String {
        let name = capitals.to_lowercase();
        let is_taken = self.survey.words.contains(&*name)
            || Kind::of_name(&name) != Kind::Lower
            || (self.library)(&name).is_some();
        if is_taken { name + "_value" } else { name }
    }

    fn parenthesized(&mut self) -> Read<Code> {
        if self.at_closer() {
            return Ok(Code::unit());
        }
        if let Some(function) = (!self.place.in_pattern)
            .then(|| self.operator_function())
            .flatten()
        {
            return function;
        }
        if let Some(annotated) = self.annotated() {
            return annotated;
        }
        let outer_section = self.section.take();
        let mut parts = vec![self.enclosed_expr()?];
        while self.eat(",") {
            parts.push(self.enclosed_expr()?);
        }
        Ok(
            match (
                std::mem::replace(&mut self.section, outer_section),
                Code::tuple(parts),
            ) {
                (Some(name), body) => Code::lambda(vec![Code::name(name)], body),
                // A parenthesised name is no longer a function that a table may know.
                (None, inner)
                    if inner.level > crate::code::OPEN
                        && !matches!(
                            inner.shape,
                            Shape::Cons | Shape::Tuple(_) | Shape::Comprehension(_)
                        ) =>
                {
                    let shape = if inner.is_plainly_float() {
                        Shape::Float
                    } else {
                        Shape::Other
                    };
                    Code::atom(inner.at(crate::code::ATOM)).shaped(shape)
                }
                (None, inner) => inner,
            },
        )
    }

    /// One part of something in parentheses.
    pub(super) fn enclosed_expr(&mut self) -> Read<Code> {
        if self.place.in_pattern {
            return self.annotated_pattern();
        }
        let first = self.bare_lambda().unwrap_or_else(|| self.sequence())?;
        let first = self.bare_range(first)?;
        if self.at_keyword("for") {
            self.python_comprehension(first)
        } else {
            Ok(first)
        }
    }

    /// A pattern, perhaps with OCaml's `: type` after a name.
    fn annotated_pattern(&mut self) -> Read<Code> {
        let is_annotated = self.word().kind == Kind::Lower
            && self.ahead(1).kind == Kind::COLON
            && self.is_type_at(self.at + 2);
        if !is_annotated {
            return self.nested_alternatives();
        }
        let name = self.name();
        self.annotation()?;
        Ok(name)
    }

    /// Reads `: type`, and gives the type.
    pub(super) fn annotation(&mut self) -> Read<Code> {
        let mark = self.bump();
        self.note(habit::ANNOTATION, mark);
        self.within(
            Place {
                awaits_brace: true,
                ..self.place
            },
            Self::ty,
        )
    }
}
