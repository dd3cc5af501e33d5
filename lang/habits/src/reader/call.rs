//! What may touch an atom: a call's parentheses, a field or a method.

use sno_syntax::token::Kind;

use super::{Read, Reader, Stuck, refuse, require};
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
        // A copy, such as `list(xs)`, must not pass for a second name of `xs`.
        foreign_call(name, args, &|name| self.clash(name)).map(|code| match code.shape {
            Shape::Name => code.shaped(Shape::Other),
            _ => code,
        })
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
        let builtin = || {
            self.builtin_call(name, &args)
                .filter(|_| keywords.is_empty())
        };
        let foreign = self
            .by_table(&format!("{name}{keywords}"), &args)
            .or_else(builtin);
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
        if args.is_empty() || args.len() > 1 && self.arity(name) == Some(1) {
            if args.len() > 2 {
                self.note(habit::LONG_TUPLE, open);
            }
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
            ("round", [_]) if self.survey.is_python => Some(Code::call("round_to_even", args)),
            ("floor" | "ceil", [_]) if self.survey.is_python => {
                Some(Code::call("to_int", &[Code::call(name, args)]))
            }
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
            || name == "otherwise"
            || !args.is_empty();
        let is_free = self.survey.is_free(name)
            && !self.survey.defines(name.split('.').next().unwrap_or(name));
        let foreign = (is_plain && is_free || ["mod", "when"].contains(&name)).then(|| {
            self.floored(name, &args)
                .or_else(|| foreign_function(name, &args, &|name| self.clash(name)))
        });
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

    fn method(&mut self, label: Word, keywords: &str, mut args: Vec<Code>) -> Read<Code> {
        let name = match label.text {
            "format" => return self.brace_format(label, &args[0], &args[1..]),
            // Python's receiver is the separator, and JavaScript's the list.
            "join" if args.len() == 2 => {
                if !args[0].is_string() && (args[1].is_string() || !self.survey.is_python) {
                    args.reverse();
                }
                "join".to_owned()
            }
            // JavaScript replaces only the first.
            "replace"
                if self.survey.words.contains("const")
                    || self.survey.words.contains("function") =>
            {
                String::new()
            }
            name => format!(".{name}{keywords}"),
        };
        self.by_table(&name, &args)
            .ok_or_else(|| refuse(habit::METHOD, label))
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
