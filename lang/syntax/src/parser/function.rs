//! Signatures, contracts and equations, and joining those of one name.

use super::{Parse, Parser};
use crate::ast::{Contract, ContractKind, Equation, Function, Ident, Signature};
use crate::token::{Kind, Token};
use crate::{Code, Diagnostic, Span};

/// A function of which only the name is known so far.
pub(super) fn named(name: Ident, span: Span) -> Function {
    Function {
        doc: None,
        name,
        signature: None,
        contracts: Vec::new(),
        equations: Vec::new(),
        is_async: false,
        broken: false,
        span,
    }
}

impl Parser<'_> {
    /// `name : type`, and the contract clauses under it.
    pub(super) fn signature_item(&mut self) -> Parse<Function> {
        let first = self.token();
        let name = self.take_ident();
        self.expect(Kind::COLON, "`:`", "A signature reads `name : Int -> Int`.")?;
        let ty = self.ty()?;
        let constraints = self.constraints()?;
        let signature = Some(Signature {
            ty,
            constraints,
            span: self.since(first),
        });
        let contracts = self.contracts()?;
        Ok(Function {
            signature,
            contracts,
            ..named(name, self.since(first))
        })
    }

    pub(super) fn contract_word(&self) -> Option<ContractKind> {
        let kind = match self.text_of(self.token()) {
            "requires" => ContractKind::Requires,
            "ensures" | "ensure" => ContractKind::Ensures,
            _ => return None,
        };
        let is_defined = self.token().starts_line && self.at_definition();
        (self.ahead(1).kind.starts_expr() && !is_defined).then_some(kind)
    }

    fn contracts(&mut self) -> Parse<Vec<Contract>> {
        let outer = self.layout;
        let mut contracts = Vec::new();
        while let Some(kind) = self
            .contract_word()
            .filter(|_| outer.is_inside(self.token().col + 1))
        {
            self.layout = outer.items_at(self.bump().indent);
            contracts.push(Contract {
                kind,
                condition: self.right_operand(0)?,
            });
            self.layout = outer;
        }
        Ok(contracts)
    }

    pub(super) fn at_async_fn(&self) -> bool {
        self.at_word("async")
            && self.text_of(self.ahead(1)) == "fn"
            && self.ahead(2).kind == Kind::Lower
    }

    /// `name patterns = body`, perhaps after `async fn`.
    pub(super) fn equation_item(&mut self) -> Parse<Function> {
        let start = self.token();
        let is_async = self.at_async_fn();
        if is_async {
            self.at += 2;
        }
        let first = self.token();
        let name = self.take_ident();
        let equation = self.deeper(|parser| {
            let params = parser.parameters()?;
            let head = parser.since(first);
            if !parser.eat(Kind::Equals) {
                let name = &name.name;
                let hint = if parser.peek() == Kind::When {
                    format!("Only an arm takes a guard. Write `{name} x = case x of`, and under it `pattern when test -> result`.")
                } else {
                    format!("A definition reads `{name} x y = body`. An expression to run belongs in `main = ...`.")
                };
                return Err(parser.expected("a parameter or `=`", &hint));
            }
            Ok(Equation { params, body: parser.body()?, head, span: parser.since(first) })
        })?;
        Ok(Function {
            equations: vec![equation],
            is_async,
            ..named(name, self.since(start))
        })
    }

    /// Declares the name of a definition that could not be read.
    pub(super) fn broken_function(&self, name: Token) -> Function {
        Function {
            broken: true,
            ..named(self.ident_of(name), self.since(name))
        }
    }

    /// Adds to `function` a later signature or equation of the same name.
    pub(super) fn join(&mut self, function: &mut Function, later: Function) {
        if function.signature.is_none() {
            function.signature = later.signature;
        } else if later.signature.is_some() {
            let name = &later.name.name;
            let hint =
                format!("Keep one signature for `{name}`. If these are two functions, rename one.");
            self.errors.push(Diagnostic::error(
                Code::UnexpectedToken,
                later.name.span,
                format!("`{name}` has a second signature"),
                hint,
            ));
            function.broken = true;
        }
        function.doc = match (function.doc.take(), later.doc) {
            (Some(first), Some(second)) => Some(first + "\n" + &second),
            (first, second) => first.or(second),
        };
        function.contracts.extend(later.contracts);
        function.equations.extend(later.equations);
        function.is_async |= later.is_async;
        function.broken |= later.broken;
        function.span = function.span.to(later.span);
    }
}
