//! The order in which a record's fields are shown and compared.
//!
//! It comes from the places that write that very set of fields: literals, and record types without
//! a `|`. A pattern or an update fits records with other fields too, so it says nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::ast::Ident;
use sno_syntax::{Code, Diagnostic, FileId, Span};

use crate::checker::Checker;
use crate::graph::Node;
use crate::typed::{Label, TypeId};
use crate::{Program, Sources};

/// How many labels a message quotes.
const MAX_QUOTED: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct FieldOrders {
    /// By a set's labels, sorted.
    sets: FxHashMap<Vec<Label>, FieldSet>,
    first_mentions: FxHashMap<Label, Mention>,
}

/// The lowest of a label's orders it among fields whose set is written nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mention {
    /// As `r.x` is. It counts only after all others.
    is_minor: bool,
    /// From 1, with imports before their importers. The library's is 0.
    file: u64,
    start: u32,
}

#[derive(Clone, Debug, Default)]
struct FieldSet {
    /// The first place of each order in each file, by rank. There is at least one.
    writings: Vec<Writing>,
    /// The error for ordering it, when the writings disagree.
    dispute: Option<Diagnostic>,
    /// The order that installed packages rely on, in spite of a dispute.
    settled: Option<Settled>,
}

#[derive(Clone, Debug)]
struct Writing {
    order: Vec<Label>,
    span: Span,
    rank: Rank,
}

/// The lowest decides how a record is shown. Neither a doctest nor an importer may change what a
/// package does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_in_doctest: bool,
    is_editable: bool,
    file: u64,
    start: u32,
}

#[derive(Clone, Debug)]
enum Settled {
    /// The one order that a package writes.
    Written(Vec<Label>),
    /// A package that writes two was checked when [`FieldOrders::label_rank`] decided.
    ByLabelRank,
}

impl FieldOrders {
    pub fn dispute(&self, sorted: &[Label]) -> Option<&Diagnostic> {
        self.sets.get(sorted)?.dispute.as_ref()
    }

    pub fn label_rank(&self, label: Label) -> Mention {
        let of_library = Mention {
            start: label.0,
            ..Mention::default()
        };
        self.first_mentions
            .get(&label)
            .copied()
            .unwrap_or(of_library)
    }

    fn note_mention(&mut self, label: Label, mention: Mention) {
        let first = self.first_mentions.entry(label).or_insert(mention);
        *first = mention.min(*first);
    }

    pub fn sort<T>(&self, fields: &mut [T], label: impl Fn(&T) -> Label) {
        let set = self.sets.get(&sorted(fields.iter().map(&label)));
        let order = set.and_then(|set| match &set.settled {
            Some(Settled::Written(order)) => Some(order),
            Some(Settled::ByLabelRank) => None,
            None => Some(&set.writings[0].order),
        });
        match order {
            Some(order) => {
                let positions: FxHashMap<Label, usize> = order.iter().copied().zip(0..).collect();
                fields.sort_by_key(|field| positions[&label(field)]);
            }
            None => fields.sort_by_key(|field| self.label_rank(label(field))),
        }
    }

    /// Adds what one module writes, as far as `program` knows its labels. `turn` is the module's
    /// place when imports come before their importers.
    pub fn absorb(&mut self, program: &Program, module: &Program, file: FileId, turn: u64) {
        let known = |label: &Label| program.find_label(module.label_name(*label));
        for (label, mention) in &module.field_orders.first_mentions {
            if let Some(label) = known(label) {
                self.note_mention(
                    label,
                    Mention {
                        file: turn + 1,
                        ..*mention
                    },
                );
            }
        }
        for writing in module
            .field_orders
            .sets
            .values()
            .flat_map(|set| &set.writings)
        {
            let Some(order) = writing.order.iter().map(known).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let span = Span {
                file,
                ..writing.span
            };
            let rank = Rank {
                file: turn,
                ..writing.rank
            };
            let writings = &mut self
                .sets
                .entry(sorted(order.iter().copied()))
                .or_default()
                .writings;
            let position = writings.partition_point(|other| other.rank < rank);
            writings.insert(position, Writing { order, span, rank });
        }
    }

