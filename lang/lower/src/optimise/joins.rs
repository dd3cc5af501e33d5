//! Improves joins from what their jumps pass. After inlining, this is what removes a Bool, a
//! `Maybe` or a tuple that one function made only for its caller to take apart.

use super::calls::MAX_SPREAD_FIELDS;
use crate::context::Context;
use crate::layout::Static;
use crate::mir::{self, Atom, Block, Case, Exit, Func, Label, Node, Op, ShapeId, Step, Var};
use crate::target::Goal;
use rustc_hash::FxHashMap;

/// What one walk over a function tells about its variables and jumps.
struct Survey {
    made: FxHashMap<Var, (ShapeId, Vec<Atom>)>,
    uses: Vec<u32>,
    /// Used otherwise than by being taken apart or passed to a tail call.
    escapes: Vec<bool>,
    is_passed_on: Vec<bool>,
    jumps: FxHashMap<Label, Vec<Vec<Atom>>>,
}

impl Survey {
    fn of(func: &Func) -> Survey {
        let vars = func.frame.vars.len();
        let mut survey = Survey {
            made: FxHashMap::default(),
            uses: vec![0; vars],
            escapes: vec![false; vars],
            is_passed_on: vec![false; vars],
            jumps: FxHashMap::default(),
        };
        func.body.walk(&mut |node| {
            match node {
                Node::Step(Step::Let {
                    var,
                    op: Op::New(shape),
                    args,
                    ..
                }) => drop(survey.made.insert(*var, (*shape, args.clone()))),
                Node::Exit(Exit::Jump(label, args)) => {
                    survey.jumps.entry(*label).or_default().push(args.clone())
                }
                _ => {}
            }
            let inspects = matches!(node, Node::Exit(Exit::Switch(..)))
                || matches!(node.op(), Some(Op::Field(..)));
            // A loop may take the fields in place of the cell.
            let is_passed_on = matches!(node, Node::Exit(Exit::TailCall(..)));
            for var in node.operands().iter().filter_map(|atom| atom.var()) {
                survey.uses[var.index()] += 1;
                survey.escapes[var.index()] |= !inspects && !is_passed_on;
                survey.is_passed_on[var.index()] |= is_passed_on;
            }
        });
        survey
    }

    fn contents<'s>(&'s self, cx: &'s Context<'_>, atom: Atom) -> Option<(ShapeId, &'s [Atom])> {
        match atom {
            Atom::Static(id) => match cx.statics.get(id) {
                Static::Cell(shape, fields) => Some((*shape, fields)),
                _ => None,
            },
            _ => self
                .made
                .get(&atom.var()?)
                .map(|(shape, fields)| (*shape, &fields[..])),
        }
    }

    fn case(&self, cx: &Context<'_>, atom: Atom) -> Option<Case> {
        atom.integer()
            .map(Case::Int)
            .or_else(|| Some(Case::Shape(self.contents(cx, atom)?.0)))
    }

    fn passed(&self, label: Label, position: usize) -> impl Iterator<Item = Atom> {
        self.jumps
            .get(&label)
            .into_iter()
            .flatten()
            .map(move |args| args[position])
    }
}

