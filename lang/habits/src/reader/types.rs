//! Types and signatures.

use sno_syntax::token::Kind;

use super::{Place, Read, Reader, Stuck, require};
use crate::code::{APPLICATION, ATOM, Code, OPEN, with_words_replaced, words};
use crate::habit;
use crate::library::{foreign_type, functions_prefix};
use crate::words::Word;

/// OCaml's names for types, which would be read as type variables.
const LOWER_CASE: &[&str] = &[
    "int", "float", "string", "bool", "char", "unit", "str", "boolean", "double",
];
/// The type is searched once for each constraint.
const MAX_CONSTRAINTS: usize = 32;
const POSTFIX: &[&str] = &["list", "option", "array", "result"];

/// Whether an annotation says enough to stand in a signature, as `list` and `number` do not.
pub(super) fn is_complete(ty: &Code) -> bool {
    let is_known = |word: &str| ["Int", "Float", "Bool", "String", "List"].contains(&word);
    words(&ty.text).all(is_known)
        && !ty.text.ends_with("List")
        && !ty.text.contains("List)")
        && !ty.text.contains("List,")
}

impl Reader<'_> {
    pub(super) fn is_type_name(&self, word: Word) -> bool {
        word.is_any(&[
            "Int", "Float", "String", "Bool", "Char", "Double", "Integer", "List", "Vec",
        ]) && self.arity(word.text).is_none()
    }

    /// Whether a type starts at `index`, where a pattern or a value could stand too.
    pub(super) fn is_type_at(&self, index: usize) -> bool {
        let (word, next) = (self.word_at(index), self.word_at(index + 1));
        let is_lower = word.is_any(LOWER_CASE)
            || word.is_any(&["number", "i32", "i64", "u32", "u64", "usize", "f64"]);
        let is_applied = next.is_any(&POSTFIX[..2]) && !next.starts_line && self.survey.is_ocaml
            || word.is_any(&["list", "dict"]) && self.reads_python();
        let is_own = self.survey.lower_types.contains(word.text) && self.word_at(index - 1).spaced;
        !word.starts_line
            && (self.is_type_name(word)
                || is_lower && !self.survey.plain.contains(word.text)
                || is_applied
                || is_own)
    }

    /// `name : type`, with its constraints and contracts.
    pub(super) fn signature(&mut self) -> Read<String> {
        let mut names = vec![self.name().text];
        while self.eat(",") {
            self.note(habit::TYPE, self.previous());
            self.descend()?;
            names.push(self.name().text);
        }
        let colon = self.bump();
        if colon.text == "::" {
            self.note(habit::DOUBLE_COLON, colon);
        }
        let mut constraints = self.context()?;
        let mut ty = self.ty()?.text;
        constraints.extend(self.constraints()?);
        require(constraints.len() <= MAX_CONSTRAINTS)?;
        // Our literals have one type each, so the narrower classes are best read as that type.
        constraints.retain(|(class, variable)| {
            let concrete = match class.as_str() {
                "Integral" => "Int",
                "Fractional" | "Floating" | "RealFrac" => "Float",
                _ => return true,
            };
            ty = with_words_replaced(&ty, |word| (word == variable).then(|| concrete.to_owned()));
            false
        });
        constraints.retain(|(_, variable)| words(&ty).any(|word| word == variable));
        self.copy(names.len() - 1, &ty)?;
        let each = names
            .iter()
            .map(|name| format!("{name} : {ty}{}", constraint_text(&constraints)));
        let mut text = each.collect::<Vec<_>>().join("\n");
        while self.word().is_any(&["requires", "ensures", "ensure"])
            && self.word().col >= self.place.margin
        {
            let word = self.bump();
            let clause = self.within(Place::at_margin(word.indent), Self::expr)?;
            text += &format!("\n  {} {}", word.text, clause.text.replace('\n', "\n    "));
        }
        Ok(text)
    }

    /// `a, b :: Int`
    pub(super) fn at_shared_signature(&self) -> bool {
        self.ahead(1).text == "," && self.first_ahead(&["::", "="]) == "::"
    }

    /// Haskell's `Ord a =>`, without the classes that every type has.
    pub(super) fn context(&mut self) -> Read<Vec<(String, String)>> {
        let arrow = self
            .outer_words(self.at)
            .map(|index| self.words[index])
            .find(|word| word.is_any(&["=>", "->", "=", "where"]));
        let Some(arrow) = arrow.filter(|arrow| {
            arrow.text == "=>"
                && self
                    .word_at(self.at + usize::from(self.word().text == "(") + 1)
                    .kind
                    == Kind::Lower
        }) else {
            return Ok(Vec::new());
        };
        self.note(habit::CONSTRAINT, arrow);
        let mut classes = match self.word().text {
            "(" => self.bracketed(|reader| reader.separated(Self::constraint))?,
            _ => vec![self.constraint()?],
        };
        self.expect("=>")?;
        classes.retain(|(class, _)| !["Show", "Eq", "Ord"].contains(&class.as_str()));
        Ok(classes)
    }

    fn constraint(&mut self) -> Read<(String, String)> {
        Ok((
            self.expect_kind(Kind::Upper)?.text.to_owned(),
            self.type_atom()?.at(ATOM),
        ))
    }

    pub(super) fn constraints(&mut self) -> Read<Vec<(String, String)>> {
        let mut constraints = Vec::new();
        while self.eat(if constraints.is_empty() { "?" } else { "," }) {
            constraints.push(self.constraint()?);
        }
        Ok(constraints)
    }

    pub(super) fn ty(&mut self) -> Read<Code> {
        self.within(self.place, |reader| {
            let param = Code::tuple(reader.product_type()?);
            let is_linear = reader.peek().text == "-" && reader.ahead(1).text == "o";
            reader.at += 2 * usize::from(is_linear);
            if !is_linear && !reader.eat_continuation("->") {
                return Ok(param);
            }
            let arrow = if is_linear { "-o" } else { "->" };
            Ok(Code::new(
                format!("{} {arrow} {}", param.at(APPLICATION), reader.ty()?.text),
                OPEN,
            ))
        })
    }

    /// The parts of OCaml's `int * int`.
    pub(super) fn product_type(&mut self) -> Read<Vec<Code>> {
        let mut parts = vec![self.applied_type()?];
        while self.eat("*") {
            self.note(habit::TYPE, self.previous());
            parts.push(self.applied_type()?);
        }
        Ok(parts)
    }

    pub(super) fn applied_type(&mut self) -> Read<Code> {
        let first = self.word();
        let mut ty = self.type_atom()?;
        let mut args = Vec::new();
        while first.kind == Kind::Upper && self.at_type_atom() {
            args.push(self.type_atom()?);
        }
        if let (true, Some(own)) = (
            self.survey.is_free(first.text) && !args.is_empty(),
            native_form(first.text, &args),
        ) {
            self.note(habit::FOREIGN_TYPE, first);
            return Ok(own);
        }
        ty = Code::apply(&ty, &args);
        while self.peek().is_any(POSTFIX) || self.survey.lower_types.contains(self.peek().text) {
            let name = self.bump();
            self.note(habit::TYPE, name);
            self.descend()?;
            let args = match ty.shape {
                crate::code::Shape::Tuple(parts) if name.text == "result" => parts,
                _ => vec![ty],
            };
            ty = Code::call(&self.type_name(name.text), &args);
        }
        Ok(ty)
    }

    pub(super) fn at_type_atom(&self) -> bool {
        let word = self.peek();
        let is_ending = word.is_any(&["requires", "ensures", "ensure", "deriving", "where"])
            || word.text == "{" && self.place.awaits_brace;
        (word.kind.is_name() || word.is_any(&["(", "[", "{", "!"]))
            && !is_ending
            && !(word.starts_line && self.ahead(1).is_any(&[":", "::", "="]))
    }

    pub(super) fn type_atom(&mut self) -> Read<Code> {
        while self.word().is_any(&["&", "!", "mut"]) {
            let mark = self.bump();
            self.note(habit::TYPE, mark);
        }
        let mut ty = match self.peek().kind {
            Kind::Lower | Kind::Upper => self.named_type()?,
            Kind::OpenParen => Code::tuple(self.bracketed(|reader| reader.separated(Self::ty))?),
            Kind::OpenBracket => Code::atom(format!("[{}]", self.bracketed(Self::ty)?.text)),
            Kind::OpenBrace => self.bracketed(Self::record_type)?.0,
            _ => return Err(Stuck(None)),
        };
        while self.at_tight("[") && self.ahead(1).text == "]" {
            self.note(habit::TYPE, self.word());
            self.descend()?;
            self.at += 2;
            ty = Code::call("List", &[ty]);
        }
        Ok(ty)
    }

    fn named_type(&mut self) -> Read<Code> {
        let word = self.word();
        let written = if word.kind == Kind::Upper {
            self.name().text
        } else {
            self.bump().text.to_owned()
        };
        let is_generic = self.at_tight("<") || self.at_tight("[") && self.ahead(1).text != "]";
        if word.is_any(LOWER_CASE) || is_generic || self.survey.lower_types.contains(word.text) {
            self.note(habit::TYPE, word);
        }
        let name = self.type_name(&written);
        let args = match self.word().text {
            "[" if is_generic => self.bracketed(|reader| reader.separated(Self::ty))?,
            "<" if is_generic => self.within(self.place, Self::angled_types)?,
            _ => Vec::new(),
        };
        Ok(if word.is_any(&["tuple", "Tuple"]) && is_generic {
            Code::tuple(args)
        } else {
            Code::call(&name, &args)
        })
    }

    fn angled_types(&mut self) -> Read<Vec<Code>> {
        let mut args = Vec::new();
        while self.eat(if args.is_empty() { "<" } else { "," }) {
            args.push(self.ty()?);
        }
        // `>>` closes two lists, and the outer one takes it.
        let closes_outer_too = self.word().text == ">>" && self.half_closed != Some(self.at);
        self.half_closed = closes_outer_too.then_some(self.at);
        require(closes_outer_too || self.eat(">") || self.eat(">>"))?;
        Ok(args)
    }

    pub(super) fn type_name(&self, written: &str) -> String {
        if self.survey.lower_types.contains(written) {
            let mut parts = written.split('_').map(|part| {
                part.chars()
                    .take(1)
                    .flat_map(char::to_uppercase)
                    .chain(part.chars().skip(1))
                    .collect::<String>()
            });
            return parts.by_ref().collect();
        }
        let is_own = written.starts_with(char::is_uppercase) && !self.survey.is_free(written);
        let is_called_on = |prefix| {
            self.survey
                .words
                .iter()
                .any(|word| word.starts_with(prefix))
        };
        if is_own || functions_prefix(written).is_some_and(is_called_on) {
            return written.to_owned();
        }
        foreign_type(written).unwrap_or(written).to_owned()
    }

    /// What stands between the braces of a record type, and its labels.
    pub(super) fn record_type(&mut self) -> Read<(Code, Vec<String>)> {
        let (mut fields, mut labels, mut waiting) = (Vec::new(), Vec::new(), Vec::new());
        while !self.at_closer() && self.word().text != "|" {
            self.eat("pub");
            let label = self.bump();
            require(label.kind == Kind::Lower || label.kind.is_reserved())?;
            waiting.push(label.text.to_owned());
            if self.eat(",") {
                continue;
            }
            let sign = self.bump();
            if sign.text != ":" {
                require(sign.is_any(&["::", "="]))?;
                self.note(habit::TYPE, sign);
            }
            let ty = self.ty()?.text;
            self.copy(waiting.len() - 1, &ty)?;
            fields.extend(waiting.iter().map(|label| format!("{label} : {ty}")));
            labels.append(&mut waiting);
            if !self.at_closer() && self.word().text != "|" && !self.eat(",") {
                self.note(habit::TYPE, self.word());
                require(self.eat(";") || self.word().starts_line)?;
            }
        }
        require(waiting.is_empty())?;
        let rest = if self.eat("|") {
            format!(" | {}", self.expect_kind(Kind::Lower)?.text)
        } else {
            String::new()
        };
        Ok((
            Code::atom(format!("{{{}{rest}}}", fields.join(", "))),
            labels,
        ))
    }
}

fn native_form(name: &str, args: &[Code]) -> Option<Code> {
    match (name, args) {
        ("IO", [result]) => Some(result.clone()),
        ("Either", [error, value]) => Some(Code::call("Result", &[value.clone(), error.clone()])),
        _ => None,
    }
}

pub(super) fn constraint_text(constraints: &[(String, String)]) -> String {
    let each: Vec<String> = constraints
        .iter()
        .map(|(class, ty)| format!("{class} {ty}"))
        .collect();
    if each.is_empty() {
        String::new()
    } else {
        format!(" ? {}", each.join(", "))
    }
}
