//! Definitions that start with a keyword, such as `let` or `def`.

use rustc_hash::FxHashSet;
use sno_syntax::token::Kind;

use super::{Place, Read, Reader, refuse};
use crate::Dialect;
use crate::bindings::ordered;
use crate::code::{ATOM, Code, atoms, words};
use crate::flow::{Binding, Effect, Stmt};
use crate::habit;
use crate::inspect::reads_any;
use crate::words::step_over;

/// Functions that OCaml has without a module.
const OCAML_FUNCTIONS: &[&str] = &[
    "abs",
    "min",
    "max",
    "succ",
    "pred",
    "fst",
    "snd",
    "not",
    "compare",
    "sqrt",
    "exp",
    "log",
    "sin",
    "cos",
    "floor",
    "ceil",
    "float",
    "truncate",
    "string_of_int",
    "string_of_float",
    "string_of_bool",
    "int_of_string",
    "print_int",
    "print_string",
    "print_endline",
];

impl Reader<'_> {
    pub(super) fn at_let(&self) -> bool {
        let modifiers = usize::from(self.ahead(1).is_any(&["rec", "mut"]));
        self.is_keyword(self.word(), &["let", "const", "var", "val"])
            && self
                .definition_sign(self.at + 1 + modifiers, true)
                .is_some()
    }

    /// OCaml's `and`, which starts a further binding.
    pub(super) fn at_further_let(&self) -> bool {
        self.word().text == "and"
            && self.survey.is_ocaml
            && self.definition_sign(self.at + 1, false).is_some()
            && !self.place.in_test
    }

    /// `let` and its bindings. True if `in` followed them.
    pub(super) fn let_statement(&mut self, stmts: &mut Vec<Stmt>) -> Read<bool> {
        let is_top_level = self.depth == 0;
        let word = self.bump();
        self.note(habit::LET, word);
        let is_recursive = self.word().text == "rec";
        self.at += usize::from(self.word().is_any(&["rec", "mut"]));
        let is_group = word.text == "let" && self.has_aligned_definition();
        let is_c_style = word.text != "let" || self.previous().text == "mut";
        let inner = Place {
            awaits_in: !is_c_style,
            semicolon_ends: self.place.semicolon_ends || is_c_style,
            ..self.place
        };
        let first = stmts.len();
        if is_group {
            let locals = self.within(inner, Self::local_definitions)?;
            let locals = ordered(locals).ok_or_else(|| refuse(habit::MUTUAL, word))?;
            stmts.extend(locals.into_iter().flat_map(|local| local.stmts));
        } else {
            loop {
                self.count_parts(1)?;
                self.item_start = self.at;
                let start = self.at;
                let binding = self.within(inner, |reader| reader.binding(Effect::Declares))?;
                if word.text == "let" && !is_recursive && self.means_earlier(start, &binding) {
                    return Err(refuse(habit::SHADOWING, self.words[start]));
                }
                stmts.push(if ["() =", "_ ="].contains(&&*binding.head) {
                    Stmt::Value(binding.value)
                } else {
                    Stmt::Bind(binding)
                });
                let is_further = self.word().text == ";"
                    && !self.survey.is_ocaml
                    && !self.ahead(1).starts_line
                    && self.first_ahead(&["in", "let"]) == "in"
                    && !self.place.semicolon_ends;
                if !(is_further || self.at_further_let() && self.word().col >= word.indent) {
                    break;
                }
                self.bump();
            }
            if self.survey.is_ocaml
                && !is_recursive
                && !is_top_level
                && let Some(joined) = simultaneous(&stmts[first..])
            {
                stmts.truncate(first);
                stmts.push(Stmt::Bind(joined));
            }
        }
        let has_in = self.word().text == "in" && self.word().col >= word.indent;
        self.at += usize::from(has_in);
        let is_lazy = self.dialect == Dialect::Haskell
            || self.dialect == Dialect::Synoema && has_in && !self.survey.is_ocaml;
        for stmt in &mut stmts[first..] {
            let Stmt::Bind(binding) = stmt else { continue };
            let prints = words(&binding.value.text)
                .any(|name| name == "print" || self.survey.printers.contains(name));
            if is_lazy && !prints {
                binding.effect = Effect::Defers;
            }
        }
        Ok(has_in)
    }

    /// Whether OCaml's function at `start`, which lacks `rec`, calls an earlier one of its name.
    fn means_earlier(&self, start: usize, binding: &Binding) -> bool {
        let name = self.words[start].text;
        let is_earlier =
            |index: usize| self.words[index].text == name && self.words[index].kind == Kind::Lower;
        self.survey.is_ocaml
            && binding.is_function()
            && reads_any(&binding.value, &binding.names)
            && (OCAML_FUNCTIONS.contains(&name) || (0..start).any(is_earlier))
    }

    /// Whether a further definition stands under the one that starts here, as in Haskell's `let`.
    fn has_aligned_definition(&self) -> bool {
        let first = self.word();
        let lines = self
            .outer_words(self.at + 1)
            .filter(|&index| self.words[index].starts_line);
        let mut lines = lines.skip_while(|&index| self.words[index].col > first.col);
        first.starts_line
            || lines.next().is_some_and(|index| {
                self.words[index].col == first.col
                    && !self.words[index - 1].is_any(&["=", "in", "->"])
                    && self.definition_sign(index, true).is_some()
            })
    }

    pub(super) fn at_keyword_function(&self) -> bool {
        let start = self.at + usize::from(self.word().is_any(&["pub", "export"]));
        let (keyword, name) = (self.word_at(start), self.word_at(start + 1));
        let after = self.word_at(step_over(self.words, start + 2));
        let is_listed = self.word_at(start + 2).text == "(" && after.is_any(&[":", "{", "->", "="]);
        let is_spaced = keyword.is_any(&["def", "fn", "fun"])
            && self.definition_sign(start + 1, true).is_some();
        let is_keyword = keyword.is_any(&["def", "fn", "fun", "func", "function"])
            && name.kind == Kind::Lower
            && !name.starts_line;
        is_keyword
            && (is_listed && after.text != "="
                || !self.survey.plain.contains(keyword.text) && (is_listed || is_spaced))
    }

    /// `def name(a, b):` and its relatives: a signature if every type was written, and the equation.
    pub(super) fn keyword_function(&mut self) -> Read<Vec<Stmt>> {
        self.at += usize::from(self.word().is_any(&["pub", "export"]));
        let keyword = self.bump();
        self.note(habit::DEF, keyword);
        let after = self.word_at(step_over(self.words, self.at + 1));
        if self.ahead(1).text != "(" || self.ahead(1).spaced && !after.is_any(&[":", "{"]) {
            return Ok(vec![Stmt::Bind(self.binding(Effect::Declares)?)]);
        }
        let name = self.bump().text.to_owned();
        let (mut params, mut types): (Vec<Code>, Vec<Option<Code>>) =
            self.listed_parameters()?.into_iter().unzip();
        let has_result = self.word().text == "->"
            || self.word().text == ":" && keyword.text != "def"
            || self.word().text == ":"
                && self.is_type_at(self.at + 1)
                && self.first_ahead(&["=", ":"]) == "="
                && !self.ahead(1).starts_line;
        types.push(has_result.then(|| self.annotation()).transpose()?);
        if params.is_empty() && name != "main" {
            params.push(Code::unit());
            types.insert(0, Some(Code::unit()));
        }
        let names = vec![name.clone()];
        self.define(&names, &params);
        let value = self.named_body(&name, |reader| match reader.word().text {
            "=" if reader.ahead(1).text != "{" => reader.right_side(&name),
            _ => {
                reader.eat("=");
                reader.statement_body(keyword, &params)
            }
        })?;
        let types: Option<Vec<String>> = types
            .into_iter()
            .map(|ty| {
                ty.filter(super::types::is_complete)
                    .map(|ty| ty.at(ATOM - 1))
            })
            .collect();
        let signature = types.map(|types| Stmt::Line(format!("{name} : {}", types.join(" -> "))));
        let head = format!("{name} {} =", atoms(&params)).replace("  ", " ");
        Ok(signature
            .into_iter()
            .chain([Stmt::Bind(Binding {
                head,
                names,
                value,
                effect: Effect::Declares,
            })])
            .collect())
    }
}

/// OCaml's `let a = b and b = a` as one binding of a tuple, if a value would otherwise see a new name.
fn simultaneous(stmts: &[Stmt]) -> Option<Binding> {
    let (mut names, mut values, mut bound, mut sees_new) =
        (Vec::new(), Vec::new(), FxHashSet::default(), false);
    for stmt in stmts {
        let Stmt::Bind(binding) = stmt else {
            return None;
        };
        let name = binding
            .names
            .first()
            .filter(|name| binding.head == format!("{name} ="))?;
        sees_new |= words(&binding.value.text).any(|word| bound.contains(word));
        bound.insert(name.as_str());
        names.push(name.clone());
        values.push(binding.value.clone());
    }
    sees_new.then(|| Binding {
        head: format!(
            "{} =",
            Code::tuple(names.iter().map(Code::name).collect()).text
        ),
        names,
        value: Code::tuple(values),
        effect: Effect::Declares,
    })
}
