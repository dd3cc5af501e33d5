//! What a name means when no binding has it: a method, a constructor or a type, of the program or
//! of the library.

use crate::ast::{
    Alias, Binding, Data, Import, Instance, Method, Module, Variant, split_qualifier,
};

/// Starts the names of the program's own types, to keep them apart from the library's.
pub(crate) const OWN: &str = "Main.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Library,
    Program,
}

#[derive(Clone, Copy)]
pub(crate) enum Global<'a> {
    Method(&'a Method, Origin),
    Constructor(&'a Data, &'a Variant, Origin),
}

pub(crate) enum TypeName<'a> {
    Data(String),
    Alias(&'a Alias, Origin),
}

/// The equations that serve a method at one type.
#[derive(Clone, Copy)]
pub(crate) struct Implementation<'a> {
    pub method: (&'a Method, Origin),
    pub instance: Option<&'a Instance>,
    pub binding: &'a Binding,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(crate) struct Globals<'a> {
    pub library: &'a Module,
    pub program: &'a Module,
}

/// How the library's names for a module's functions start, if it has them.
fn prefix_of(module: &str) -> Option<&'static str> {
    match module.trim_end_matches(".Strict").trim_end_matches(".Lazy") {
        "Data.Map" | "Data.IntMap" | "Map" => Some("Map."),
        "Data.Set" | "Data.IntSet" | "Set" => Some("Set."),
        "Data.Text" => Some("Text."),
        "Prelude"
        | "Numeric"
        | "Control.Applicative"
        | "Control.Arrow"
        | "Control.Exception"
        | "Control.Monad"
        | "Data.Array"
        | "Data.Bifunctor"
        | "Data.Bits"
        | "Data.Bool"
        | "Data.Char"
        | "Data.Either"
        | "Data.Fixed"
        | "Data.Foldable"
        | "Data.Function"
        | "Data.Functor"
        | "Data.Int"
        | "Data.Ix"
        | "Data.List"
        | "Data.List.Split"
        | "Data.Maybe"
        | "Data.Monoid"
        | "Data.Ord"
        | "Data.Ratio"
        | "Data.Array.Unboxed"
        | "Data.Array.IArray"
        | "Data.String"
        | "Data.Traversable"
        | "Data.Tuple"
        | "GHC.Float"
        | "System.IO"
        | "Text.Printf"
        | "Text.Read" => Some(""),
        _ => None,
    }
}

fn lists(import: &Import, name: &str) -> bool {
    let mut names = import.names.iter().flatten();
    !import.is_hiding && names.any(|own| own == name)
}

impl<'a> Globals<'a> {
    fn module(&self, origin: Origin) -> &'a Module {
        match origin {
            Origin::Library => self.library,
            Origin::Program => self.program,
        }
    }

    pub fn defined_in(&self, origin: Origin, name: &str) -> Option<Global<'a>> {
        let module = self.module(origin);
        if !crate::ast::is_constructor(name) || name == ":" {
            let method = module.methods.iter().find(|method| method.name == name)?;
            return Some(Global::Method(method, origin));
        }
        module.datas.iter().find_map(|data| {
            let variant = data.variants.iter().find(|variant| variant.name == name)?;
            Some(Global::Constructor(data, variant, origin))
        })
    }

    pub fn value(&self, name: &str, origin: Origin) -> Option<Global<'a>> {
        let (qualifier, plain) = split_qualifier(name);
        let from = |module: &str| {
            let prefix = prefix_of(module)?;
            self.defined_in(Origin::Library, &format!("{prefix}{plain}"))
        };
        if origin == Origin::Library {
            return self.defined_in(origin, name.trim_start_matches("Prelude."));
        }
        let imports = self.program.imports.iter();
        if let Some(qualifier) = qualifier {
            let mut named = imports
                .filter(|it| it.alias.as_deref() == Some(qualifier))
                .peekable();
            if named.peek().is_none() {
                return from(qualifier);
            }
            return named.find_map(|import| from(&import.module));
        }
        if let Some(own) = self.defined_in(origin, name) {
            return Some(own);
        }
        // Without its import, this is our remainder.
        if name == "%" && imports.clone().all(|import| import.module != "Data.Ratio") {
            return None;
        }
        let open = imports.filter(|import| !import.is_qualified);
        if let Some(import) = open.clone().find(|import| lists(import, name)) {
            return from(&import.module);
        }
        let mut whole = open.filter(|import| import.is_hiding || import.names.is_none());
        from("Prelude").or_else(|| whole.find_map(|import| from(&import.module)))
    }

    /// Whether a name without a meaning here could have one in Haskell, rather than be a slip.
    pub fn may_be_imported(&self, name: &str) -> bool {
        let (qualifier, plain) = split_qualifier(name);
        self.program.imports.iter().any(|import| match qualifier {
            Some(qualifier) => import.alias.as_deref().unwrap_or(&import.module) == qualifier,
            None if ["|>", "!=", "%"].contains(&plain) => false,
            None => lists(import, plain) || !import.is_qualified && import.names.is_none(),
        })
    }

    pub fn type_name(&self, name: &str, origin: Origin) -> Option<TypeName<'a>> {
        let plain = split_qualifier(name).1;
        let found_in = |origin: Origin, prefix: &str| {
            let module = self.module(origin);
            if module.datas.iter().any(|data| data.name == plain) {
                return Some(TypeName::Data(format!("{prefix}{plain}")));
            }
            let alias = module.aliases.iter().find(|alias| alias.name == plain)?;
            Some(TypeName::Alias(alias, origin))
        };
        if origin == Origin::Program
            && plain == name
            && let Some(own) = found_in(origin, OWN)
        {
            return Some(own);
        }
        found_in(Origin::Library, "")
    }

    /// The declaration of a type that inference has named.
    pub fn data(&self, name: &str) -> Option<(&'a Data, Origin)> {
        let (origin, plain) = match name.strip_prefix(OWN) {
            Some(plain) => (Origin::Program, plain),
            None => (Origin::Library, name),
        };
        let data = self
            .module(origin)
            .datas
            .iter()
            .find(|data| data.name == plain)?;
        Some((data, origin))
    }

    /// The name that inference gives to the type of an instance.
    pub fn instance_type(&self, instance: &Instance, origin: Origin) -> String {
        let (mut ty, mut origin) = (&instance.head.ty, origin);
        // An alias may name another, but not without end.
        for _ in 0..10 {
            let written = ty.head_name().unwrap_or("_");
            match self.type_name(written, origin) {
                Some(TypeName::Data(name)) => return name,
                Some(TypeName::Alias(alias, own)) => (ty, origin) = (&alias.ty, own),
                None => return written.to_owned(),
            }
        }
        String::new()
    }

    /// The method's equations in the instance for a type, if there are any.
    pub fn instance(&self, method: (&'a Method, Origin), ty: &str) -> Option<Implementation<'a>> {
        let class = &method.0.signature.context.first()?.0;
        [Origin::Program, Origin::Library]
            .into_iter()
            .find_map(|origin| {
                let mut instances = self.module(origin).instances.iter();
                let instance = instances
                    .find(|it| it.class == *class && self.instance_type(it, origin) == ty)?;
                let is_own = |binding: &&Binding| binding.name() == Some(&method.0.name);
                Some(Implementation {
                    method,
                    instance: Some(instance),
                    binding: instance.bindings.iter().find(is_own)?,
                    origin,
                })
            })
    }
}
