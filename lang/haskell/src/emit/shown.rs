//! What `print` is given: the value itself wherever Synoema shows it as the same value, with each
//! list of Chars as a String. Anything else is printed as the text of Haskell's `show`.

use super::Emitter;
use crate::infer::globals::Origin;
use crate::infer::types::{Type, looked_up};
use crate::refusal::Refused;
use crate::term::Term;

/// Data types may nest without end, as in `data T a = T (T [a])`.
const MAX_NESTED_TYPES: usize = 20;

impl Emitter<'_, '_> {
    pub(super) fn shown(&mut self, value: Term, ty: Type) -> Refused<Term> {
        if let Some(same) = self.as_same_value(value.clone(), ty)? {
            return Ok(same);
        }
        let text_type = self.inference.types.text();
        let text = self.call_library("show", (value, ty), text_type)?;
        Ok(Term::call("from_chars", vec![text]))
    }

    fn as_same_value(&mut self, mut value: Term, ty: Type) -> Refused<Option<Term>> {
        if self.shows_alike(ty, &mut Vec::new())? {
            return Ok(Some(value));
        }
        if self.is_stream(ty) {
            value = Term::call("stream_to_list", vec![value]);
        }
        let (name, args) = self.inference.types.parts(ty);
        let mapping = match (&*name, args.as_slice()) {
            ("Float", _) => return Ok(Some(Term::call("single_digits", vec![value]))),
            ("[]", &[element]) if self.held_as(element) == "Char" => {
                return Ok(Some(Term::call("from_chars", vec![value])));
            }
            ("[]", &[element]) if self.shows_alike(element, &mut Vec::new())? => {
                return Ok(Some(value));
            }
            ("[]", _) => "map",
            ("Maybe", _) => "maybe_map",
            (tuple, _) if tuple.starts_with('(') => "",
            _ => return Ok(None),
        };
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        for arg in args {
            let name = self.names.unique("it");
            let Some(part) = self.as_same_value(Term::name(&name), arg)? else {
                return Ok(None);
            };
            names.push(name);
            parts.push(part);
        }
        if mapping.is_empty() {
            let pattern = format!("({})", names.join(", "));
            return Ok(Some(
                Term::lambda(vec![pattern], Term::tuple(parts)).apply(vec![value]),
            ));
        }
        let each = super::call::without_params(names, Term::tuple(parts));
        Ok(Some(Term::call(mapping, vec![each, value])))
    }

    /// `open` holds the data types whose fields are being looked at.
    fn shows_alike(&mut self, ty: Type, open: &mut Vec<String>) -> Refused<bool> {
        let (name, mut inner) = self.inference.types.parts(ty);
        let key = self.type_words(ty);
        match &*name {
            "Int" | "Integer" | "Double" | "Bool" | "Char" | "_" => return Ok(true),
            "[]" if self.is_string(ty) => return Ok(true),
            "[]" if self.is_stream(ty) || inner.iter().any(|&it| self.held_as(it) == "Char") => {
                return Ok(false);
            }
            _ if name.starts_with(['[', '(']) => {}
            _ if open.contains(&key) => return Ok(true),
            _ if open.len() > MAX_NESTED_TYPES => return Ok(false),
            _ => match self.derived_fields(&name, ty)? {
                Some(fields) => {
                    open.push(key);
                    inner = fields;
                }
                None => return Ok(false),
            },
        }
        for part in inner {
            if !self.shows_alike(part, open)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The types of all the fields of a data type that is shown by position.
    fn derived_fields(&mut self, name: &str, ty: Type) -> Refused<Option<Vec<Type>>> {
        let globals = self.inference.globals;
        let Some((data, origin)) = globals.data(name) else {
            return Ok(None);
        };
        let has_own_show = globals.program.instances.iter().any(|instance| {
            instance.class == "Show"
                && !instance.is_derived
                && globals.instance_type(instance, Origin::Program) == name
        });
        let has_labels = data
            .variants
            .iter()
            .any(|variant| !variant.labels.is_empty());
        if has_own_show || name == "Ratio" || has_labels || data.variants.is_empty() {
            return Ok(None);
        }
        let mut fields = Vec::new();
        for variant in &data.variants {
            let scheme = self.inference.constructor(data, variant, origin)?;
            let (types, mut found) = (&mut self.inference.types, Vec::new());
            let (own, result) = types.split_function(scheme.ty, variant.fields.len());
            types.match_up(result, ty, &mut found);
            fields.extend(
                own.into_iter()
                    .map(|it| types.replaced(it, &mut |_, variable| looked_up(&found, variable))),
            );
        }
        Ok(Some(fields))
    }
}
