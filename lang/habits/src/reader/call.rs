//! What may touch an atom: a call's parentheses, a field or a method.

use sno_syntax::token::Kind;

use super::list::quantified;
use super::{Read, Reader, Stuck, refuse, require};
use crate::Dialect;
use crate::code::{ATOM, Code, Shape};
use crate::habit;
use crate::library::{foreign_call, foreign_function};
use crate::words::Word;

/// The arguments of a call, and the keywords that named some of them, as in `:key:reverse`.
struct Arguments {
    values: Vec<Code>,
    keywords: String,
}

impl<'a> Reader<'a> {
    pub(super) fn selection(&mut self) -> Read<Code> {
        self.within(self.place, |reader| {
            let first = reader.word();
            let mut code = reader.atom()?;
            let mut is_called = false;
            loop {
                let is_name = code.as_name().is_some() && first.kind.is_name();
                let can_call = if reader.place.in_pattern {
                    is_name && first.kind == Kind::Upper
                } else {
                    is_name || is_called
                };
                is_called = can_call && reader.at_tight("(");
                code = if is_called {
                    reader.call(code)?
                } else if reader.place.in_pattern {
                    return reader.braced_fields(code);
                } else if reader.at_tight("!") && reader.ahead(1).text == "(" && is_name {
                    reader.rust_macro(first)?
                } else if reader.at_tight("!") && reader.ahead(1).text == "[" && first.text == "vec"
                {
                    reader.bump();
                    reader.note(habit::LIST_SEPARATOR, first);
                    reader.atom()?
                } else if reader.at_subscript(&code) {
                    reader.subscript(code)?
                } else if reader.at_member() {
                    reader.member(code)?
                } else {
                    return reader.braced_fields(code);
                };
                reader.descend()?;
                reader.check_growth(first, &code)?;
            }
        })
    }

    fn arguments(&mut self) -> Read<Arguments> {
        let mut keywords = String::new();
        let argument = |reader: &mut Self| {
            let name = reader.word();
            if name.kind != Kind::Lower
                || reader.ahead(1).kind != Kind::Equals
                || reader.place.in_test
            {
                return reader.enclosed_expr().map(Some);
            }
            reader.note(habit::KEYWORD_ARGUMENT, name);
            reader.at += 2;
            keywords.extend([":", name.text]);
            let value = reader.expr()?;
            Ok(Some(value).filter(|value| name.text != "reverse" || value.text != "true"))
        };
        let values = self.bracketed(|reader| reader.separated(argument))?;
        Ok(Arguments {
            values: values.into_iter().flatten().collect(),
            keywords,
        })
    }

    pub(super) fn by_table(&self, name: &str, args: &[Code]) -> Option<Code> {
        foreign_call(name, args, &|name| self.clash(name))
    }

    /// A row that the table has, and that fails only where the program has taken the names in it.
    pub(super) fn row(&self, name: &str, args: &[Code]) -> Read<Code> {
        self.by_table(name, args)
            .ok_or_else(|| refuse(habit::SHADOWING, self.previous()))
    }

    /// A new list of the elements of `source`, which may be a string.
    pub(super) fn copy_of(&self, source: &Code) -> Option<Code> {
        let is_new_list = source.level == ATOM && source.text.starts_with('[')
            || source.text.starts_with("reverse [")
            || source.calls(&[
                "map",
                "filter",
                "zip",
                "zip_with",
                "sort",
                "sort_by",
                "str_split",
                "words",
                "Prelude.words",
            ]);
        match is_new_list {
            true => Some(source.clone()),
            false => self.by_table("list", std::slice::from_ref(source)),
        }
    }

    fn call(&mut self, function: Code) -> Read<Code> {
        let open = self.word();
        let Arguments {
            values: mut args,
            mut keywords,
        } = self.arguments()?;
        let name = function.as_name().unwrap_or_default();
        if name == "range" && args.pop_if(|step| step.text == "-1").is_some() {
            require(args.len() == 2)?;
            keywords += ":down";
        }
        if name == "console.log"
            && args.len() > 1
            && args[0].text.contains('%')
            && args[0].is_string()
        {
            return Err(refuse(habit::FORMAT, open));
        }
        // To tens or hundreds it is mostly an Int that is rounded, and `round_to` gives a Float.
        if name == "round" && args.len() == 2 && args[1].text.starts_with('-') {
            return Err(refuse(habit::ROUNDING, open));
        }
        let builtin = self
            .builtin_call(name, &args)
            .filter(|_| keywords.is_empty());
        let foreign = builtin.or_else(|| self.by_table(&format!("{name}{keywords}"), &args));
        if let Some(code) = foreign
            .filter(|_| !self.survey.defined.arities.contains_key(name) && !self.survey.has_imports)
        {
            self.note(habit::CALL, open);
            return Ok(code);
        }
        if !keywords.is_empty() {
            return Err(refuse(habit::KEYWORD_ARGUMENT, open));
        }
        if args.is_empty() && name == "readline" {
            return Ok(function);
        }
        let is_one_tuple = self.arity(name) == Some(1);
        if args.is_empty() || args.len() > 1 && is_one_tuple {
            args = vec![Code::tuple(args)];
        } else if args.len() > 1 {
            self.note(habit::CALL, open);
        }

        self.apply(function, args)
    }