    /// Each written order by rank, with whether it is in a doctest and whether it can be edited.
    pub fn writings(&self) -> Vec<(&[Label], [bool; 2])> {
        let mut writings: Vec<_> = self.sets.values().flat_map(|set| &set.writings).collect();
        writings.sort_by_key(|writing| writing.rank);
        let flags = |rank: Rank| [rank.is_in_doctest, rank.is_editable];
        writings
            .iter()
            .map(|it| (&it.order[..], flags(it.rank)))
            .collect()
    }

    /// Each label that is mentioned by rank, with whether only in passing.
    pub fn mentions(&self) -> Vec<(Label, bool)> {
        let mut mentions: Vec<_> = self.first_mentions.iter().collect();
        mentions.sort_by_key(|(_, mention)| **mention);
        mentions
            .iter()
            .map(|(label, it)| (**label, it.is_minor))
            .collect()
    }

    /// Gives each set of fields that is written in two orders its error, and says if there is any.
    /// `spend` is asked before each, with the work that it takes.
    pub fn word_disputes(
        &mut self,
        program: &Program,
        sources: &Sources,
        mut spend: impl FnMut(usize) -> bool,
    ) -> bool {
        for set in self.sets.values_mut() {
            sno_budget::checkpoint();
            let Some(rivals) = set.rivals() else { continue };
            // Finding a column takes time on a very long line.
            let columns = rivals.map(|Writing { span, .. }| {
                sources.file(span.file).line_col(span.start).1 as usize
            });
            if !spend((columns[0] + columns[1]) / 64) {
                break;
            }
            set.dispute = Some(dispute_between(rivals, program, sources));
        }
        self.sets.values().any(|set| set.dispute.is_some())
    }
}

impl FieldSet {
    /// A doctest is no rival of the program, which must check the same without it.
    fn rivals(&self) -> Option<[&Writing; 2]> {
        let (first, others) = self.writings.split_first()?;
        let second = others.iter().find(|other| {
            other.order != first.order && other.rank.is_in_doctest == first.rank.is_in_doctest
        })?;
        Some([first, second])
    }
}

fn sorted(labels: impl Iterator<Item = Label>) -> Vec<Label> {
    sno_budget::checkpoint();
    let mut labels: Vec<Label> = labels.collect();
    labels.sort_unstable();
    labels
}

impl Program {
    /// Puts all the fields of a record in the order in which they are shown and compared.
    pub fn order_fields<T>(&self, fields: &mut [T], label: impl Fn(&T) -> Label) {
        self.field_orders.sort(fields, label);
    }

    /// Whether the text of one of these types depends on the order of fields.
    pub(crate) fn shows_fields(&self, types: &[TypeId]) -> bool {
        let (mut seen, mut pending) = (FxHashSet::default(), types.to_vec());
        while let Some(ty) = pending.pop() {
            sno_budget::checkpoint();
            let (ty, slot) = self.graph.find(ty);
            if let Node::Record(fields, _) = slot.node
                && (self.graph.fields.run(fields).iter())
                    .any(|(label, _)| *label > Label::LAST_PLACE)
            {
                return true;
            }
            if seen.insert(ty) {
                pending.extend(self.graph.children(slot.node));
            }
        }
        false
    }

    /// The error for ordering a record with these fields. A check reports it wherever types show
    /// the need, but `show` hides what a written `impl Show` does.
    pub fn order_error(&self, labels: impl Iterator<Item = Label>) -> Option<&Diagnostic> {
        let set = self.field_orders.sets.get(&sorted(labels))?;
        let is_editable = set.writings.iter().any(|writing| writing.rank.is_editable);
        if is_editable && set.settled.is_none() {
            return set.dispute.as_ref();
        }
        None
    }
}

