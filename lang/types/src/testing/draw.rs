//! Writes the code that draws a property's inputs, from their types.

use rustc_hash::FxHashSet;
use sno_syntax::ast::Ident;
use sno_syntax::{Diagnostic, Span};

use crate::checker::Checker;
use crate::errors::Problem;
use crate::graph::{GROUND, Needs, Node};
use crate::infer::{apply, block, node, unit};
use crate::typed::*;

/// The type that cannot be drawn, when there is one.
type Drawn<T = Expr> = Result<T, TypeId>;

/// Inside the function that draws a data type: for each parameter, the function that draws it.
type Given<'g> = &'g [(TypeId, LocalId)];

fn int(value: usize, span: Span) -> Expr {
    node(
        ExprKind::Literal(Literal::Int(value as i64)),
        TypeId::INT,
        span,
    )
}

impl Checker<'_> {
    pub(super) fn draw_input(
        &mut self,
        Ident { name, span }: &Ident,
        ty: TypeId,
    ) -> Result<Expr, Box<Diagnostic>> {
        self.close_type(ty);
        let value = self.draw(ty, &[], *span).map_err(|part| {
            // A function that was left half written must not be called.
            self.drawers.clear();
            let [part] = self.describe([part]);
            Problem::Undrawable { name, part: &part }.at(*span)
        })?;
        let label = node(
            ExprKind::Literal(Literal::String(name.as_str().into())),
            TypeId::STRING,
            *span,
        );
        Ok(self.call_library("test_input", vec![label, value], ty, *span))
    }

    /// Gives every open variable its default, and every open record no further fields.
    fn close_type(&mut self, ty: TypeId) {
        let inside = self.program.graph.nodes_above(GROUND, &[ty]);
        for (_, node) in &inside {
            if let Node::Record(_, Some(rest)) = *node
                && self.is_open(rest)
            {
                let nothing = self.program.graph.record(Vec::new(), None);
                self.try_unify(rest, nothing).ok();
            }
        }
        for (inner, _) in inside {
            let default = match self.node(inner) {
                Node::Variable(variable) if variable.needs.has(Needs::SEQ) => {
                    self.program.graph.list(TypeId::INT)
                }
                Node::Variable(variable) if !variable.parts.is_empty() => {
                    let parts = self.program.graph.fields.run(variable.parts);
                    let [first, second] = [Label::FST, Label::SND].map(|label| {
                        parts
                            .iter()
                            .find(|(part, _)| *part == label)
                            .map_or(TypeId::INT, |(_, ty)| *ty)
                    });
                    self.program.graph.tuple(&[first, second])
                }
                Node::Variable(_) => TypeId::INT,
                _ => continue,
            };
            // One that stays open is reported when it is drawn.
            self.try_unify(inner, default).ok();
        }
    }

    fn drawer(&mut self, ty: TypeId, given: Given, span: Span) -> Drawn {
        let value = self.draw(ty, given, span)?;
        Ok(self.delayed(value))
    }

    fn draw(&mut self, ty: TypeId, given: Given, span: Span) -> Drawn {
        let (ty, slot) = self.program.graph.find(ty);
        self.deeper(Err(ty), |this| {
            let function = match slot.node {
                Node::Int => "draw_int",
                Node::Float => "draw_float",
                Node::Bool => "draw_bool",
                Node::Char => "draw_char",
                Node::String => "draw_string",
                Node::List(_) => "draw_list",
                Node::Data(id, _) if let Some(function) = this.library_drawer(id) => function,
                Node::Data(id, _) => {
                    let (def, args) = (
                        this.data_drawer(id, span)?,
                        this.drawers_of(slot.node, given, span)?,
                    );
                    return Ok(this.call_def(def, args, ty, span));
                }
                _ => return this.draw_in_place(ty, given, span),
            };
            let args = this.drawers_of(slot.node, given, span)?;
            Ok(this.call_library(function, args, ty, span))
        })
    }

    /// The function that draws one of the library's opaque types. A collection may come out empty.
    fn library_drawer(&self, id: DataId) -> Option<&'static str> {
        if !self.program.is_library_data(id) {
            return None;
        }
        match &*self.program.data(id).name {
            "Array" => Some("draw_array"),
            "Bytes" => Some("draw_bytes"),
            "BigInt" => Some("draw_big"),
            "Dict" => Some("draw_dict"),
            "Heap" => Some("draw_heap"),
            "Map" => Some("draw_map"),
            "Random" => Some("draw_random"),
            "Set" => Some("draw_set"),
            _ => None,
        }
    }

    /// The arguments of a drawing function: a drawer for each type argument, and then `()`.
    fn drawers_of(&mut self, applied: Node, given: Given, span: Span) -> Drawn<Vec<Expr>> {
        let args: Vec<TypeId> = self.program.graph.children(applied).collect();
        let drawers = args.into_iter().map(|arg| self.drawer(arg, given, span));
        drawers.chain([Ok(unit(span))]).collect()
    }

    fn draw_in_place(&mut self, ty: TypeId, given: Given, span: Span) -> Drawn {
        match self.node(ty) {
            Node::Unit => Ok(unit(span)),
            Node::Record(..) => {
                let (mut fields, _) = self.program.graph.row(ty);
                fields.sort_by_key(|(label, _)| self.program.field_orders.label_rank(*label));
                let drawn = fields
                    .into_iter()
                    .map(|(label, field)| Ok((label, self.draw(field, given, span)?)));
                Ok(node(
                    ExprKind::Record(drawn.collect::<Drawn<_>>()?),
                    ty,
                    span,
                ))
            }
            // A drawn function gives one drawn value, whatever its argument.
            Node::Function { param, result, .. } => {
                let (mut statements, ignored) = (Vec::new(), self.new_local());
                let value = self.draw(result, given, span)?;
                let value = self.hold(value, &mut statements);
                Ok(block(
                    statements,
                    self.lambda(&[(ignored, param)], value, span),
                    span,
                ))
            }
            _ => {
                let (_, drawer) = given.iter().find(|(param, _)| *param == ty).ok_or(ty)?;
                let drawer = node(
                    ExprKind::Local(*drawer),
                    self.program.graph.arrow(TypeId::UNIT, ty, false),
                    span,
                );
                Ok(self.forced(drawer, ty))
            }
        }
    }

    /// The function that draws a data type, given a drawer for each of its parameters.
    fn data_drawer(&mut self, id: DataId, span: Span) -> Drawn<DefId> {
        if let Some(known) = self.drawers.get(&id) {
            return Ok(*known);
        }
        let data = self.program.data(id);
        let (name, params) = (
            Ident {
                name: (*data.name).into(),
                span,
            },
            data.params.clone(),
        );
        let ty = self.program.graph.data(id, &params);
        if self.program.is_opaque(id) {
            return Err(ty);
        }
        let mut param_types: Vec<TypeId> = params
            .iter()
            .map(|param| self.program.graph.arrow(TypeId::UNIT, *param, false))
            .collect();
        param_types.push(TypeId::UNIT);
        let def_ty = self.program.graph.function(&param_types, ty);
        let def = self.add_def(&name, def_ty, false);
        self.drawers.insert(id, def);

        let outer_locals = std::mem::take(&mut self.locals);
        let locals: Vec<LocalId> = param_types.iter().map(|_| self.new_local()).collect();
        let given: Vec<_> = params.into_iter().zip(locals.iter().copied()).collect();
        let body = self.draw_variant(id, ty, &given, span);
        let drawn = body.map(|body| self.complete(def, Function::plain(locals, body)));
        self.locals = outer_locals;
        drawn.map(|()| def)
    }

    fn draw_variant(&mut self, id: DataId, ty: TypeId, given: Given, span: Span) -> Drawn {
        let constructors = self.program.data(id).constructors.iter().zip(0..);
        let mut variants: Vec<_> = constructors
            .map(|(constructor, index)| (false, index, constructor.fields.clone()))
            .collect();
        // Parsing never gives a small `JBig`, so a drawn one would break every round trip.
        if let Some(json) = self.program.json_numbers(id) {
            variants.remove(json.big as usize);
        }
        for (recurses, _, fields) in &mut variants {
            *recurses = self.must_hold(id, fields.clone());
        }
        variants.sort_by_key(|(recurses, index, fields)| (*recurses, !fields.is_empty(), *index));
        let leaves = variants.iter().filter(|(recurses, ..)| !recurses).count();
        let choice = self.call_library(
            "draw_variant",
            vec![int(leaves, span), int(variants.len(), span)],
            TypeId::INT,
            span,
        );
        let mut arms = Vec::new();
        for (position, (_, index, fields)) in variants.into_iter().enumerate() {
            let head = node(
                ExprKind::Constructor(id, index),
                self.program.graph.function(&fields, ty),
                span,
            );
            let args = fields
                .into_iter()
                .map(|field| self.draw(field, given, span))
                .collect::<Drawn<Vec<_>>>()?;
            let body = if args.is_empty() {
                head
            } else {
                apply(head, args, ty, span)
            };
            let chosen = Pattern::Literal(Literal::Int(position as i64));
            arms.push(Arm::plain(vec![chosen], body));
        }
        Ok(node(
            ExprKind::Match {
                subjects: vec![choice],
                arms,
                function_name: None,
                exhaustive: false,
            },
            ty,
            span,
        ))
    }

    /// Whether values of these types can hold the data type again, other than in a list.
    fn must_hold(&mut self, id: DataId, mut pending: Vec<TypeId>) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop().filter(|_| self.solver.spend(1)) {
            let inner = self.node(ty);
            match inner {
                Node::Data(other, _) if other == id => return true,
                Node::List(_) => continue,
                Node::Data(other, _) if self.library_drawer(other).is_some() => continue,
                Node::Data(other, _) if seen.insert(other) => {
                    pending.extend(self.program.declared_fields(other))
                }
                _ => {}
            }
            pending.extend(self.program.graph.children(inner));
        }
        false
    }
}