    /// Python's built-in functions that have the name of one of ours, and another meaning.
    fn builtin_call(&self, name: &str, args: &[Code]) -> Option<Code> {
        match (name, args) {
            ("print" | "console.log", []) => Some(Code::call("print", &[Code::atom("\"\"")])),
            ("print" | "console.log", [_, _, ..]) => {
                Some(Code::call("print", &[super::text::spaced(args)?]))
            }
            ("list" | "tuple", [source]) => self.copy_of(source),
            (
                "any" | "all",
                [
                    Code {
                        shape: Shape::Comprehension(parts),
                        ..
                    },
                ],
            ) => Some(quantified(name, &parts.0, &parts.1)),
            _ => None,
        }
    }

    /// Applies a function, which may be another language's.
    pub(super) fn apply(&mut self, function: Code, mut args: Vec<Code>) -> Read<Code> {
        if let (Shape::Partial(name, earlier), [_, ..]) = (&function.shape, &args[..]) {
            return self.apply(Code::name(name), [earlier.clone(), args].concat());
        }
        let Some(name) = function.as_name() else {
            return Ok(Code::apply(&function, &args));
        };
        let last = self.previous();
        if let [
            Code {
                shape: Shape::Tuple(parts),
                ..
            },
        ] = args.as_slice()
            && name.starts_with(char::is_uppercase)
            && self.arity(name) == Some(parts.len())
        {
            args = parts.clone();
            self.note(habit::CALL, last);
        }
        if let Some(rounded) = self.rounding(name, &args) {
            return rounded;
        }
        let is_namesake = self.dialect == Dialect::Haskell && name == "permutations";
        if is_namesake && self.survey.is_free(name) {
            return Err(refuse(habit::NAMESAKE, last));
        }
        let is_lazy = self.dialect == Dialect::Haskell;
        if is_lazy
            && args.len() > 1
            && args
                .iter()
                .any(|arg| arg.text.trim_start_matches('(').starts_with("error "))
        {
            return Err(refuse(habit::LAZY_ARGUMENT, last));
        }
        if let Some(code) = self.record_function(name, &args).or_else(|| {
            super::list::endless(name, &args)
                .filter(|_| !self.survey.defines("iterate") && !self.survey.defines("repeat"))
        }) {
            return Ok(code);
        }
        if ["Printf.printf", "Printf.sprintf", "printf", "sprintf"].contains(&name)
            && self.survey.is_free(name)
        {
            return self.printf(last, name, &args);
        }
        // What a String is made of decides how it is printed, and only a check can tell.
        if name == "putStrLn"
            && args
                .first()
                .is_some_and(|text| !crate::is_plainly_text(text))
        {
            return Ok(Code::apply(&function, &args));
        }
        // Alone, a word such as `size` may be a forgotten variable. The check will say.
        let is_plain = name.starts_with(char::is_uppercase)
            || name.contains('.')
            || ["otherwise", "fromIntegral"].contains(&name)
            || name == "putStrLn" && self.word().text != "$"
            || !args.is_empty();
        let is_free = self.survey.is_free(name)
            && !self.survey.defines(name.split('.').next().unwrap_or(name));
        let foreign = (is_plain && is_free || ["mod", "when"].contains(&name))
            .then(|| foreign_function(name, &args, &|name| self.clash(name)));
        let code = foreign
            .flatten()
            .unwrap_or_else(|| Code::apply(&function, &args));
        let may_go_on = matches!(code.shape, Shape::Lambda(_))
            || name == "take" && args.len() == 1
            || name == "zip" && args.len() == 1;
        Ok(if may_go_on {
            code.shaped(Shape::Partial(name.to_owned(), args))
        } else {
            code
        })
    }

    fn at_member(&self) -> bool {
        let (dot, label) = (self.word(), self.ahead(1));
        let is_placed = !dot.spaced || dot.starts_line && dot.col > self.place.margin;
        dot.kind == Kind::Dot && is_placed && !label.spaced
    }

    fn member(&mut self, receiver: Code) -> Read<Code> {
        self.bump();
        let label = self.bump();
        if let Some(part) = [("0", "fst"), ("1", "snd"), ("_1", "fst"), ("_2", "snd")]
            .iter()
            .find(|part| part.0 == label.text)
        {
            self.note(habit::RECORD, label);
            return Ok(Code::call(part.1, &[receiver]));
        }
        require(label.kind == Kind::Lower || label.kind.is_reserved())?;
        let field = Code::atom(format!("{}.{}", receiver.at(ATOM), label.text));
        let is_field = self.survey.labels.contains(label.text) || self.survey.has_imports;
        if !self.at_tight("(") {
            let length = (!is_field && label.text == "length")
                .then(|| self.by_table(".length", &[receiver]))
                .flatten();
            return Ok(length
                .inspect(|_| self.note(habit::METHOD, label))
                .unwrap_or(field));
        }
        let Arguments {
            values: mut args,
            keywords,
        } = self.arguments()?;
        if is_field {
            return Ok(Code::apply(
                &field,
                &if args.is_empty() {
                    vec![Code::unit()]
                } else {
                    args
                },
            ));
        }
        self.note(habit::METHOD, label);
        args.insert(0, receiver);
        self.method(label, &keywords, args)
    }

    fn rust_macro(&mut self, name: Word) -> Read<Code> {
        self.bump();
        let args = self.arguments()?.values;
        let empty = [Code::atom("\"\"")];
        let (format, values) = args.split_first().unwrap_or((&empty[0], &[]));
        let text = self.brace_format(name, format, values)?;
        match name.text {
            "println" => Ok(Code::call("print", &[text])),
            "panic" => Ok(Code::call("error", &[text])),
            "format" => Ok(text),
            _ => Err(Stuck(None)),
        }
    }
}
