//! Types, signatures and `data` declarations.

use super::Parser;
use super::lexer::Kind;
use crate::ast::{Alias, Data, Signature, TypeExpr, Variant, tuple_name};
use crate::refusal::{Refusal, Refused};

impl Parser<'_> {
    pub(super) fn signature(&mut self) -> Refused<Signature> {
        let start = self.span();
        let is_scoped = self.eat("forall");
        if is_scoped {
            self.type_params();
            self.expect(".")?;
        }
        let (mut context, mut ty) = (Vec::new(), self.type_expr()?);
        while self.eat("=>") {
            let constraints = match ty.head_name() {
                Some(name) if name.starts_with('(') => ty.as_call().1,
                _ => vec![&ty],
            };
            for constraint in constraints {
                match (constraint.head_name(), constraint.as_call().1.as_slice()) {
                    (Some(class), [TypeExpr::Variable(variable)]) => {
                        context.push((class.to_owned(), variable.clone()));
                    }
                    _ => {
                        return Err(Refusal::new(
                            self.since(start),
                            "A constraint is on one type variable",
                            "It reads `f : a -> a ? Trait a`.",
                        ));
                    }
                }
            }
            ty = self.type_expr()?;
        }
        Ok(Signature {
            span: self.since(start),
            context,
            ty,
            is_scoped,
        })
    }

    fn type_expr(&mut self) -> Refused<TypeExpr> {
        let mut ty = self.type_atom()?;
        for arg in self.type_atoms()? {
            ty = TypeExpr::Apply(Box::new(ty), Box::new(arg));
        }
        if self.eat("->") {
            return Ok(TypeExpr::applied(
                "->",
                vec![ty, self.nested(Self::type_expr)?],
            ));
        }
        Ok(ty)
    }

    fn type_atoms(&mut self) -> Refused<Vec<TypeExpr>> {
        let mut atoms = Vec::new();
        while matches!(self.peek().kind, Kind::Lower | Kind::Upper)
            || ["(", "[", "!"].contains(&self.peek().text)
        {
            self.check_depth(atoms.len())?;
            atoms.push(self.type_atom()?);
        }
        Ok(atoms)
    }

    fn type_atom(&mut self) -> Refused<TypeExpr> {
        self.eat("!");
        let inner = |parser: &mut Self| parser.nested(Self::type_expr);
        if self.eat("[") {
            return Ok(TypeExpr::applied("[]", self.enclosed("]", inner)?));
        }
        if self.eat("(") {
            for (operator, name) in [("->", "->"), (",", "(,)")] {
                if self.eat(operator) {
                    self.expect(")")?;
                    return Ok(TypeExpr::Name(name.to_owned()));
                }
            }
            let mut parts = self.enclosed(")", inner)?;
            if parts.len() == 1 {
                return Ok(parts.remove(0));
            }
            self.check_tuple(parts.len())?;
            return Ok(TypeExpr::applied(&tuple_name(parts.len()), parts));
        }
        if self.peek().kind == Kind::Lower {
            return Ok(TypeExpr::Variable(self.advance().to_owned()));
        }
        Ok(TypeExpr::Name(self.word(Kind::Upper)?))
    }

    pub(super) fn check_tuple(&self, size: usize) -> Refused<()> {
        if size > sno_syntax::MAX_TUPLE {
            return Err(Refusal::not_haskell(self.span(), "This tuple is too long"));
        }
        Ok(())
    }

    fn type_params(&mut self) -> Vec<String> {
        let mut params = Vec::new();
        while self.peek().kind == Kind::Lower {
            params.push(self.advance().to_owned());
        }
        params
    }

    /// After `type`.
    pub(super) fn alias(&mut self) -> Refused<Alias> {
        let (name, params) = (self.word(Kind::Upper)?, self.type_params());
        self.expect("=")?;
        let ty = self.type_expr()?;
        Ok(Alias { name, params, ty })
    }

    /// After `data` or `newtype`.
    pub(super) fn data(&mut self) -> Refused<Data> {
        let span = self.span();
        let (name, params) = (self.word(Kind::Upper)?, self.type_params());
        let mut variants = Vec::new();
        // The library declares the types that it has no constructors for in this way.
        if !self.is_library || self.is("=") {
            self.expect("=")?;
            variants = self.separated("|", Self::variant)?;
        }
        let mut derived = Vec::new();
        if self.eat("deriving") {
            derived = match self.eat("(") {
                true => self.enclosed(")", |parser| parser.word(Kind::Upper))?,
                false => vec![self.word(Kind::Upper)?],
            };
        }
        Ok(Data {
            span,
            name,
            params,
            variants,
            derived,
        })
    }

    fn variant(&mut self) -> Refused<Variant> {
        let mut variant = Variant {
            name: self.word(Kind::Upper)?,
            fields: Vec::new(),
            labels: Vec::new(),
        };
        if !self.eat("{") {
            variant.fields = self.type_atoms()?;
            return Ok(variant);
        }
        self.enclosed("}", |parser| {
            let labels = parser.separated(",", |parser| parser.word(Kind::Lower))?;
            parser.expect("::")?;
            let ty = parser.type_expr()?;
            parser.check_depth(variant.labels.len() + labels.len())?;
            variant.fields.extend(vec![ty; labels.len()]);
            variant.labels.extend(labels);
            Ok(())
        })?;
        Ok(variant)
    }
}
