//! The library, which is checked once in a process and shared by every program.

use sno_syntax::ast::{self, Decl};

use crate::checker::Checker;
use crate::extent::Extent;
use crate::graph::{Needs, Node};
use crate::print::Printer;
use crate::scope::{Names, ScopeId, TypeName};
use crate::typed::{DataId, TraitId, TypeId};
use crate::{Program, Sources, TypedName};

pub(crate) struct Library {
    pub program: Program,
    pub known: Known,
    pub all: Names,
    pub public: Names,
    pub typed_names: Vec<TypedName>,
}

impl Library {
    /// How many arguments a public function or constructor takes.
    pub fn arity(&self, name: &str) -> Option<usize> {
        if let Some(&(data, index)) = self.public.constructors.get(name) {
            return Some(
                self.program.data(data).constructors[index as usize]
                    .fields
                    .len(),
            );
        }
        let (ty, _) = self.program.value(*self.public.values.get(name)?)?;
        let result = |ty: &TypeId| match self.program.graph.node(*ty) {
            Node::Function { result, .. } => Some(result),
            _ => None,
        };
        Some(std::iter::successors(result(&ty), result).count())
    }
}

/// The library's types and traits that the checker has rules for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Known {
    pub show: TraitId,
    pub eq: TraitId,
    pub ord: TraitId,
    pub num: TraitId,
    pub seq: TraitId,
    pub pair: DataId,
    pub task: DataId,
    pub chan: DataId,
    pub to_json: Option<TraitId>,
    pub from_json: Option<TraitId>,
}

impl Known {
    pub fn among(names: &Names) -> Known {
        let data = |name: &str| match names.types[name] {
            TypeName::Data(id) => id,
            TypeName::Alias(_) => unreachable!("`{name}` is a data type"),
        };
        Known {
            show: names.traits["Show"],
            eq: names.traits["Eq"],
            ord: names.traits["Ord"],
            num: names.traits["Num"],
            seq: names.traits["Seq"],
            pair: data("Pair"),
            task: data("Task"),
            chan: data("Chan"),
            to_json: names.traits.get("ToJson").copied(),
            from_json: names.traits.get("FromJson").copied(),
        }
    }

    pub fn is_json(&self, of: TraitId) -> bool {
        [self.to_json, self.from_json].contains(&Some(of))
    }

    fn needs(&self) -> impl Iterator<Item = (Needs, TraitId)> {
        [
            (Needs::NUM, self.num),
            (Needs::SEQ, self.seq),
            (Needs::EQ, self.eq),
            (Needs::ORD, self.ord),
        ]
        .into_iter()
    }

    pub fn need_of(&self, of: TraitId) -> Needs {
        self.needs()
            .find(|(_, id)| *id == of)
            .map_or(Needs::NONE, |(need, _)| need)
    }

    pub fn trait_of(&self, need: Needs) -> TraitId {
        self.needs()
            .find(|(one, _)| *one == need)
            .map_or(self.show, |(_, id)| id)
    }
}

pub(crate) fn check_library(extent: Extent) -> Library {
    let files = extent.files();
    let (mut decls, mut errors) = (Vec::new(), Vec::new());
    for parsed in files.iter().map(sno_syntax::parse_file) {
        decls.extend(parsed.module.decls);
        errors.extend(parsed.diagnostics);
    }
    let sources = Sources::new(files, false);
    let mut checker = Checker::for_library(&sources, extent);
    checker.check_library(&decls);

    errors.extend(
        checker
            .diagnostics
            .iter()
            .filter(|found| found.is_error())
            .cloned(),
    );
    let faults = errors.iter().map(|error| {
        let span = error.span.unwrap_or_default();
        let (line, _) = sources.file(span.file).line_col(span.start);
        let source = extent.sources().nth(span.file.0 as usize);
        let name = source.map_or("", |source| source.name);
        format!("{name}.sno:{line}: {}\n", error.message)
    });
    assert!(
        errors.is_empty(),
        "the library does not check:\n{}",
        faults.collect::<String>()
    );

    let (known, all) = (
        checker.known,
        std::mem::take(&mut checker.scopes[ScopeId(0)].own),
    );
    let program = checker.program;
    let (public, typed_names) = documented(&decls, &all, &program);
    Library {
        program,
        known,
        all,
        public,
        typed_names,
    }
}

/// The names that programs can use, which are those with a doc comment.
fn documented(decls: &[Decl], all: &Names, program: &Program) -> (Names, Vec<TypedName>) {
    let (mut public, mut functions) = (Names::default(), Vec::new());
    for decl in decls {
        match decl {
            Decl::Function(function) => functions.push(function),
            Decl::Trait(declared) if declared.doc.is_some() => {
                let name = &declared.name.name;
                public.traits.insert(name.clone(), all.traits[name]);
                functions.extend(&declared.methods);
            }
            Decl::Data(data) if data.doc.is_some() => {
                let name = &data.name.name;
                public.types.insert(name.clone(), all.types[name]);
                for variant in data
                    .variants
                    .iter()
                    .filter(|_| !sno_std::OPAQUE_TYPES.contains(&name.as_str()))
                {
                    let name = &variant.name.name;
                    public
                        .constructors
                        .insert(name.clone(), all.constructors[name]);
                }
            }
            _ => {}
        }
    }
    let mut typed_names = Vec::new();
    for ast::Ident { name, span } in functions
        .into_iter()
        .filter(|function| function.doc.is_some())
        .map(|function| &function.name)
    {
        let value = all.values[name];
        public.values.insert(name.clone(), value);
        let Some((ty, def)) = program.value(value) else {
            continue;
        };
        typed_names.push(TypedName {
            name: name.to_string(),
            ty: Printer::scheme(program, &program.field_orders, ty).0,
            span: *span,
            def,
        });
    }
    (public, typed_names)
}
