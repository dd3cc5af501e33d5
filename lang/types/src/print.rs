//! Writes types as a program would.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use crate::Program;
use crate::aliases::Aliases;
use crate::field_order::FieldOrders;
use crate::graph::{Needs, Node, TOP, Variable};
use crate::typed::{Label, TypeId};

const LONGEST_SCHEME: usize = 2_000;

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
    orders: &'p FieldOrders,
    aliases: Option<&'p Aliases<'p>>,
    /// The variables in the order in which they were named.
    variables: Vec<TypeId>,
    names: FxHashMap<TypeId, String>,
    /// The names that signatures gave, which no other variable may get.
    written: Vec<&'p str>,
    /// How many names have been made up.
    made: usize,
    /// How many fields have been sorted, shown or not.
    fields: usize,
    /// A type is cut off after so many bytes.
    longest: usize,
    /// Whether inference is over, so that a variable that is not generic shows its default.
    is_settled: bool,
    text: String,
}

impl<'p> Printer<'p> {
    /// A printer for the types in one error. A signature's variables keep their written names.
    pub fn for_error(
        program: &'p Program,
        orders: &'p FieldOrders,
        types: &[TypeId],
    ) -> Printer<'p> {
        let mut printer = Printer::new(program, orders, 300, false);
        printer.keep_written_names(types);
        printer
    }

    fn keep_written_names(&mut self, types: &[TypeId]) {
        let program = self.program;
        let nodes = program.graph.nodes_above(TOP, types).into_iter();
        let written = nodes.filter_map(|(ty, node)| match node {
            Node::Variable(Variable {
                rigid: Some(name), ..
            }) => Some((ty, program.label_name(name))),
            _ => None,
        });
        for (ty, name) in written.take(self.longest) {
            self.names.insert(ty, name.to_owned());
            self.written.push(name);
        }
    }

    fn new(
        program: &'p Program,
        orders: &'p FieldOrders,
        longest: usize,
        is_settled: bool,
    ) -> Printer<'p> {
        Printer {
            program,
            orders,
            aliases: None,
            variables: Vec::new(),
            names: FxHashMap::default(),
            written: Vec::new(),
            made: 0,
            fields: 0,
            longest,
            is_settled,
            text: String::new(),
        }
    }

    /// A definition's type with its constraints, as in `a -> a ? Num a`, and the work that it took.
    pub fn scheme(program: &'p Program, orders: &'p FieldOrders, ty: TypeId) -> (String, usize) {
        let mut printer = Printer::new(program, orders, LONGEST_SCHEME, true);
        printer.write_scheme(ty);
        let steps = printer.text.len() + printer.fields;
        (printer.text, steps)
    }

    /// The same in the user's own words: with aliases, and the variables of signatures.
    pub fn with_aliases(
        program: &'p Program,
        orders: &'p FieldOrders,
        aliases: &'p Aliases<'p>,
        ty: TypeId,
    ) -> String {
        let mut printer = Printer::new(program, orders, LONGEST_SCHEME, true);
        printer.aliases = Some(aliases);
        printer.keep_written_names(&[ty]);
        printer.write_scheme(ty);
        printer.text
    }

    /// The same for types that share their variables. Each constraint is written once.
    pub fn together(
        program: &'p Program,
        orders: &'p FieldOrders,
        aliases: &'p Aliases<'p>,
        types: &[TypeId],
    ) -> Vec<String> {
        let mut printer = Printer::new(program, orders, LONGEST_SCHEME, true);
        printer.aliases = Some(aliases);
        printer.keep_written_names(types);
        let write = |ty: &TypeId| {
            aliases.renew_steps();
            printer.write_scheme(*ty);
            std::mem::take(&mut printer.text)
        };
        types.iter().map(write).collect()
    }

    fn write_scheme(&mut self, ty: TypeId) {
        let (program, known) = (self.program, self.variables.len());
        self.write(ty, Place::Alone);
        let mut separator = " ? ";
        for ty in &self.variables[known..] {
            let name = &self.names[ty];
            let Node::Variable(variable) = program.graph.node(*ty) else {
                continue;
            };
            let built_in = [(Needs::NUM, "Num"), (Needs::SEQ, "Seq")].into_iter();
            let built_in = built_in
                .filter(|(need, _)| variable.needs.has(*need))
                .map(|(_, name)| name);
            let own = program.graph.traits.run(variable.traits).iter();
            for of in built_in.chain(own.map(|of| &*program.trait_(*of).name)) {
                let _ = write!(self.text, "{separator}{of} {name}");
                separator = ", ";
            }
        }
    }

    /// A type for a message.
    pub fn describe(&mut self, ty: TypeId) -> String {
        match self.program.graph.node(ty) {
            Node::Variable(open) if !open.parts.is_empty() => "a tuple of two or a Pair".to_owned(),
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
        sno_budget::checkpoint();
        if self.is_full() {
            return;
        }
        let program = self.program;
        let (ty, slot) = program.graph.find(ty);
        if let Some((alias, args)) = self.aliases.and_then(|aliases| aliases.find(ty)) {
            return self.applied(alias, &args, place);
        }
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
            Node::Variable(variable) if variable.needs.has(Needs::WHOLE) => {
                self.text.push_str("Int")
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
        self.fields += fields.len();
        self.orders.sort(&mut fields, |(label, _)| *label);
        let is_tuple = rest.is_none() && Label::is_tuple(fields.iter().map(|(label, _)| *label));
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
        while !self.names.contains_key(&ty) {
            let letter = char::from(b'a' + (self.made % 26) as u8);
            let name = match self.made / 26 {
                0 => letter.to_string(),
                round => format!("{letter}{round}"),
            };
            self.made += 1;
            if !self.written.contains(&name.as_str()) {
                self.names.insert(ty, name);
                self.variables.push(ty);
            }
        }
        self.text.push_str(&self.names[&ty]);
    }
}
