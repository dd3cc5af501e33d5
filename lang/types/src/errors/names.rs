//! Names that nothing defines.

use sno_syntax::ast::{self, Ident, PatternKind, Stmt};
use sno_syntax::{Code, Diagnostic};

use super::near_names::{fold, may_misspell};
use super::{ConflictKind, Described, Nearest, Shape, foreign_names, nearest, tuple_advice};
use crate::checker::Checker;
use crate::declare::BUILT_IN_TYPES;
use crate::graph::Node;
use crate::scope::{CONSTRUCTORS, MODULES, Namespace, ScopeId, Space, TRAITS, TYPES, VALUES};
use crate::typed::{TraitId, TypeId};

/// Searching for near names takes time, and only the first errors are shown.
pub(super) const MAX_SEARCHES: usize = 60;
const MAX_UNBOUND: usize = 200;

/// The hint for another language's keyword, in text that could not be rewritten.
fn keyword_hint(name: &str) -> Option<String> {
    let advice = match name {
        "if" | "then" | "else" | "elif" => "A conditional reads `? test -> yes : no`.",
        "let" | "in" | "where" => "A binding is `name = value`, on its own line above its use.",
        "return" | "do" => "A block's lines run in order, and the last is its value.",
        "for" | "while" => "Loop with `foldl`, `for_each` or recursion.",
        _ => return None,
    };
    Some(format!("`{name}` is no keyword here. {advice}"))
}

pub(super) fn suggesting(
    code: Code,
    written: &Ident,
    message: String,
    near: Option<Nearest>,
    otherwise: String,
) -> Diagnostic {
    let Some(Nearest { name, is_plain }) = near else {
        return Diagnostic::error(code, written.span, message, otherwise);
    };
    let hint = match is_plain {
        true => format!("Write `{name}` in place of `{}`.", written.name),
        false => format!("Did you mean `{name}`? {otherwise}"),
    };
    let error = Diagnostic::error(code, written.span, message, hint).with_did_you_mean(name);
    if is_plain {
        error.with_fix(written.span, name)
    } else {
        error
    }
}

