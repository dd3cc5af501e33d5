//! The methods of Python's strings.

use crate::ast::{Call, Expr};
use crate::code::{self, Code, Line, call, int, lambda, library, text};
use crate::emit::{Items, Outcome, Translator, Value};
use crate::library::text::{Rare, joined, padded, replaced, string};
use crate::types::{Sequence, Type};

const LINE_ENDS: &str = r"\n\r\v\f\x1c-\x1e\x85\u2028\u2029";

/// The methods that only change letters' case.
fn recased(name: &str, whole: Code) -> Option<(Code, Rare)> {
    Some(match name {
        "upper" => (call("upper", [whole]), Rare::Letters),
        "lower" => (call("lower", [whole]), Rare::Letters),
        "casefold" => (
            call("lower", [call("upper", [whole])]),
            Rare::LettersInWords,
        ),
        "capitalize" => (call("str_capitalize", [whole]), Rare::LettersInWords),
        "title" => (call("str_title", [whole]), Rare::LettersInWords),
        "swapcase" => (call("str_swap_case", [whole]), Rare::LettersInWords),
        _ => return None,
    })
}

/// The methods that test the characters.
fn classified(name: &str, whole: Code) -> Option<(Code, Option<Rare>)> {
    let all = |class| call("str_is", [library(class), whole.clone()]);
    let matches = |pattern| call("regex_full_match", [text(pattern), whole.clone()]);
    Some(match name {
        "isalpha" => (all("is_alpha"), None),
        "isdecimal" => (all("is_digit"), None),
        "isdigit" | "isnumeric" => (all("is_digit"), Some(Rare::Numerals)),
        "isalnum" => (all("is_alnum"), Some(Rare::Numerals)),
        "isspace" => (all("is_space"), Some(Rare::Blanks)),
        "isupper" => (call("str_is_upper", [whole]), Some(Rare::Letters)),
        "islower" => (call("str_is_lower", [whole]), Some(Rare::Letters)),
        "istitle" => (call("str_is_title", [whole]), Some(Rare::LettersInWords)),
        "isascii" => (matches(r"[\x00-\x7f]*"), None),
        "isidentifier" => (matches(r"[^\W\d]\w*"), Some(Rare::Numerals)),
        _ => return None,
    })
}

/// The arguments of a search, with the string cut off at the end that they give.
struct Search<'c> {
    whole: Code,
    part: &'c Expr,
    /// Counted from the start of the string.
    start: Code,
    lines: Vec<Line>,
}

