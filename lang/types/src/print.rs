//! Writes types as a program would.

use std::fmt::Write;

use crate::Program;
use crate::graph::{Needs, Node, TOP, Variable};
use crate::typed::{Label, TypeId};

/// Where a type stands, which decides whether it needs parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Alone,
    BeforeArrow,
    Argument,
}

/// Variables keep their names from one type to the next that the same printer writes.
pub(crate) struct Printer<'p> {
    program: &'p Program,
    names: Vec<(TypeId, String)>,
    /// A type is cut off after so many bytes.
    longest: usize,
    /// Whether inference is over, so that a variable that is not generic shows its default.
    is_settled: bool,
    text: String,
}

impl<'p> Printer<'p> {
    /// A printer for the types in one error. A signature's variables keep their written names.
    pub fn for_error(program: &'p Program, types: &[TypeId]) -> Printer<'p> {
        const LONGEST: usize = 300;
        let nodes = program.graph.nodes_above(TOP, types).into_iter();
        let written = nodes.filter_map(|(ty, node)| match node {
            Node::Variable(Variable {
                rigid: Some(name), ..
            }) => Some((ty, program.label_name(name).to_owned())),
            _ => None,
        });
        Printer {
            program,
            names: written.take(LONGEST).collect(),
            longest: LONGEST,
            is_settled: false,
            text: String::new(),
        }
    }

    /// A definition's type with its constraints, as in `a -> a ? Num a`.
    pub fn scheme(program: &'p Program, ty: TypeId) -> String {
        let mut printer = Printer {
            program,
            names: Vec::new(),
            longest: 2_000,
            is_settled: true,
            text: String::new(),
        };
        printer.write(ty, Place::Alone);
        let mut separator = " ? ";
        for (ty, name) in &printer.names {
            let Node::Variable(variable) = program.graph.node(*ty) else {
                continue;
            };
            let built_in = [(Needs::NUM, "Num"), (Needs::SEQ, "Seq")].into_iter();
            let built_in = built_in
                .filter(|(need, _)| variable.needs.has(*need))
                .map(|(_, name)| name);
            let own = program.graph.traits.run(variable.traits).iter();
            for of in built_in.chain(own.map(|of| &*program.trait_(*of).name)) {
                let _ = write!(printer.text, "{separator}{of} {name}");
                separator = ", ";
            }
        }
        printer.text
    }

    /// A type for a message. One that is only known to be a number, say, reads `Int or Float`.
    pub fn describe(&mut self, ty: TypeId) -> String {
        match self.program.graph.node(ty) {
            Node::Variable(open) if open.rigid.is_none() && open.needs.has(Needs::NUM) => {
                "Int or Float".to_owned()
            }
            Node::Variable(open) if open.rigid.is_none() && open.needs.has(Needs::SEQ) => {
                "String or List".to_owned()
            }
            Node::Variable(open) if !open.parts.is_empty() => "a tuple or a Pair".to_owned(),
            _ => {
                self.write(ty, Place::Alone);
                std::mem::take(&mut self.text)
            }
        }
    }

    fn is_full(&mut self) -> bool {
        let is_full = self.text.len() > self.longest;
        if is_full && !self.text.trim_end_matches([')', '}']).ends_with("...") {
            self.text.push_str("...");
        }
        is_full
    }

    fn write(&mut self, ty: TypeId, place: Place) {
        if self.is_full() {
            return;
        }
        let program = self.program;
        let (ty, slot) = program.graph.find(ty);
        match slot.node {
            Node::Int => self.text.push_str("Int"),
            Node::Float => self.text.push_str("Float"),
            Node::Bool => self.text.push_str("Bool"),
            Node::Char => self.text.push_str("Char"),
            Node::String => self.text.push_str("String"),
            Node::Unit => self.text.push_str("()"),
            Node::Unknown | Node::Link(_) => self.text.push('_'),
            Node::List(item) => self.applied("List", &[item], place),
            Node::Data(id, args) => {
                self.applied(&program.data(id).name, program.graph.args.run(args), place)
            }
            Node::Function {
                param,
                result,
                linear,
            } => self.enclosed(place > Place::Alone, |this| {
                this.write(param, Place::BeforeArrow);
                if !this.is_full() {
                    this.text.push_str(if linear { " -o " } else { " -> " });
                    this.write(result, Place::Alone);
                }
            }),
            Node::Record(..) => {
                let (fields, rest) = program.graph.row(ty);
                self.record(fields, rest);
            }
            Node::Variable(variable) => match self.is_settled && slot.level <= TOP {
                true if variable.needs.has(Needs::NUM) => self.text.push_str("Int"),
                true if variable.needs.has(Needs::SEQ) => {
                    self.applied("List", &[TypeId::INT], place)
                }
                _ if variable.parts.is_empty() => self.variable(ty),
                _ => self.record(program.graph.fields.run(variable.parts).to_vec(), Some(ty)),
            },
        }
    }

    fn enclosed(&mut self, is_enclosed: bool, write: impl FnOnce(&mut Self)) {
        self.text.extend(is_enclosed.then_some('('));
        write(self);
        self.text.extend(is_enclosed.then_some(')'));
    }

    fn applied(&mut self, name: &str, args: &[TypeId], place: Place) {
        self.enclosed(place == Place::Argument && !args.is_empty(), |this| {
            this.text.push_str(name);
            for arg in args {
                if !this.is_full() {
                    this.text.push(' ');
                    this.write(*arg, Place::Argument);
                }
            }
        });
    }

    fn record(&mut self, mut fields: Vec<(Label, TypeId)>, rest: Option<TypeId>) {
        fields.sort_by_key(|(label, _)| self.program.label_rank(*label));
        let is_tuple = rest.is_none() && matches!(fields[..], [(Label::FST, _), (Label::SND, _)]);
        self.text.push(if is_tuple { '(' } else { '{' });
        for (position, (label, ty)) in fields.into_iter().enumerate() {
            if self.is_full() {
                break;
            }
            self.text.push_str(if position == 0 { "" } else { ", " });
            if !is_tuple {
                let _ = write!(self.text, "{}: ", self.program.label_name(label));
            }
            self.write(ty, Place::Alone);
        }
        if let Some(rest) = rest.filter(|_| !self.is_full()) {
            self.text.push_str(" | ");
            self.variable(rest);
        }
        self.text.push(if is_tuple { ')' } else { '}' });
    }

    fn variable(&mut self, ty: TypeId) {
        let known = self.names.iter().position(|(named, _)| *named == ty);
        let position = known.unwrap_or_else(|| {
            let letter = |number: usize| char::from(b'a' + (number % 26) as u8);
            let mut names = (0..).map(|number| match number / 26 {
                0 => letter(number).to_string(),
                round => format!("{}{round}", letter(number)),
            });
            let free = names.find(|name| self.names.iter().all(|(_, taken)| taken != name));
            self.names.push((ty, free.unwrap_or_default()));
            self.names.len() - 1
        });
        self.text.push_str(&self.names[position].1);
    }
}