impl Checker<'_> {
    /// Notes a place that writes all the fields of a record.
    pub fn note_field_order<T>(&mut self, fields: &[(Label, T)], span: Span) {
        if fields.len() < 2 || self.is_library() {
            return;
        }
        let mut order: Vec<Label> = fields.iter().map(|(label, _)| *label).collect();
        // `fst` and `snd` come first, so a tuple has one order however it is written.
        order.sort_by_key(|label| label.0.min(Label::SND.0 + 1));
        let rank = Rank {
            is_in_doctest: self.is_in_doctest,
            is_editable: !self.is_installed(span),
            file: self.turn_of(span.file),
            start: span.start,
        };
        let set = self
            .program
            .field_orders
            .sets
            .entry(sorted(order.iter().copied()));
        let writings = &mut set.or_default().writings;
        self.solver.spend(writings.len() / 8);
        let is_same = |other: &Writing| other.rank.file == rank.file && other.order == order;
        match writings.iter().position(is_same) {
            Some(same) if writings[same].rank <= rank => return,
            Some(same) => drop(writings.remove(same)),
            None => {}
        }
        let position = writings.partition_point(|other| other.rank < rank);
        writings.insert(position, Writing { order, span, rank });
    }

    /// A field's label. Its first mention decides its [`FieldOrders::label_rank`].
    pub fn label(&mut self, label: &Ident) -> Label {
        self.label_at(label, self.is_in_doctest)
    }

    pub fn label_at(&mut self, label: &Ident, is_minor: bool) -> Label {
        let id = self.program.intern(&label.name);
        if id > Label::SND {
            let mention = Mention {
                is_minor,
                file: self.turn_of(label.span.file) + 1,
                start: label.span.start,
            };
            self.program.field_orders.note_mention(id, mention);
        }
        id
    }

    pub fn word_disputed_orders(&mut self) -> bool {
        let mut orders = std::mem::take(&mut self.program.field_orders);
        let spend = |steps| self.solver.spend(steps);
        let has_dispute = orders.word_disputes(&self.program, self.sources, spend);
        self.program.field_orders = orders;
        has_dispute
    }

    /// Gives a disputed set the order that it has in the installed package which orders it at
    /// `place`. That fails only if another package relies on another.
    pub fn settle_order_for_package(&mut self, labels: &[Label], place: Span) -> bool {
        let package = self.sources.package_of(place);
        let sources = self.sources;
        self.solver.spend(sources.count());
        // The package's files and all that they import, by turn. A file comes after its imports.
        let mut is_seen = vec![false; sources.count()];
        for (turn, &position) in sources.order.iter().enumerate().rev() {
            if is_seen[turn] || sources.source(position).package.as_deref() == package {
                is_seen[turn] = true;
                for (imported, _) in sources.imports(position) {
                    is_seen[self.turns[imported]] = true;
                }
            }
        }
        let Some(set) = self.program.field_orders.sets.get_mut(labels) else {
            return true;
        };
        let mut seen = (set.writings.iter()).filter(|it| is_seen[it.rank.file as usize]);
        let Some(first) = seen.next() else {
            return false;
        };
        match &set.settled {
            _ if seen.any(|other| other.order != first.order) => {
                set.settled = Some(Settled::ByLabelRank);
            }
            None => set.settled = Some(Settled::Written(first.order.clone())),
            Some(Settled::Written(order)) => return *order == first.order,
            Some(Settled::ByLabelRank) => {}
        }
        true
    }
}

fn dispute_between(
    [first, second]: [&Writing; 2],
    program: &Program,
    sources: &Sources,
) -> Diagnostic {
    let pairs = first.order.iter().zip(&second.order);
    let alike = pairs.take_while(|(a, b)| a == b).count();
    let skipped = if alike < MAX_QUOTED { 0 } else { alike };
    let [(one, here), (other, there)] = [first, second].map(|writing| {
        let labels = writing.order[skipped..].iter().take(MAX_QUOTED);
        let mut names: Vec<_> = labels.map(|it| program.label_name(*it)).collect();
        if skipped + MAX_QUOTED < writing.order.len() {
            names.push("...");
        }
        if skipped > 0 {
            names.insert(0, "...");
        }
        (names.join(", "), sources.place(writing.span))
    });
    let key = program.label_name(first.order[alike]);
    let remedy = match second.rank.is_editable {
        true => format!("Write the one at {there} as `{{{one}}}` too, or compare"),
        false => "An installed package writes both, so compare".to_owned(),
    };
    Diagnostic::error(
        Code::AmbiguousOrder,
        second.span,
        format!(
            "These records have no one order: their fields are written as {{{one}}} at {here}, \
                 and as {{{other}}} at {there}"
        ),
        format!(
            "Records are compared field by field, as written. {remedy} by a key, as in \
                 `sort_by (\\r -> r.{key})`."
        ),
    )
}
