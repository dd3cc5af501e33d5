//! Declarations of types.

use sno_syntax::token::Kind;

use super::{Read, Reader, require};
use crate::code::{Code, Shape};
use crate::habit;

impl Reader<'_> {
    pub(super) fn at_type_declaration(&self) -> bool {
        let (word, next) = (self.word(), self.ahead(1));
        let is_foreign = word.is_any(&["data", "newtype", "enum", "struct", "interface"])
            && next.kind == Kind::Upper;
        word.kind == Kind::Type
            || is_foreign
            || word.kind == Kind::Upper
                && !self.survey.constants.contains(word.text)
                && self.definition_sign(self.at, false).is_some()
    }

    pub(super) fn type_declaration(&mut self) -> Read<String> {
        let keyword = self.word();
        if keyword.kind != Kind::Upper {
            self.bump();
        }
        if keyword.kind == Kind::Lower {
            self.note(habit::DATA, keyword);
        }
        let head = self.type_head()?;
        if keyword.is_any(&["struct", "interface"]) {
            require(self.word().text == "{")?;
            return self.record_declaration(&head, head.clone());
        }
        if keyword.text == "enum" {
            require(self.word().text == "{")?;
            let variants =
                self.bracketed(|reader| reader.separated(|reader| reader.variant(true)))?;
            return Ok(format!("{head} = {}", variants.join(" | ")));
        }
        self.expect("=")?;
        let is_foreign = keyword.kind == Kind::Lower;
        if self.word().kind == Kind::Upper && self.ahead(1).text == "{" && is_foreign {
            let constructor = self.bump().text.to_owned();
            return self.record_declaration(&head, constructor);
        }
        let has_variants = !self
            .first_ahead(&["|", "of", "derive", "deriving"])
            .is_empty()
            || self.word().kind == Kind::Bar;
        if keyword.kind == Kind::Type && !has_variants
            || self.word().kind != Kind::Upper && self.word().kind != Kind::Bar
        {
            if keyword.kind != Kind::Type {
                self.note(habit::DATA, keyword);
                require(!self.word().kind.is_name())?;
            }
            return Ok(format!("type {head} = {}", self.ty()?.text));
        }
        let mut text = format!(
            "{}{head} =",
            if keyword.kind == Kind::Type {
                "type "
            } else {
                ""
            }
        );
        let mut separator = "";
        self.eat_continuation("|");
        loop {
            text += &format!("{separator} {}", self.variant(is_foreign)?);
            separator = if self.word().starts_line {
                "\n  |"
            } else {
                " |"
            };
            if !self.eat_continuation("|") {
                return Ok(text + &self.derives()?);
            }
        }
    }

    /// The name and its parameters, which OCaml writes first.
    fn type_head(&mut self) -> Read<String> {
        let mut names = Vec::new();
        while !self.word().is_any(&["=", "{"]) {
            let word = self.bump();
            if !word.kind.is_name() {
                require(word.is_any(&["(", ")", ",", "<", ">"]))?;
                self.note(habit::DATA, word);
            }
            names.extend(word.kind.is_name().then_some(word));
        }
        require(!names.is_empty())?;
        if names[0].kind == Kind::Lower {
            names.rotate_right(1);
            self.note(habit::DATA, names[0]);
        }
        require(names[1..].iter().all(|param| param.kind == Kind::Lower))?;
        let name = if names[0].kind == Kind::Lower {
            self.type_name(names[0].text)
        } else {
            names[0].text.to_owned()
        };
        self.defined.names.insert(name.clone());
        Ok(names[1..]
            .iter()
            .fold(name, |head, param| head + " " + param.text))
    }

    fn record_declaration(&mut self, head: &str, constructor: String) -> Read<String> {
        let (record, labels) = self.bracketed(Self::record_type)?;
        self.defined.accessors.extend(labels.iter().cloned());
        self.defined.records.insert(constructor, labels);
        self.derives()?;
        Ok(format!("type {head} = {}", record.text))
    }

    /// Another language's variant may have named fields, which have no translation.
    fn variant(&mut self, is_foreign: bool) -> Read<String> {
        let name = self.expect_kind(Kind::Upper)?;
        let mut fields = Vec::new();
        if self.eat("of") {
            self.note(habit::DATA, self.previous());
            fields = self.product_type()?;
        } else if self.at_tight("(") {
            let inside = self.type_atom()?;
            if matches!(inside.shape, Shape::Tuple(_)) {
                self.note(habit::CALL, name);
            }
            fields = if let Shape::Tuple(parts) = inside.shape {
                parts
            } else {
                vec![inside]
            };
        }
        while self.at_type_atom() {
            require(!is_foreign || self.word().text != "{")?;
            fields.push(self.type_atom()?);
        }
        self.defined.names.insert(name.text.to_owned());
        self.defined
            .arities
            .insert(name.text.to_owned(), fields.len());
        Ok(Code::call(name.text, &fields).text)
    }

    fn derives(&mut self) -> Read<String> {
        if self.eat_continuation("deriving") {
            self.note(habit::DATA, self.previous());
        } else if !self.eat_continuation("derive") {
            return Ok(String::new());
        }
        let mut traits = match self.word().text {
            "(" => {
                self.bracketed(|reader| reader.separated(|reader| reader.expect_kind(Kind::Upper)))?
            }
            _ => vec![self.expect_kind(Kind::Upper)?],
        };
        traits.retain(|name| name.is_any(&["Show", "Eq", "Ord"]));
        let traits: Vec<&str> = traits.iter().map(|name| name.text).collect();
        Ok(if traits.is_empty() {
            String::new()
        } else {
            format!(" derive ({})", traits.join(", "))
        })
    }
}