impl Checker<'_> {
    /// Whether a missing name is worth an error. After a failed import, it is most likely there.
    pub(super) fn is_worth_reporting(&mut self, name: &str) -> bool {
        if self.unbound.len() < MAX_UNBOUND && !self.unbound.iter().any(|known| known == name) {
            self.unbound.push(name.to_owned());
        }
        let is_excused = self
            .scopes
            .enclosing(self.scope)
            .any(|scope| scope.is_incomplete);
        self.errors += usize::from(is_excused);
        !is_excused && !self.drops_error()
    }

    fn nearest_in<'s, T: 'static>(
        &'s self,
        space: Space<T>,
        name: &str,
        more: impl Iterator<Item = &'s str>,
    ) -> Option<Nearest<'s>> {
        if self.errors >= MAX_SEARCHES {
            return None;
        }
        let offered: Vec<&str> = self.offered_names(space);
        let visible = self.scopes.visible(self.scope, space);
        let library = self.scopes.library.map(space);
        let is_likely = |near: &&str| {
            !library.is_some_and(|names| names.contains_key(*near)) || may_misspell(name, near)
        };
        nearest(name, visible.filter(is_likely).chain(offered).chain(more))
    }

    fn report_unbound<T: 'static>(
        &mut self,
        namespace: Namespace,
        space: Space<T>,
        written: &Ident,
        more: &[&str],
        otherwise: String,
    ) {
        let name = written.name.as_str();
        if !self.is_worth_reporting(name) {
            return;
        }
        if let Some(error) = self.hidden_among_imports(&[namespace], written) {
            return self.report(error);
        }
        let (code, kind) = match namespace {
            Namespace::Value => (Code::UnboundVariable, "variable"),
            Namespace::Constructor => (Code::UnboundVariable, "constructor"),
            Namespace::Module => (Code::UnboundVariable, "module"),
            Namespace::Type => (Code::UnboundType, "type"),
            Namespace::Trait => (Code::UnboundType, "trait"),
        };
        let message = format!("Undefined {kind}: {name}");
        let mut module = None;
        if self.errors < MAX_SEARCHES {
            module = self.scopes.module_with(self.scope, space, name);
        }
        let error = match module {
            Some(module) => {
                let hint = format!(
                    "`{name}` is in the module {module}. Add the line `use {module} ({name})`."
                );
                Diagnostic::error(code, written.span, message, hint)
            }
            None => {
                let near = self.nearest_in(space, name, more.iter().copied());
                let advice = foreign_names::advice(name);
                match advice.filter(|_| matches!(namespace, Namespace::Value | Namespace::Module)) {
                    Some(advice) => self.advising(written, message, near, advice),
                    None => suggesting(code, written, message, near, otherwise),
                }
            }
        };
        self.report(error);
    }

    /// A name that means something elsewhere is no slip, though the program may have one like it.
    fn advising(
        &self,
        written: &Ident,
        message: String,
        near: Option<Nearest>,
        advice: &foreign_names::Advice,
    ) -> Diagnostic {
        let hint = format!("There is no `{}`. {}", written.name, advice.text);
        let library = self.scopes.library.map(VALUES);
        let is_own = |near: &Nearest| !library.is_some_and(|it| it.contains_key(near.name));
        let is_respelt = |near: &Nearest| fold(near.name) == fold(&written.name);
        let code = Code::UnboundVariable;
        if let Some(near) = near.filter(|near| is_own(near) || is_respelt(near)) {
            let is_plain = is_respelt(&near);
            return suggesting(
                code,
                written,
                message,
                Some(Nearest { is_plain, ..near }),
                hint,
            );
        }
        Diagnostic {
            did_you_mean: advice.function.map(str::to_owned),
            ..Diagnostic::error(code, written.span, message, hint)
        }
    }

    pub fn report_unbound_value(&mut self, written: &Ident) {
        let name = written.name.as_str();
        if self.errors < MAX_SEARCHES
            && let Some(hint) = self.bound_too_late(name).or_else(|| keyword_hint(name))
        {
            let message = format!("Undefined variable: {name}");
            return self.report(Diagnostic::error(
                Code::UnboundVariable,
                written.span,
                message,
                hint,
            ));
        }
        let searched = if self.errors < MAX_SEARCHES {
            0
        } else {
            self.env.mark()
        };
        let locals: Vec<&str> = self
            .env
            .since(searched)
            .iter()
            .map(|local| local.name)
            .collect();
        let otherwise = match name {
            "result" => "`result` is known only in an `ensures` clause.".to_owned(),
            _ => format!("Define `{name}`, or add it to the parameters."),
        };
        self.report_unbound(Namespace::Value, VALUES, written, &locals, otherwise);
    }

    /// The hint for a name that an enclosing block binds, but not in time.
    fn bound_too_late(&self, name: &str) -> Option<String> {
        let binds = |statement: &Stmt| match statement {
            Stmt::Let { pattern, .. } | Stmt::Bind { pattern, .. } => {
                matches!(&pattern.kind, PatternKind::Var(bound) if bound.name == name)
            }
            Stmt::Function(function) => function.name.name == name,
            Stmt::Expr(_) => false,
        };
        Some(
            match self
                .later_statements
                .iter()
                .rev()
                .find_map(|later| later.iter().position(binds))?
            {
                0 => format!(
                    "Only a binding with parameters can mention itself. Write `{name} x = ...` for a function that recurses."
                ),
                _ => format!(
                    "Bindings run in order. Move `{name}` above its first use, or to the top level, where functions may also call each other."
                ),
            },
        )
    }

    pub fn report_unbound_constructor(&mut self, written: &Ident) {
        let name = &written.name;
        let otherwise = match self.scopes.find(self.scope, TYPES, name) {
            Some(_) => format!(
                "{name} is a type, not a constructor. Use one of its constructors, or for a record write just the braces."
            ),
            None => format!(
                "Declare it as a constructor, as in `Kind = {name} | Other`. Other names start in lower case."
            ),
        };
        self.report_unbound(
            Namespace::Constructor,
            CONSTRUCTORS,
            written,
            &[],
            otherwise,
        );
    }

    pub fn report_unbound_module(&mut self, written: &Ident) {
        let otherwise = format!(
            "Declare `mod {}`, or import the file that does. The library's functions need no module.",
            written.name
        );
        self.report_unbound(Namespace::Module, MODULES, written, &[], otherwise);
    }

    pub fn report_unbound_type(&mut self, written: &Ident) {
        let otherwise = format!(
            "Declare the type {}, or use Int, Float, Bool, Char, String or List.",
            written.name
        );
        self.report_unbound(Namespace::Type, TYPES, written, BUILT_IN_TYPES, otherwise);
    }

    pub fn report_unbound_trait(&mut self, written: &Ident) {
        self.has_unbound_trait = true;
        let otherwise = format!(
            "Declare `trait {} a`, with the signatures of its methods indented below it.",
            written.name
        );
        self.report_unbound(Namespace::Trait, TRAITS, written, &[], otherwise);
    }

    pub fn report_missing_member(&mut self, module: &Ident, scope: ScopeId, written: &Ident) {
        if self.drops_error() {
            return;
        }
        if self.errors < MAX_SEARCHES
            && let Some(error) = self.hidden_member(scope, written)
        {
            return self.report(error);
        }
        let (own, name, module) = (self.scopes[scope].shown(), &written.name, &module.name);
        let members = own
            .values
            .keys()
            .chain(own.constructors.keys())
            .chain(own.types.keys());
        let mut near = None;
        if self.errors < MAX_SEARCHES {
            near = nearest(name, members.map(|member| member.as_str()));
        }
        let (message, otherwise) = (
            format!("Undefined variable: {name}, in the module {module}"),
            format!("Define `{name}` under `mod {module}`."),
        );
        self.report(suggesting(
            Code::UnboundVariable,
            written,
            message,
            near,
            otherwise,
        ));
    }

    /// The same for a type, or for the constructor of a pattern.
    pub fn report_missing_in<T>(
        &mut self,
        (namespace, space): (Namespace, Space<T>),
        module: &Ident,
        scope: ScopeId,
        written: &Ident,
    ) {
        if self.drops_error() {
            return;
        }
        let (own, name, module) = (self.scopes[scope].shown(), &written.name, &module.name);
        let mut near = None;
        if self.errors < MAX_SEARCHES {
            if let Some(error) = self.hidden_member(scope, written) {
                return self.report(error);
            }
            near = nearest(name, space(own).keys().map(|member| member.as_str()));
        }
        let (code, kind) = match namespace {
            Namespace::Type => (Code::UnboundType, "type"),
            _ => (Code::UnboundVariable, "constructor"),
        };
        let otherwise = if own.types.contains_key(name) {
            format!("{module}.{name} is a type. Match one of its constructors.")
        } else if let Some((data, _)) = own.constructors.get(name) {
            let ty = &self.program.data(*data).name;
            format!("{module}.{name} is a constructor. Its type is {ty}.")
        } else {
            format!("Declare the {kind} {name} in {module}, or name one that it has.")
        };
        let message = format!("Undefined {kind}: {name}, in the module {module}");
        self.report(suggesting(code, written, message, near, otherwise));
    }

    pub fn report_stranger_method(&mut self, of: TraitId, written: &Ident) {
        if self.drops_error() {
            return;
        }
        let (declared, name) = (self.program.trait_(of), &written.name);
        let methods: Vec<&str> = declared
            .methods
            .iter()
            .map(|method| &*method.name)
            .take(20)
            .collect();
        let otherwise = format!(
            "An impl of {} defines only: {}. Move a helper to the top level.",
            declared.name,
            methods.join(", ")
        );
        let message = format!("`{name}` is not a method of {}", declared.name);
        self.report(suggesting(
            Code::UnboundVariable,
            written,
            message,
            nearest(name, methods.into_iter()),
            otherwise,
        ));
    }

    pub fn report_missing_field(&mut self, record: &ast::Expr, ty: TypeId, label: &Ident) {
        if self.drops_error() {
            return;
        }
        let ([found], name, written) =
            (self.describe([ty]), &label.name, self.excerpt(record.span));
        let (fields, _) = self.program.graph.row(ty);
        let near = nearest(
            name,
            fields
                .iter()
                .filter(|(label, _)| !label.is_place())
                .map(|(label, _)| self.program.label_name(*label)),
        );
        let otherwise = match self.node(ty) {
            Node::Record(..) if fields.iter().any(|(label, _)| label.is_place()) => format!(
                "`{written}` is a tuple of {}, and only a pair has `fst` and `snd`. {}",
                fields.len(),
                tuple_advice(fields.len())
            ),
            Node::Record(..) => {
                format!("`{written}` has no field `{name}`. Give it one where the record is made.")
            }
            Node::Data(..) => format!(
                "`{written}` is {found}, which has no named fields. Take it apart with a constructor pattern."
            ),
            _ => format!(
                "`{written}` is not a record, and there are no methods. A call is written `{name} {written}`."
            ),
        };
        let near = near.map(|near| (near.name.to_owned(), near.is_plain));
        let wanted = Described::loosely(Shape::Other, format!("a record with the field `{name}`"));
        let error = self.conflict(label.span, [wanted, found], ConflictKind::Expression, "");
        let near = near.as_ref().map(|(name, is_plain)| Nearest {
            name,
            is_plain: *is_plain,
        });
        self.report(suggesting(
            error.code,
            label,
            error.message,
            near,
            otherwise,
        ));
    }
}
