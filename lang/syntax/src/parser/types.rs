//! Types and constraints.

use super::{Parse, Parser};
use crate::ast::{Constraint, Type, TypeKind};
use crate::token::{Kind, Token};

const FORMS: &str = "Types look like `Int`, `List a`, `(a, b)`, `{x : Int}` and `a -> b`.";

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parse<Type> {
        self.deeper(|parser| {
            let first = parser.token();
            let param = parser.applied_type()?;
            let linear = parser.at_linear_arrow();
            if linear {
                parser.bump();
            } else if !parser.at_continuation(Kind::Arrow) {
                return Ok(param);
            }
            parser.bump();
            let kind = TypeKind::Function {
                param: Box::new(param),
                result: Box::new(parser.ty()?),
                linear,
            };
            Ok(Type {
                kind,
                span: parser.since(first),
            })
        })
    }

    fn at_linear_arrow(&self) -> bool {
        let letter = self.ahead(1);
        self.peek() == Kind::MINUS && !letter.spaced && self.text_of(letter) == "o"
    }

    pub(super) fn applied_type(&mut self) -> Parse<Type> {
        let first = self.token();
        if self.peek() != Kind::Upper {
            let ty = self.type_atom()?;
            if first.kind == Kind::Lower && !self.token().starts_line && self.at_type_atom() {
                let hint = format!(
                    "The type variable `{}` takes no argument. Name the type, as in `List a` or `Maybe a`.",
                    self.text_of(first)
                );
                return Err(self.expected("`->` or the end of the type", &hint));
            }
            return Ok(ty);
        }
        let (module, name) = self.take_qualified();
        let args = self.type_atoms()?;
        Ok(Type {
            kind: TypeKind::Named { module, name, args },
            span: self.since(first),
        })
    }

    pub(super) fn type_atoms(&mut self) -> Parse<Vec<Type>> {
        let mut types = Vec::new();
        while self.at_type_atom() {
            types.push(self.type_atom()?);
        }
        Ok(types)
    }

    fn at_type_atom(&self) -> bool {
        use Kind::{Lower, OpenBrace, OpenBracket, OpenParen, Upper};
        let starts_item =
            self.token().starts_line && (self.at_definition() || self.ahead(1).kind == Kind::COLON);
        matches!(
            self.peek(),
            Lower | Upper | OpenParen | OpenBracket | OpenBrace
        ) && self.contract_word().is_none()
            && !starts_item
    }

    pub(super) fn type_atom(&mut self) -> Parse<Type> {
        let first = self.token();
        let kind = match self.peek() {
            Kind::Lower => TypeKind::Var(self.take_ident()),
            Kind::Upper => {
                let (module, name) = self.take_qualified();
                TypeKind::Named {
                    module,
                    name,
                    args: Vec::new(),
                }
            }
            Kind::OpenParen => self.bracketed(Self::parenthesized_type)?,
            Kind::OpenBracket => TypeKind::List(Box::new(self.bracketed(|parser, _| parser.ty())?)),
            Kind::OpenBrace => self.bracketed(Self::record_type)?,
            _ => return Err(self.expected("a type", FORMS)),
        };
        Ok(Type {
            kind,
            span: self.since(first),
        })
    }

    fn parenthesized_type(&mut self, _open: Token) -> Parse<TypeKind> {
        if self.kind() == Kind::CloseParen {
            return Ok(TypeKind::Unit);
        }
        let first = self.ty()?;
        if self.peek() != Kind::Comma {
            return Ok(first.kind);
        }
        self.tuple(first, Self::ty).map(TypeKind::Tuple)
    }

    fn record_type(&mut self, _open: Token) -> Parse<TypeKind> {
        let fields = self.fields(|parser, _| {
            parser.expect(
                Kind::COLON,
                "`:` and the field's type",
                "A record type reads `{x : Int, y : Int}`.",
            )?;
            parser.ty()
        })?;
        let hint = "`{x : Int | r}` is any record that has the field `x`.";
        let rest = self
            .eat(Kind::Bar)
            .then(|| self.expect_ident(Kind::Lower, "a type variable", hint));
        Ok(TypeKind::Record {
            fields,
            rest: rest.transpose()?,
        })
    }

    /// `? Trait a, Trait b`, if it is there.
    pub(super) fn constraints(&mut self) -> Parse<Vec<Constraint>> {
        let mut constraints = Vec::new();
        let mut separator = Kind::Question;
        while self.eat(separator) {
            let trait_name = self.expect_ident(
                Kind::Upper,
                "a trait",
                "Constraints read `? Show a, Ord b`.",
            )?;
            constraints.push(Constraint {
                trait_name,
                ty: self.type_atom()?,
            });
            separator = Kind::Comma;
        }
        Ok(constraints)
    }
}
