//! Types as Synoema writes them.

use super::Emitter;
use crate::infer::globals::OWN;
use crate::infer::types::Type;

/// The name that the program knows a type by.
pub(super) fn plain(name: &str) -> &str {
    name.trim_start_matches(OWN)
}

/// A type's name as a part of a function's.
pub(super) fn word(name: &str) -> &str {
    match name {
        "[]" => "List",
        "->" => "Function",
        "()" => "Unit",
        "(,)" => "Pair",
        "(,,)" => "Triple",
        "_" => "Any",
        _ if name.starts_with('(') => "Tuple",
        _ => plain(name),
    }
}

impl Emitter<'_, '_> {
    /// Words that tell a type from any other that is held or dispatched in another way.
    pub(super) fn type_words(&self, ty: Type) -> String {
        let (name, args) = self.inference.types.parts(ty);
        if self.is_string(ty) {
            return "String".to_owned();
        }
        let mut words = vec![
            if self.is_stream(ty) {
                "Stream"
            } else {
                word(&name)
            }
            .to_owned(),
        ];
        words.extend(args.iter().map(|&arg| self.type_words(arg)));
        words.join("_")
    }

    /// `variables` are those that have been given letters so far.
    pub(super) fn type_text(&self, ty: Type, variables: &mut Vec<Type>) -> String {
        let (types, name) = (&self.inference.types, self.held_as(ty));
        let args = types.parts(ty).1;
        let name = match (name.as_str(), args.as_slice()) {
            ("_", _) => {
                let root = types.root(ty);
                if !variables.contains(&root) {
                    variables.push(root);
                }
                let position = variables
                    .iter()
                    .position(|&it| it == root)
                    .unwrap_or_default();
                return match (b'a'..=b'z').nth(position) {
                    Some(letter) => char::from(letter).to_string(),
                    None => format!("t{position}"),
                };
            }
            ("IO", &[result]) => return self.type_text(result, variables),
            ("->", &[param, result]) => {
                let mut param_text = self.type_text(param, variables);
                if &*types.head(param) == "->" {
                    param_text = format!("({param_text})");
                }
                return format!("{param_text} -> {}", self.type_text(result, variables));
            }
            ("[]", _) if self.is_string(ty) => return "String".to_owned(),
            ("[]", _) if self.is_stream(ty) => "Stream",
            ("[]", &[element]) => return format!("[{}]", self.type_text(element, variables)),
            (tuple, _) if tuple.starts_with('(') => {
                let parts: Vec<String> = args
                    .iter()
                    .map(|&it| self.type_text(it, variables))
                    .collect();
                return format!("({})", parts.join(", "));
            }
            ("Integer", _) => "BigInt",
            ("Double", _) => "Float",
            ("Array", _) => "Table",
            (name, _) => plain(name),
        };
        let mut words = vec![name.to_owned()];
        words.extend(args.iter().map(|&arg| self.type_atom(arg, variables)));
        words.join(" ")
    }

    pub(super) fn type_atom(&self, ty: Type, variables: &mut Vec<Type>) -> String {
        let (name, args) = self.inference.types.parts(ty);
        let has_brackets = name.starts_with(['(', '[']) && !self.is_stream(ty);
        let text = self.type_text(ty, variables);
        if args.is_empty() || has_brackets {
            return text;
        }
        format!("({text})")
    }
}