impl Translator<'_> {
    pub(in crate::library) fn python_string_method(
        &mut self,
        receiver: &Value,
        name: &str,
        given: &Call,
    ) -> Option<Outcome> {
        if receiver.ty != Type::Text {
            return self.re_method(receiver, name, given);
        }
        let whole = receiver.code.clone();
        if let Some((code, rare)) = recased(name, whole.clone()) {
            return Some(self.without_arguments(name, given, Some(rare), string(code)));
        }
        if let Some((code, rare)) = classified(name, whole.clone()) {
            return Some(self.without_arguments(name, given, rare, Value::new(code, Type::Bool)));
        }
        Some(match name {
            "strip" | "lstrip" | "rstrip" => self.strip(whole, name, given),
            "split" | "rsplit" => self.split_string(whole, name, given),
            "splitlines" => self.split_lines(whole, given),
            "partition" | "rpartition" | "removeprefix" | "removesuffix" => {
                self.cut_string(whole, name, given)
            }
            "find" | "rfind" | "index" | "rindex" | "count" => self.find_part(whole, name, given),
            "startswith" | "endswith" => self.has_affix(whole, name, given),
            "replace" => self.replace_part(whole, given),
            "ljust" | "rjust" | "center" | "zfill" => self.justify(whole, name, given),
            "expandtabs" => self.expand_tabs(whole, given),
            "join" => self.join_strings(whole, given),
            "format" => self.format_method(given),
            "translate" => self.translate_string(whole, given),
            "maketrans" => self.make_table(given),
            _ => return None,
        })
    }

    fn without_arguments(
        &self,
        name: &str,
        given: &Call,
        rare: Option<Rare>,
        result: Value,
    ) -> Outcome {
        self.positional(given, name, 0..=0)?;
        if let Some(rare) = rare {
            self.check_characters(&format!("`{name}`"), rare)?;
        }
        Ok(result)
    }

    /// A new list of strings.
    pub fn strings(&mut self, code: Code) -> Value {
        let items = Items {
            code,
            item: Type::Text,
            is_unordered: false,
        };
        self.new_list(Sequence::List, items)
    }

    fn strip(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([], [characters]) = self.arguments(given, name, [], ["chars"])?;
        let is_dropped = match characters {
            Some(characters) => call("is_among", [self.string(characters, "`strip`")?]),
            None => {
                self.check_characters("`strip`", Rare::Blanks)?;
                library("is_space")
            }
        };
        Ok(string(match name {
            "lstrip" => call("strip_start", [whole, is_dropped]),
            "rstrip" => call("strip_end", [whole, is_dropped]),
            _ if characters.is_none() => call("str_trim", [whole]),
            _ => call("strip_ends", [whole, is_dropped]),
        }))
    }

    fn split_string(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([], [separator, limit]) = self.arguments(given, name, [], ["sep", "maxsplit"])?;
        let separator = separator.map(|it| self.string(it, "`split`")).transpose()?;
        let limit = limit.map(|it| self.int(it, "`split`")).transpose()?;
        if separator.is_none() {
            self.check_characters("`split`", Rare::Blanks)?;
        }
        let code = match (name, separator, limit.map(|it| it.code)) {
            (_, None, None) => call("words", [whole]),
            ("split", Some(separator), None) => call("str_split", [whole, separator]),
            ("split", None, Some(limit)) => call("first_words", [whole, limit]),
            ("split", Some(separator), Some(limit)) => {
                call("split_first", [whole, separator, limit])
            }
            (_, None, Some(limit)) => call("last_words", [whole, limit]),
            (_, Some(separator), limit) => {
                call("split_last", [whole, separator, limit.unwrap_or(int(-1))])
            }
        };
        Ok(self.strings(code))
    }

    fn split_lines(&mut self, whole: Code, given: &Call) -> Outcome {
        let ([], [keeps]) = self.arguments(given, "splitlines", [], ["keepends"])?;
        let code = match keeps.map_or(Some(false), |it| self.test(it).as_bool()) {
            Some(false) => {
                let ends = text(&format!(r"\r\n|[{LINE_ENDS}]"));
                call("lines", [call("regex_replace", [ends, text("\n"), whole])])
            }
            Some(true) => {
                let line = format!(r"[^{LINE_ENDS}]*(?:\r\n|[{LINE_ENDS}])|.+");
                call("regex_find_all", [text(&line), whole])
            }
            None => return self.misfit("`splitlines`", &Type::Bool),
        };
        Ok(self.strings(code))
    }

    fn cut_string(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([part], []) = self.arguments(given, name, ["sep"], [])?;
        let args = [whole, self.string(part, &format!("`{name}`"))?];
        let parts = match name {
            "removeprefix" => return Ok(string(call("without_prefix", args))),
            "removesuffix" => return Ok(string(call("without_suffix", args))),
            "partition" => call("partition_first", args),
            _ => call("partition_last", args),
        };
        Ok(self.adopt(parts, Type::plain_tuple(vec![Type::Text; 3])))
    }

    fn search<'c>(&mut self, whole: Code, name: &str, given: &'c Call) -> Outcome<Search<'c>> {
        let ([part], [start, end]) = self.arguments(given, name, ["sub"], ["start", "end"])?;
        let start = start.map(|it| self.int(it, "A position")).transpose()?;
        let end = end.map(|it| self.int(it, "A position")).transpose()?;
        let mut lines = Vec::new();
        let mut whole = whole;
        if start.iter().chain(&end).any(|bound| bound.ty != Type::Nat) {
            whole = self.named(whole, "whole", &mut lines);
        }
        let length = call("length", [whole.clone()]);
        let from_start = |bound: Value| match bound.ty {
            Type::Nat => bound.code,
            _ => call("from_start", [length.clone(), bound.code]),
        };
        if let Some(end) = end {
            whole = call("str_slice", [whole, int(0), from_start(end)]);
        }
        Ok(Search {
            whole,
            part,
            start: start.map_or(int(0), from_start),
            lines,
        })
    }

    fn find_part(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let search = self.search(whole, name, given)?;
        let part = self.string(search.part, &format!("`{name}`"))?;
        let is_whole = search.start.as_int() == Some(0);
        let args = [search.whole.clone(), part.clone(), search.start];
        let (code, ty) = match name {
            "find" => (call("str_find", args), Type::Int),
            "rfind" => (call("str_find_last", args), Type::Int),
            "index" => (call("found_at", [call("str_find", args)]), Type::Nat),
            "rindex" => (call("found_at", [call("str_find_last", args)]), Type::Nat),
            _ if !is_whole => (call("str_count_from", args), Type::Nat),
            _ => (call("str_count", [search.whole, part]), Type::Nat),
        };
        Ok(Value::new(code::block(search.lines, code), ty))
    }

    fn has_affix(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let mut search = self.search(whole, name, given)?;
        let (library_name, helper) = match name {
            "startswith" => ("str_starts_with", "starts_from"),
            _ => ("str_ends_with", "ends_from"),
        };
        let test = |whole: Code, start: Code, part: Code| match start.as_int() {
            Some(0) => call(library_name, [whole, part]),
            _ => call(helper, [whole, start, part]),
        };
        let part = self.operand(search.part)?;
        let code = if part.ty == Type::Text {
            test(search.whole, search.start, part.code)
        } else {
            let choices = self.items(part, &format!("`{name}`"))?;
            if !matches!(choices.item, Type::Text | Type::Never) {
                return self.misfit(&format!("`{name}`"), &choices.item);
            }
            let whole = self.named(search.whole, "whole", &mut search.lines);
            let start = self.named(search.start, "start", &mut search.lines);
            let choice = self.local("part");
            let is_there = lambda(vec![choice.clone()], test(whole, start, choice));
            call("any", [is_there, choices.code])
        };
        Ok(Value::new(code::block(search.lines, code), Type::Bool))
    }

    fn replace_part(&mut self, whole: Code, given: &Call) -> Outcome {
        let ([old, new], [limit]) = self.arguments(given, "replace", ["old", "new"], ["count"])?;
        let (old, new) = (
            self.string(old, "`replace`")?,
            self.string(new, "`replace`")?,
        );
        let limit = limit.map(|it| self.int(it, "`replace`")).transpose()?;
        Ok(string(match limit {
            Some(limit) => call("replace_first", [whole, old, new, limit.code]),
            None => replaced(whole, old, new),
        }))
    }

    fn justify(&mut self, whole: Code, name: &str, given: &Call) -> Outcome {
        let ([width], [fill]) = self.arguments(given, name, ["width"], ["fillchar"])?;
        let width = self.int(width, "A width")?.code;
        let fill = fill.map(|it| self.string(it, "A fill")).transpose()?;
        let fill = fill.unwrap_or_else(|| text(" "));
        Ok(string(match name {
            "ljust" => padded(whole, width, fill, '<'),
            "rjust" => padded(whole, width, fill, '>'),
            "zfill" => padded(whole, width, text("0"), '='),
            _ => call("str_center", [whole, width, fill]),
        }))
    }

    fn expand_tabs(&mut self, whole: Code, given: &Call) -> Outcome {
        let ([], [size]) = self.arguments(given, "expandtabs", [], ["tabsize"])?;
        let size = size.map(|it| self.int(it, "A width")).transpose()?;
        Ok(string(call(
            "expand_tabs",
            [whole, size.map_or(int(8), |it| it.code)],
        )))
    }

    fn join_strings(&mut self, separator: Code, given: &Call) -> Outcome {
        let ([parts], []) = self.arguments(given, "join", ["iterable"], [])?;
        let parts = self.expr(parts);
        let Items { code, item, .. } = self.ordered_items(parts, "`join`")?;
        if matches!(item, Type::Text | Type::Never) {
            return Ok(string(joined(separator, code)));
        }
        let part = self.local("x");
        let text = self.as_string(Value::new(part.clone(), item), "`join`")?;
        let texts = call("map", [lambda(vec![part], text), code]);
        Ok(string(joined(separator, texts)))
    }
}