/// Where a join is followed at once by a switch on its value, gives each arm a join of its own,
/// and sends the jumps that settle the switch straight there.
pub fn thread(cx: &mut Context<'_>, func: &mut Func) -> bool {
    let survey = Survey::of(func);
    let mut shortcuts: FxHashMap<Label, Vec<(Case, Label)>> = FxHashMap::default();
    let Func { body, frame, .. } = func;
    body.edit_blocks(&mut |block| {
        let (Some(Step::Join { label, params, .. }), Exit::Switch(Atom::Var(subject), arms)) =
            (block.steps.last(), &mut block.exit)
        else {
            return;
        };
        let (label, subject) = (*label, *subject);
        if *params != [subject]
            || !survey
                .passed(label, 0)
                .any(|value| survey.case(cx, value).is_some())
        {
            return;
        }
        let mut moved = Vec::new();
        for arm in arms {
            let (own_label, own) = (frame.label(), frame.var(frame.vars[subject.index()]));
            let mut body = std::mem::replace(
                &mut arm.body,
                Exit::Jump(own_label, vec![Atom::Var(subject)]).into(),
            );
            if survey.uses[subject.index()] > 1 {
                cx.spend(body.size());
                body.rename(
                    &mut |var| if var == subject { own } else { var },
                    &mut |label| label,
                );
            }
            shortcuts
                .entry(label)
                .or_default()
                .push((arm.case, own_label));
            moved.push((own_label, own, body));
        }
        let mut inner = Block {
            steps: Vec::from_iter(block.steps.pop()),
            exit: std::mem::take(&mut block.exit),
        };
        for (label, param, mut arm) in moved {
            arm.steps.insert(
                0,
                Step::Join {
                    label,
                    params: vec![param],
                    body: inner,
                },
            );
            inner = arm;
        }
        block.steps.extend(inner.steps);
        block.exit = inner.exit;
    });
    body.edit_blocks(&mut |block| {
        if let Exit::Jump(label, args) = &mut block.exit
            && let Some(arms) = shortcuts.get(label)
            && let Some(case) = survey.case(cx, args[0])
        {
            *label = arms
                .iter()
                .find(|(arm, _)| *arm == case)
                .unwrap_or(&arms[arms.len() - 1])
                .1;
        }
    });
    !shortcuts.is_empty()
}

/// Passes a cell's fields in place of the cell, where every jump makes one of the same shape and
/// the rest only takes it apart.
pub fn unbox(cx: &Context<'_>, func: &mut Func) -> bool {
    let survey = Survey::of(func);
    let mut unboxed: FxHashMap<Label, usize> = FxHashMap::default();
    let Func { body, frame, .. } = func;
    body.edit_blocks(&mut |block| {
        for mut step in std::mem::take(&mut block.steps) {
            let mut rebuilt = None;
            if let Step::Join { label, params, .. } = &mut step
                && let Some((position, shape)) = boxed_param(cx, &survey, *label, params)
            {
                let fields: Vec<Var> = cx
                    .shapes
                    .get(shape)
                    .fields
                    .iter()
                    .map(|repr| frame.var(*repr))
                    .collect();
                rebuilt = Some(Step::Let {
                    var: params[position],
                    op: Op::New(shape),
                    args: mir::atoms(&fields),
                    span: None,
                });
                params.splice(position..=position, fields);
                unboxed.insert(*label, position);
            }
            block.steps.extend([step].into_iter().chain(rebuilt));
        }
    });
    body.edit_blocks(&mut |block| {
        if let Exit::Jump(label, args) = &mut block.exit
            && let Some(&position) = unboxed.get(label)
            && let Some((_, fields)) = survey.contents(cx, args[position])
        {
            args.splice(position..=position, fields.iter().copied());
        }
    });
    !unboxed.is_empty()
}

fn boxed_param(
    cx: &Context<'_>,
    survey: &Survey,
    label: Label,
    params: &[Var],
) -> Option<(usize, ShapeId)> {
    params
        .iter()
        .enumerate()
        .filter(|(_, param)| !survey.escapes[param.index()])
        .find_map(|(position, param)| {
            let mut shapes = survey
                .passed(label, position)
                .map(|cell| Some(survey.contents(cx, cell)?.0));
            let first = shapes.next()??;
            let shape = cx.shapes.get(first);
            let may_pass_on =
                cx.target.goal == Goal::Fast && shape.fields.len() <= MAX_SPREAD_FIELDS;
            let is_worth_it =
                !shape.is_singleton() && (may_pass_on || !survey.is_passed_on[param.index()]);
            (is_worth_it && shapes.all(|shape| shape == Some(first))).then_some((position, first))
        })
}
