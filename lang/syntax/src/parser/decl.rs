//! Declarations other than functions.

use super::{Parse, Parser};
use crate::ast::*;
use crate::errors::excerpt;
use crate::token::Kind;
use crate::{Code, Diagnostic};

impl Parser<'_> {
    pub(super) fn decl(&mut self) -> Parse<Decl> {
        Ok(match self.kind() {
            Kind::Lower if self.after_export().is_some() => Decl::Export(self.export()?),
            Kind::Lower if self.ahead(1).kind == Kind::COLON => {
                Decl::Function(self.signature_item()?)
            }
            Kind::Lower => Decl::Function(self.equation_item()?),
            Kind::Upper | Kind::Type => self.type_decl()?,
            Kind::Import => Decl::Import(self.import()?),
            Kind::Use => Decl::Use(self.use_decl()?),
            Kind::Mod => Decl::Mod(self.module()?),
            Kind::Trait => Decl::Trait(self.trait_decl()?),
            Kind::Impl => Decl::Impl(self.impl_decl()?),
            Kind::Test => Decl::Test(self.test()?),
            kind if kind.closes() || kind == Kind::COLON => return Err(self.leftover()),
            _ => {
                let hint = "The top level holds definitions such as `name x = body`. An expression to run belongs in `main = ...`.";
                return Err(self.expected("a declaration", hint));
            }
        })
    }

    fn import(&mut self) -> Parse<Import> {
        self.bump();
        let path = self.expect(
            Kind::Str,
            "a path in quotes",
            "Write `import \"file.sno\"` or `import \"package\"`. The library needs no import.",
        )?;
        let mut alias = None;
        if self.at_word("as") && !self.token().starts_line {
            self.bump();
            let hint = "A module's name starts in upper case: `import \"file.sno\" as File`.";
            alias = Some(self.expect_ident(Kind::Upper, "a module's name", hint)?);
        }
        Ok(Import {
            path: self.string_text(path),
            alias,
            span: self.span_of(path),
        })
    }

    fn use_decl(&mut self) -> Parse<Use> {
        let first = self.bump();
        let module = self.expect_ident(
            Kind::Upper,
            "a module's name",
            "Write `use Module (name other)`, or `use Module (*)` for all.",
        )?;
        let hint = format!(
            "Write `use {0} (name other)`, or `use {0} (*)` for all.",
            module.name
        );
        if self.peek() != Kind::OpenParen {
            return Err(self.expected("names in parentheses", &hint));
        }
        let names = self.bracketed(|parser, _| {
            if parser.eat(Kind::Op(BinaryOp::Mul)) {
                return Ok(None);
            }
            parser.listed_names(&hint).map(Some)
        })?;
        Ok(Use {
            module,
            names,
            span: self.since(first),
        })
    }

    /// The kind of token that follows an `export` line which starts here. Anything more on the line,
    /// or under it, makes it an equation of a function that is so called.
    pub(super) fn after_export(&self) -> Option<Kind> {
        if !self.at_word("export") || self.ahead(1).kind != Kind::OpenParen {
            return None;
        }
        let after = self.token_at(self.step_over(self.at + 1));
        let is_next_item = after.starts_line && after.col <= self.token().col;
        (is_next_item || after.kind == Kind::End).then_some(after.kind)
    }

    fn export(&mut self) -> Parse<Export> {
        let first = self.bump();
        let hint = "Write `export (name Type)`, with spaces between the names.";
        Ok(Export {
            names: self.bracketed(|parser, _| parser.listed_names(hint))?,
            span: self.since(first),
        })
    }

    /// Names in either case, up to the closing bracket.
    fn listed_names(&mut self, hint: &str) -> Parse<Vec<Ident>> {
        let mut names = Vec::new();
        while !self.at_closer() {
            let kind = if self.kind() == Kind::Upper {
                Kind::Upper
            } else {
                Kind::Lower
            };
            names.push(self.expect_ident(kind, "a name", hint)?);
        }
        Ok(names)
    }

    fn type_decl(&mut self) -> Parse<Decl> {
        let first = self.token();
        if first.kind == Kind::Type {
            self.bump();
        }
        let name = self.expect_ident(
            Kind::Upper,
            "a type's name",
            "A type's name starts in upper case: `type Pos = {x : Int}`.",
        )?;
        let mut params = Vec::new();
        while self.peek() == Kind::Lower {
            params.push(self.take_ident());
        }
        if !self.eat(Kind::Equals) {
            return Err(self.expected("`=`", &data_hint(&name)));
        }
        let mut variants = Vec::new();
        if first.kind == Kind::Type && self.kind() != Kind::Bar {
            let ty = self.ty()?;
            let is_data = self.at_continuation(Kind::Bar) || self.at_continuation(Kind::Derive);
            match ty.kind {
                TypeKind::Named {
                    module: None,
                    name,
                    args,
                } if is_data => variants.push(Variant {
                    name,
                    fields: args,
                    span: ty.span,
                }),
                _ => {
                    return Ok(Decl::Alias(Alias {
                        doc: None,
                        name,
                        params,
                        ty,
                        span: self.since(first),
                    }));
                }
            }
        } else if self.kind() != Kind::Bar {
            variants.push(self.variant(&name)?);
        }
        while self.at_continuation(Kind::Bar) {
            self.bump();
            variants.push(self.variant(&name)?);
        }
        let derives = self.derives()?;
        Ok(Decl::Data(Data {
            doc: None,
            name,
            params,
            variants,
            derives,
            broken: false,
            span: self.since(first),
        }))
    }

    fn variant(&mut self, type_name: &Ident) -> Parse<Variant> {
        let first = self.token();
        if self.peek() != Kind::Upper {
            return Err(self.expected("a constructor", &data_hint(type_name)));
        }
        let name = self.take_ident();
        Ok(Variant {
            name,
            fields: self.type_atoms()?,
            span: self.since(first),
        })
    }

    fn derives(&mut self) -> Parse<Vec<Ident>> {
        if !self.at_continuation(Kind::Derive) {
            return Ok(Vec::new());
        }
        self.bump();
        let hint = "Write `derive (Show, Eq, Ord)`.";
        if self.peek() != Kind::OpenParen {
            return Ok(vec![self.expect_ident(
                Kind::Upper,
                "traits in parentheses",
                hint,
            )?]);
        }
        self.bracketed(|parser, _| {
            let mut traits = Vec::new();
            while !parser.at_closer() {
                traits.push(parser.expect_ident(Kind::Upper, "a trait", hint)?);
                parser.eat(Kind::Comma);
            }
            Ok(traits)
        })
    }

    /// Reads the first line of a group, which the group's own lines do not continue.
    fn heading<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        let outer = self.layout;
        self.layout.margin = Some(u32::MAX - 1);
        let heading = rule(self)?;
        if !self.token().starts_line {
            return Err(self.leftover());
        }
        self.layout = outer;
        Ok(heading)
    }

    /// The functions indented under a heading. Their doctests move to the enclosing scope.
    fn methods(&mut self, owner: &Ident) -> Parse<Vec<Function>> {
        let (start, mut methods) = (self.token(), Vec::new());
        for decl in self.members()? {
            match decl {
                Decl::Function(method) => methods.push(method),
                Decl::Doctest(doctest) => self.method_doctests.push(doctest),
                _ => {
                    let hint = format!(
                        "Move the other declarations out from under `{}`, to the top level.",
                        excerpt(&owner.name)
                    );
                    self.errors.merge(Diagnostic::error(
                        Code::UnexpectedToken,
                        self.since(start),
                        "A trait or an `impl` holds only functions",
                        hint,
                    ));
                }
            }
        }
        Ok(methods)
    }

    fn module(&mut self) -> Parse<Mod> {
        let first = self.bump();
        let hint = "Write `mod Name`, and indent its declarations under it. The remainder operator is `%`.";
        let name =
            self.heading(|parser| parser.expect_ident(Kind::Upper, "a module's name", hint))?;
        Ok(Mod {
            doc: None,
            name,
            decls: self.members()?,
            span: self.since(first),
        })
    }

    fn trait_decl(&mut self) -> Parse<Trait> {
        let first = self.bump();
        let hint = "Write `trait Name a`, and indent its signatures under it.";
        let (name, param, constraints) = self.heading(|parser| {
            let name = parser.expect_ident(Kind::Upper, "a trait's name", hint)?;
            Ok((
                name,
                parser.expect_ident(Kind::Lower, "a type variable", hint)?,
                parser.constraints()?,
            ))
        })?;
        let methods = self.methods(&name)?;
        Ok(Trait {
            doc: None,
            name,
            param,
            constraints,
            methods,
            span: self.since(first),
        })
    }

    fn impl_decl(&mut self) -> Parse<Impl> {
        let first = self.bump();
        let hint = "Write `impl Trait Type`, and indent its equations under it.";
        let (trait_name, ty, constraints) = self.heading(|parser| {
            Ok((
                parser.expect_ident(Kind::Upper, "a trait's name", hint)?,
                parser.applied_type()?,
                parser.constraints()?,
            ))
        })?;
        let methods = self.methods(&trait_name)?;
        Ok(Impl {
            trait_name,
            ty,
            constraints,
            methods,
            span: self.since(first),
        })
    }

    fn test(&mut self) -> Parse<Test> {
        let first = self.bump();
        let name = self.expect(
            Kind::Str,
            "the test's name in quotes",
            "`test` is reserved for tests, which read `test \"name\" = a == b`.",
        )?;
        let hint = format!(
            "A test reads `test {} = a == b`.",
            excerpt(self.text_of(name))
        );
        self.expect(Kind::Equals, "`=`", &hint)?;
        let (prop, body) = if self.eat(Kind::Prop) {
            self.in_prop = true;
            let parsed = self.prop();
            self.in_prop = false;
            parsed.map(|(prop, body)| (Some(prop), body))?
        } else {
            (None, self.body()?)
        };
        Ok(Test {
            name: self.string_text(name),
            prop,
            body,
            span: self.since(first),
        })
    }

    fn prop(&mut self) -> Parse<(Prop, Expr)> {
        let mut vars = Vec::new();
        while self.peek() == Kind::Lower {
            self.descend()?;
            vars.push(self.take_ident());
        }
        self.expect(
            Kind::Arrow,
            "a name or `->`",
            "A property reads `prop a b -> a + b == b + a when a > 0`.",
        )?;
        let body = self.body()?;
        let when = self
            .eat(Kind::When)
            .then(|| self.right_operand(0))
            .transpose()?;
        Ok((Prop { vars, when }, body))
    }
}

fn data_hint(name: &Ident) -> String {
    format!(
        "An upper-case name declares a data type, as in `{0} = One | Two Int`. An alias reads `type {0} = ...`, and values start in lower case.",
        name.name
    )
}
