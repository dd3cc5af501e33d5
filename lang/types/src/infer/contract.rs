//! `requires` and `ensures`.

use sno_syntax::ast::{self, ContractKind, PatternKind};

use super::build::{block, node};
use super::function::Parameter;
use super::{Local, Why};
use crate::checker::Checker;
use crate::typed::*;

impl<'a> Checker<'a> {
    pub(super) fn contract(
        &mut self,
        written: &'a ast::Function,
        equations: &[Vec<Parameter<'a>>],
        params: &[(LocalId, TypeId)],
        result_ty: TypeId,
    ) -> Option<Box<Contract>> {
        let steps = params.len() * (equations.len() + written.contracts.len());
        if written.contracts.is_empty() || written.broken || !self.solver.spend(steps) {
            return None;
        }
        let name_at = |position: usize| {
            equations
                .iter()
                .find_map(|parameters| match &parameters.get(position)?[0].kind {
                    PatternKind::Var(name) => Some(name),
                    _ => None,
                })
        };
        let names: Vec<Option<&ast::Ident>> = (0..params.len()).map(name_at).collect();
        let mut contract = Contract {
            function_name: written.name.name.as_str().into(),
            param_names: names
                .iter()
                .map(|name| name.map(|name| name.name.as_str().into()))
                .collect(),
            requires: Vec::new(),
            result: self.new_local(),
            ensures: Vec::new(),
        };
        for ast::Contract { kind, condition } in &written.contracts {
            let mark = self.env.mark();
            let mut statements = Vec::new();
            for (position, &(id, ty)) in params.iter().enumerate().rev() {
                match (names[position], equations) {
                    (Some(name), _) => self.bind_as(name, id, ty, None),
                    // With a single equation, a clause can name the parts of a record or a tuple.
                    (None, [only])
                        if matches!(
                            only[position][0].kind,
                            PatternKind::Record(_) | PatternKind::Tuple(..)
                        ) =>
                    {
                        let pattern = self.parameter(only[position], ty, self.env.mark());
                        statements.push(Statement::Bind(
                            pattern,
                            node(ExprKind::Local(id), ty, condition.span),
                        ));
                    }
                    (None, _) => {}
                }
            }
            if *kind == ContractKind::Ensures {
                self.env.bind(
                    "result",
                    condition.span,
                    Local {
                        id: contract.result,
                        ty: result_ty,
                        generic_above: None,
                    },
                );
            }
            let test = block(
                statements,
                self.check(condition, TypeId::BOOL, Why::Clause),
                condition.span,
            );
            self.env.close(mark);
            let clause = Clause {
                text: self.text(condition.span).into(),
                test: Expr {
                    span: condition.span,
                    ..test
                },
            };
            match kind {
                ContractKind::Requires => contract.requires.push(clause),
                ContractKind::Ensures => contract.ensures.push(clause),
            }
        }
        Some(Box::new(contract))
    }
}
