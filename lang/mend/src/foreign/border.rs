//! Learns from the checker how the Synoema in a file uses its Python or JavaScript, and is used by it.
//!
//! Each foreign definition gets a stand-in that fits any type. If ours has errors beside those, they
//! are mended first, and the foreign parts wait unchanged. Then each use gets a stand-in of its own,
//! a value whose one type is what that use needs.

use std::ops::Range;
use std::rc::Rc;

use sno_syntax::token::Kind;
use sno_syntax::{Code, Diagnostic, Fix};
use sno_translate::outside::{Defined, Names, Setting, Shape, Typed};
use sno_types::{Checked, library_arity};

use super::split::holder;
use super::{Errors, Subject};
use crate::recheck::{Edits, Recheck};

/// Each use costs a search, and a stand-in.
const MAX_USES: usize = 2_000;

/// What the translator needs to know, and where each of its uses stands.
#[derive(Default)]
pub(super) struct Border {
    pub setting: Setting,
    /// A signature counts as a use, and has no place.
    pub places: Vec<Option<Range<usize>>>,
}

impl Subject<'_> {
    pub(super) fn border(&self, recheck: &mut Recheck) -> Result<Border, Errors> {
        let names = sno_translate::outside::names(self.language(), self.statements.to_vec());
        let names = names.map_err(|refusal| self.refused(refusal))?;
        let mut border = Border::default();
        let setting = &mut border.setting;
        setting.is_snippet = self.is_snippet;
        let mut uses = Vec::new();
        if !self.split.ours.is_empty() {
            for range in &self.split.ours {
                setting.text += &format!("\n{}\n", self.text[range.clone()].replace('\r', ""));
            }
            setting.text.push('\n');
            let edits = self.stand_ins(&names.defined, self.respellings(&names.defined), "");
            let checked = self.check_ours(&edits, recheck)?;
            uses = self.uses(&names.defined, &checked, &edits)?;
            let ours = checked.names.iter().map(|typed| &typed.name);
            let is_foreign = |name: &&String| names.defined.iter().any(|it| it.valid == **name);
            setting.defined = ours.filter(|name| !is_foreign(name)).cloned().collect();
            if !self.split.has_our_main {
                setting.defined.remove("main");
            }
        }
        let mut known = self.candidates(&names, setting);
        if uses.is_empty() && known.is_empty() {
            return Ok(border);
        }
        let mut edits = self.probes(&names.defined, &uses, &known);
        let mut checked = recheck.check_apart(&edits.apply(self.text));
        if !checked.unbound.is_empty() {
            known.retain(|name| !checked.unbound.iter().any(|it| it == &**name));
            edits = self.probes(&names.defined, &uses, &known);
            checked = recheck.check_apart(&edits.apply(self.text));
        }
        let Some(program) = checked.program() else {
            return Err(self.at_several_types(&checked, &edits));
        };
        let typed = |name: &Rc<str>, probe: String| {
            let (_, def) = checked.definitions().find(|it| it.0 == probe)?;
            let shape = Shape::of(program, program.def(def).ty);
            let name = name.clone();
            Some(Typed { name, shape })
        };
        for (number, (defined, place)) in uses.into_iter().enumerate() {
            let probe = match place {
                Some(_) => use_probe(number),
                None => defined.valid.clone(),
            };
            if let Some(typed) = typed(&defined.name, probe) {
                border.setting.uses.push(typed);
                border.places.push(place);
            }
        }
        for (number, name) in known.iter().enumerate() {
            let probed = typed(name, known_probe(number)).map(|typed| match typed.shape {
                Shape::Function(params, result) => Typed {
                    shape: without_unit(params, *result),
                    ..typed
                },
                _ => typed,
            });
            border.setting.known.extend(probed);
        }
        Ok(border)
    }

    /// The text with a stand-in for each foreign definition, these further edits, and `probes` first.
    fn stand_ins(&self, defined: &[Defined], mut fixes: Vec<Fix>, probes: &str) -> Edits {
        let mut start = 0;
        let end = self.text.len()..self.text.len();
        for (position, ours) in self.split.ours.iter().chain([&end]).enumerate() {
            let gap = start..ours.start;
            let mut text = String::from(if position == 0 { probes } else { "" });
            for it in defined.iter().filter(|it| it.valid != "main_") {
                sno_budget::checkpoint();
                if gap.contains(&(it.span.start as usize)) {
                    text += &format!("\n{}{} = error \"\"\n", it.valid, " _".repeat(it.arity));
                }
            }
            if *ours == end && !self.split.has_our_main {
                text += "\nmain = ()\n";
            }
            if !text.is_empty() || !self.text[gap.clone()].trim().is_empty() {
                fixes.push(Fix::new(self.span(gap), text + "\n"));
            }
            start = ours.end;
        }
        Edits::in_order(fixes)
    }

    /// Edits for the names that ours mentions and cannot spell, such as `LIMIT`.
    fn respellings(&self, defined: &[Defined]) -> Vec<Fix> {
        let mut fixes = Vec::new();
        for token in sno_syntax::lex(self.text).tokens {
            let place = token.start as usize..token.end as usize;
            if token.kind == Kind::Upper && holder(&self.split.ours, place.start).is_some() {
                sno_budget::checkpoint();
                let found = defined
                    .iter()
                    .find(|it| *it.name == self.text[place.clone()]);
                fixes.extend(found.map(|it| Fix::new(self.span(place), &it.valid)));
            }
        }
        fixes
    }

    fn check_ours(&self, edits: &Edits, recheck: &mut Recheck) -> Result<Checked, Errors> {
        let mut checked = recheck.check_apart(&edits.apply(self.text));
        if !checked.is_valid() || crate::rewrite::hides_main(&checked) {
            crate::rewrite::mend_ours(&mut checked, recheck);
        }
        if checked.is_valid() {
            return Ok(checked);
        }
        let moved = |error: &Diagnostic| self.moved(error, &|span| Some(edits.origin(span)));
        let mut errors: Errors = checked.errors().filter_map(moved).collect();
        let is_waiting = self.split.doubt.is_none();
        match errors.first_mut() {
            Some(first) if is_waiting => first.notes.push(format!(
                "The {} gets its fixes once this is mended.",
                self.language_name()
            )),
            Some(_) => {}
            None => errors = self.unchecked(checked.errors().next(), None),
        }
        Err(errors)
    }

    /// Where ours mentions each foreign definition.
    fn uses<'d>(
        &self,
        defined: &'d [Defined],
        checked: &Checked,
        edits: &Edits,
    ) -> Result<Vec<Use<'d>>, Errors> {
        let entry = checked.sources.entry();
        let tokens = sno_syntax::lex(entry.text()).tokens;
        let mut uses = Vec::new();
        for (token, next) in tokens.iter().zip(&tokens[1..]) {
            sno_budget::checkpoint();
            let span = self.span(token.start as usize..token.end as usize);
            let word = &entry.text()[span.range()];
            let place = edits.origin(span).range();
            let found = defined.iter().find(|it| it.valid == word);
            let (Some(found), Some(_)) = (found, holder(&self.split.ours, place.start)) else {
                continue;
            };
            if token.col == 0 && next.kind == Kind::COLON {
                uses.push((found, None));
                continue;
            }
            if token.col == 0 && !self.is_snippet {
                return Err(self.defined_twice(found));
            }
            let definition = checked.definition_at(token.start);
            if checked.names.iter().any(|it| Some(it.span) == definition) {
                uses.push((found, Some(place)));
            }
            if uses.len() > MAX_USES {
                let message = format!(
                    "Synoema uses the {} here in too many places",
                    self.language_name()
                );
                let hint = "Move the definitions into a file of their own, and mend that.";
                return Err(self.obstacle(Code::TooComplex, found.span.range(), message, hint));
            }
        }
        Ok(uses)
    }

    fn defined_twice(&self, defined: &Defined) -> Errors {
        self.obstacle(
            Code::UnexpectedToken,
            defined.span.range(),
            format!("`{}` is also defined in Synoema", defined.name),
            "Keep one of the definitions, or rename one.",
        )
    }

    /// The free names that may be Synoema's. The file's own hide those of the language.
    fn candidates(&self, names: &Names, setting: &Setting) -> Vec<Rc<str>> {
        let may_be_ours = |name: &str| {
            let tokens = sno_syntax::lex(name).tokens;
            let is_name = tokens.len() == 2 && matches!(tokens[0].kind, Kind::Lower | Kind::Upper);
            is_name && (!setting.text.is_empty() || library_arity(name).is_some())
        };
        let free = names.free.iter().filter(|(name, is_provided)| {
            &**name != "main"
                && (setting.defined.contains(&**name) || !is_provided && may_be_ours(name))
        });
        free.map(|(name, _)| name.clone()).collect()
    }

    fn probes(&self, defined: &[Defined], uses: &[Use], known: &[Rc<str>]) -> Edits {
        let (mut probes, mut fixes) = (String::new(), Vec::new());
        for (number, (_, place)) in uses.iter().enumerate() {
            probes += &format!("{} = error \"\"\n", use_probe(number));
            fixes.extend(
                place
                    .clone()
                    .map(|it| Fix::new(self.span(it), use_probe(number))),
            );
        }
        // With a parameter, it keeps the name's type as general as it is.
        for (number, name) in known.iter().enumerate() {
            probes += &format!("{} () = {name}\n", known_probe(number));
        }
        self.stand_ins(defined, fixes, &probes)
    }

    /// Ours checks with general stand-ins and not with the probes, so one use has two types.
    fn at_several_types(&self, checked: &Checked, edits: &Edits) -> Errors {
        let span = checked.errors().find_map(|error| error.span);
        let place = span
            .filter(|span| span.file == self.file)
            .map(|span| edits.origin(span).range());
        self.obstacle(
            Code::TypeMismatch,
            self.first_line(place.unwrap_or(self.split.sign.place.clone())),
            format!(
                "This passes values of another type to the {}, whose meaning depends on them",
                self.language_name()
            ),
            "Write the function that it reaches in Synoema, as `name a b = body`.",
        )
    }
}

type Use<'d> = (&'d Defined, Option<Range<usize>>);

fn use_probe(number: usize) -> String {
    format!("_use_{number}_")
}

fn known_probe(number: usize) -> String {
    format!("_known_{number}_")
}

/// The type of a probe, without its own parameter.
fn without_unit(mut params: Vec<Shape>, result: Shape) -> Shape {
    params.remove(0);
    match params.is_empty() {
        true => result,
        false => Shape::Function(params, result.into()),
    }
}
