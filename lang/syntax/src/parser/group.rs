//! Groups of declarations: a file, a snippet, or the lines under a heading.

use rustc_hash::FxHashMap;

use super::function::named;
use super::layout::Layout;
use super::{Failed, Goal, Parse, Parser};
use crate::ast::*;
use crate::token::{Kind, Token, binding_sign};
use crate::{Code, Diagnostic};

/// The declarations of one scope, with each function's parts gathered under its name.
#[derive(Default)]
struct Group {
    decls: Vec<Decl>,
    functions: FxHashMap<Name, usize>,
}

impl Parser<'_> {
    pub(super) fn top_level(&mut self, goal: Goal) -> Vec<Decl> {
        let mut group = Group::default();
        while self.kind() != Kind::End {
            let column = self.token().indent;
            self.layout = Layout::BRACKETS.items_at(column);
            if goal == Goal::Snippet && !self.at_declaration() && !self.at_snippet_export(&group) {
                self.snippet_main(&mut group, column);
                continue;
            }
            self.layout.semicolon_separates =
                goal == Goal::Snippet && !self.at_word("main") && self.on_last_line();
            self.recovering_decl(&mut group, column);
        }
        let (_, doctests) = self.take_docs();
        group.decls.extend(doctests.into_iter().map(Decl::Doctest));
        group.decls
    }

    fn on_last_line(&self) -> bool {
        // Only the first definition of a line looks ahead. The others follow a separator.
        let next_line = || {
            self.tokens[self.at + 1..]
                .iter()
                .find(|token| token.starts_line)
        };
        !self.token().starts_line || next_line().is_some_and(|token| token.kind == Kind::End)
    }

    /// In a snippet, `export (x)` is a call where it comes last, or where `export` has been defined.
    fn at_snippet_export(&self, group: &Group) -> bool {
        let is_followed = self.after_export().is_some_and(|next| next != Kind::End);
        is_followed && !group.functions.contains_key("export")
    }

    fn at_declaration(&self) -> bool {
        use Kind::{Equals, Impl, Import, Lower, Mod, Test, Trait, Type, Upper, Use};
        match self.kind() {
            Import | Use | Type | Mod | Trait | Impl | Test => true,
            Lower | Upper => {
                let sign = binding_sign(&self.tokens, self.at);
                sign.is_some_and(|sign| self.tokens[sign].kind == Equals)
                    || self.at_local_signature()
            }
            _ => false,
        }
    }

    /// Makes the rest of a snippet the body of `main`.
    fn snippet_main(&mut self, group: &mut Group, column: u32) {
        let (start, first) = (self.at, self.token());
        self.layout = Layout::BRACKETS;
        let body = self.block(column).unwrap_or_else(|Failed| {
            self.skip_item(start, column);
            self.error_expr(first)
        });
        if self.kind() != Kind::End {
            self.leftover();
            self.at = self.tokens.len() - 1;
        }
        let (head, span) = (self.span_of(first).before(), body.span);
        if !group.functions.contains_key("main") {
            let equations = vec![Equation {
                params: Vec::new(),
                body,
                head,
                span,
            }];
            let main = named(
                Ident {
                    name: "main".into(),
                    span: head,
                },
                span,
            );
            self.declare(group, Decl::Function(Function { equations, ..main }));
        } else if !matches!(&body.kind, ExprKind::Var(var) if var.name == "main") {
            let hint = "The final expression becomes `main`. Remove the definition of `main`, or the expression.";
            self.errors.push(Diagnostic::error(
                Code::UnexpectedToken,
                span,
                "An expression follows the definition of `main`",
                hint,
            ));
        }
    }

    fn recovering_decl(&mut self, group: &mut Group, column: u32) {
        let (start, layout) = (self.at, self.layout);
        self.item_start = start;
        let (doc, doctests) = self.take_docs();
        let decl = self.deeper(Self::decl).and_then(|decl| {
            if !(layout.semicolon_separates && self.eat(Kind::SEMICOLON)) {
                self.end_of_item(column)?;
            }
            Ok(decl)
        });
        let mut decl = decl.map(Some).unwrap_or_else(|Failed| {
            self.layout = layout;
            self.skip_item(start, column);
            self.salvage(start)
        });
        let subject = decl.as_mut().and_then(|decl| attach(decl, doc));
        if let Some(decl) = decl {
            self.declare(group, decl);
        }
        let doctests = doctests.into_iter().map(|doctest| Doctest {
            subject: subject.clone(),
            ..doctest
        });
        group.decls.extend(
            doctests
                .chain(self.method_doctests.drain(..))
                .map(Decl::Doctest),
        );
    }

    fn declare(&mut self, group: &mut Group, decl: Decl) {
        sno_budget::checkpoint();
        let Decl::Function(function) = decl else {
            return group.decls.push(decl);
        };
        let index = *group
            .functions
            .entry(function.name.name.clone())
            .or_insert(group.decls.len());
        match group.decls.get_mut(index) {
            Some(Decl::Function(earlier)) => self.join(earlier, function),
            _ => group.decls.push(Decl::Function(function)),
        }
    }

    /// Declares the names of the failed declaration that starts at token `start`.
    fn salvage(&self, start: usize) -> Option<Decl> {
        let tokens = &self.tokens[start..self.at.max(start + 1)];
        let skipped = match self.text_of(tokens[0]) {
            "async" if tokens.len() > 2 => 2,
            "type" | "data" if tokens.get(1)?.kind == Kind::Upper => 1,
            _ => 0,
        };
        let name = tokens[skipped];
        if name.kind == Kind::Lower {
            let defines = tokens.iter().any(|token| {
                token.kind == Kind::Equals || matches!(self.text_of(*token), ":" | "::")
            });
            return defines.then(|| Decl::Function(self.broken_function(name)));
        }
        let starts_variant = |pair: &&[Token]| {
            matches!(pair[0].kind, Kind::Equals | Kind::Bar) && pair[1].kind == Kind::Upper
        };
        let variant = |pair: &[Token]| Variant {
            name: self.ident_of(pair[1]),
            fields: Vec::new(),
            span: self.span_of(pair[1]),
        };
        let params = tokens[skipped + 1..]
            .iter()
            .take_while(|token| token.kind == Kind::Lower);
        (name.kind == Kind::Upper).then(|| {
            Decl::Data(Data {
                doc: None,
                name: self.ident_of(name),
                params: params.map(|&token| self.ident_of(token)).collect(),
                variants: tokens
                    .windows(2)
                    .filter(starts_variant)
                    .map(variant)
                    .collect(),
                derives: Vec::new(),
                broken: true,
                span: self.since(tokens[0]),
            })
        })
    }

    /// The declarations indented under a heading.
    pub(super) fn members(&mut self) -> Parse<Vec<Decl>> {
        let outer = self.layout;
        self.nested(|parser| {
            let mut group = Group::default();
            while parser.token().starts_line && outer.is_inside(parser.token().col) {
                let column = parser.token().col;
                parser.layout = outer.items_at(column);
                parser.recovering_decl(&mut group, column);
            }
            Ok(group.decls)
        })
    }
}

/// Gives a declaration its doc comment, and returns its name.
fn attach(decl: &mut Decl, text: Doc) -> Option<Name> {
    sno_budget::checkpoint();
    let (Decl::Alias(Alias { doc, name, .. })
    | Decl::Data(Data { doc, name, .. })
    | Decl::Function(Function { doc, name, .. })
    | Decl::Mod(Mod { doc, name, .. })
    | Decl::Trait(Trait { doc, name, .. })) = decl
    else {
        return None;
    };
    *doc = text;
    Some(name.name.clone())
}
