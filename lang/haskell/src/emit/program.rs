//! Writes a whole program: its declarations in their order, with their comments, and then what
//! they need of the library.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use super::{Emitter, Plan};
use crate::Integers;
use crate::arguments::delay_unneeded;
use crate::ast::{Data, Module, Span};
use crate::infer::globals::{Implementation, OWN, Origin};
use crate::infer::{Inference, own_implementations};
use crate::laziness::{Obstacle, Scheduler};
use crate::library::helpers;
use crate::order::{components, is_cycle};
use crate::print::Printer;
use crate::refusal::{Refusal, Refused};
use crate::term::{Form, Term};

/// On an Int these lose the bits that do not fit, where a run would show an overflow.
const SILENT: &[&str] = &[
    "shiftL",
    "shift",
    "bit",
    "setBit",
    "popCount",
    "read",
    "readMaybe",
    "reads",
];
/// A literal of more digits may not fit in an Int.
const MAX_INT_DIGITS: usize = 18;

struct Definition {
    name: String,
    span: Span,
    origin: Origin,
    signature: String,
    value: Term,
    locals: FxHashSet<String>,
}

/// A part of the translation, and the offset of what it was made from.
type Paragraph = (usize, String);

pub(crate) fn write(
    inference: &mut Inference,
    plan: &Plan,
    is_library: &dyn Fn(&str) -> bool,
) -> Refused<String> {
    let program = inference.globals.program;
    let may_be_big = plan.integers != Integers::Narrow
        || program.names_integer
        || program.most_digits > MAX_INT_DIGITS
        || inference
            .uses
            .iter()
            .any(|used| SILENT.contains(&used.method.name.as_str()));
    // An Integer is an Int unless it may outgrow one, which only writing the program shows.
    if may_be_big {
        let mut emitter = Emitter::new(inference, plan, is_library, true);
        let parts = emitter.declarations()?;
        if emitter.may_outgrow || plan.integers == Integers::Wrapping {
            return emitter.text(parts, is_library);
        }
    }
    let mut emitter = Emitter::new(inference, plan, is_library, false);
    let parts = emitter.declarations()?;
    emitter.text(parts, is_library)
}

impl<'a, 'i> Emitter<'a, 'i> {
    fn new(
        inference: &'i mut Inference<'a>,
        plan: &'i Plan,
        is_library: &'i dyn Fn(&str) -> bool,
        has_big_integers: bool,
    ) -> Self {
        let (mut names, mut top_level) = (Names::new(is_library), FxHashMap::default());
        for binding in &inference.globals.program.bindings {
            let written = binding.name().unwrap_or_default();
            top_level.insert(written, (binding, names.top(written, true)));
        }
        Emitter {
            inference,
            plan,
            has_big_integers,
            may_outgrow: false,
            names,
            top_level,
            scope: Vec::new(),
            groups: vec![Vec::new()],
            bound: Vec::new(),
            in_entry: Vec::new(),
            in_table_part: Vec::new(),
            origin: Origin::Program,
            site: Span::default(),
            expressions: 0,
        }
    }

    /// The definitions, and the text of the types and the impls.
    fn declarations(&mut self) -> Refused<(Vec<Definition>, Vec<Paragraph>)> {
        let globals = self.inference.globals;
        let (mut definitions, mut paragraphs) = (Vec::new(), Vec::new());
        for data in &globals.program.datas {
            paragraphs.push((data.span.start, self.data(data)?));
        }
        // From `main` down, so that a binding's first copy is one that is used.
        let mut bindings: Vec<_> = globals.program.bindings.iter().rev().collect();
        bindings.sort_by_key(|binding| binding.name() != Some("main"));
        for binding in bindings {
            let first = self.top_level[binding.name().unwrap_or_default()].1.clone();
            (self.origin, self.site) = (Origin::Program, binding.span);
            self.use_if_unused(0, binding, &first)?;
            self.write_wanted(&mut definitions)?;
        }
        for found in own_implementations(globals)? {
            let Some(instance) = found.instance.filter(|instance| !instance.is_derived) else {
                continue;
            };
            self.site = found.binding.span;
            let is_written = self.groups[0]
                .iter()
                .any(|copy| copy.binding.id == found.binding.id);
            let scheme = self.inference.schemes[&found.binding.id].clone();
            if instance.class == "Eq" || instance.class == "Ord" {
                paragraphs.extend(
                    self.comparison(found)?
                        .map(|text| (found.binding.span.start, text)),
                );
            } else if !is_written && instance.head.context.is_empty() {
                let ty = self.concrete(scheme.ty);
                self.implemented(found, ty)?;
            }
            self.write_wanted(&mut definitions)?;
        }
        Ok((definitions, paragraphs))
    }

    fn write_wanted(&mut self, definitions: &mut Vec<Definition>) -> Refused<()> {
        while let Some(copy) = self.groups[0].get(definitions.len()).cloned() {
            self.origin = copy.origin;
            self.site = if copy.origin == Origin::Program {
                copy.binding.span
            } else {
                copy.site
            };
            let span = self.site;
            let (mut value, ty) = self.value_of(&copy)?;
            let mut signature = self.type_text(ty, &mut Vec::new());
            if copy.name == "main" {
                signature.clear();
                if !self.is_action(ty) {
                    value = self.shown(value, ty)?;
                }
            } else if self.inference.tables.contains_key(&copy.binding.id) {
                // Its entries are functions here.
                signature.clear();
            } else if self.is_action(ty) {
                signature = format!("() -> {signature}");
            }
            definitions.push(Definition {
                name: copy.name,
                span,
                origin: copy.origin,
                signature,
                value,
                locals: self.names.finish_definition(),
            });
        }
        Ok(())
    }

    fn data(&mut self, data: &'a Data) -> Refused<String> {
        let (mut head, mut variants) = (String::new(), Vec::new());
        for variant in &data.variants {
            let ty = self
                .inference
                .constructor(data, variant, Origin::Program)?
                .ty;
            let (fields, result) = self
                .inference
                .types
                .split_function(ty, variant.fields.len());
            let mut variables = Vec::new();
            head = self.type_text(result, &mut variables);
            let mut words = vec![variant.name.clone()];
            words.extend(
                fields
                    .iter()
                    .map(|&field| self.type_atom(field, &mut variables)),
            );
            variants.push(words.join(" "));
            self.names.top_level.insert(variant.name.clone());
        }
        self.names.top_level.insert(data.name.clone());
        Ok(format!("{head} = {}", variants.join(" | ")))
    }

    /// An `impl`, so that the library compares as the instance does.
    fn comparison(&mut self, found: Implementation<'a>) -> Refused<Option<String>> {
        let (Some(instance), Some(method)) = (found.instance, found.binding.name()) else {
            return Ok(None);
        };
        let defines = |name: &&str| instance.bindings.iter().any(|it| it.name() == Some(name));
        let chosen = ["==", "compare", "<="].into_iter().find(defines);
        let scheme = self.inference.schemes[&found.binding.id].clone();
        if chosen.is_none() || !scheme.variables.is_empty() {
            return Err(Refusal::new(
                found.binding.span,
                format!("This instance of `{}` has no translation", instance.class),
                "Write `impl Eq T` with `eq`, or `impl Ord T` with `cmp`, which gives -1, 0 or 1.",
            ));
        }
        if chosen != Some(method) {
            return Ok(None);
        }
        let Form::Name(name) = self.implemented(found, scheme.ty)?.form else {
            return Ok(None);
        };
        let equation = match method {
            "==" => format!("eq left right = {name} left right"),
            "compare" => format!("cmp left right = ordering_to_int ({name} left right)"),
            _ => format!("cmp left right = ? left == right -> 0 : ? {name} left right -> -1 : 1"),
        };
        let ty = self
            .inference
            .globals
            .instance_type(instance, Origin::Program);
        Ok(Some(format!(
            "impl {} {}\n  {equation}",
            instance.class,
            super::type_text::plain(&ty)
        )))
    }

    /// Whether Maybes are ordered, alone or as fields. Synoema's `Just` comes before `Nothing`.
    fn orders_maybes(&self, paragraphs: &[Paragraph]) -> bool {
        let has_maybe_field = paragraphs.iter().any(|(_, text)| text.contains("(Maybe "));
        let mut ordered = self.inference.types.ordered.iter();
        ordered.any(|name| &**name == "Maybe" || has_maybe_field && name.starts_with(OWN))
    }

    fn text(
        &self,
        (mut definitions, mut paragraphs): (Vec<Definition>, Vec<Paragraph>),
        is_library: &dyn Fn(&str) -> bool,
    ) -> Refused<String> {
        if self.orders_maybes(&paragraphs) {
            paragraphs.push((
                usize::MAX,
                include_str!("../library/maybe_order.sno")
                    .trim_end()
                    .to_owned(),
            ));
        }
        delay_arguments(&mut definitions);
        schedule(&mut definitions, self.names.all())?;
        for definition in &definitions {
            let Definition {
                name,
                signature,
                value,
                ..
            } = definition;
            let mut bound: FxHashSet<String> = self
                .names
                .top_level
                .union(&definition.locals)
                .cloned()
                .collect();
            bound.retain(|name| !name.starts_with(char::is_uppercase));
            let mut text = Printer { bound: &bound }.definition(name, value);
            if !signature.is_empty() {
                text = format!("{name} : {signature}\n{text}");
            }
            let is_own = definition.origin == Origin::Program;
            paragraphs.push((
                if is_own {
                    definition.span.start
                } else {
                    usize::MAX
                },
                text,
            ));
        }
        paragraphs.sort_by_key(|(start, _)| *start);
        let mut texts = with_comments(paragraphs, self.inference.globals.program);
        texts.extend(helpers::needed_by(
            &texts.join("\n"),
            &self.names.top_level,
            is_library,
        ));
        Ok(texts.join("\n\n") + "\n")
    }
}

fn delay_arguments(definitions: &mut [Definition]) {
    let take_value =
        |definition: &mut Definition| std::mem::replace(&mut definition.value, Term::unit());
    let mut values: Vec<Term> = definitions.iter_mut().map(take_value).collect();
    for (own, definition) in definitions.iter_mut().enumerate() {
        if definition.origin == Origin::Program
            && delay_unneeded(&definition.name, own, &mut values)
        {
            definition.signature.clear();
        }
    }
    for (definition, value) in definitions.iter_mut().zip(values) {
        definition.value = value;
    }
}

/// Makes the bindings of each definition strict, after those of the definitions that it uses.
fn schedule(definitions: &mut [Definition], taken: FxHashSet<String>) -> Refused<()> {
    let mentioned_by = |definition: &Definition| {
        let is_mentioned = |&other: &usize| definition.value.mentions(&definitions[other].name);
        (0..definitions.len()).filter(is_mentioned).collect()
    };
    let edges: Vec<Vec<usize>> = definitions.iter().map(mentioned_by).collect();
    let mut unsure = FxHashSet::default();
    for group in components(&edges) {
        let is_recursive = is_cycle(&group, &edges);
        if is_recursive {
            unsure.extend(group.iter().map(|&index| definitions[index].name.clone()));
        }
        for index in group {
            let Definition {
                name, span, value, ..
            } = &mut definitions[index];
            if is_recursive && !value.is_function() && !value.is_knot() {
                return Err(Refusal::needs_itself(*span, name));
            }
            let mut scheduler = Scheduler {
                unsure: unsure.clone(),
                taken: taken.clone(),
            };
            let strict = scheduler.schedule(std::mem::replace(value, Term::unit()));
            *value = strict.map_err(|obstacle| match obstacle {
                Obstacle::NeedsItself(name) => Refusal::needs_itself(*span, &name),
                Obstacle::TooLarge => Refusal::too_complex(*span),
                Obstacle::TooManyMutual => Refusal::new(
                    *span,
                    "Local definitions cannot call each other",
                    "Move them to the top level, where order is free.",
                ),
            })?;
            if !scheduler.is_sure(value) {
                unsure.insert(name.clone());
            }
        }
    }
    Ok(())
}

/// Puts each comment above the declaration that it stood in, beside or above.
fn with_comments(paragraphs: Vec<Paragraph>, program: &Module) -> Vec<String> {
    let mut comments = program.comments.iter().peekable();
    let mut texts = Vec::new();
    let starts: Vec<usize> = paragraphs.iter().map(|(start, _)| *start).collect();
    for (position, (start, text)) in paragraphs.into_iter().enumerate() {
        let next = starts[position..]
            .iter()
            .find(|&&next| next > start)
            .copied();
        // The last item before the next declaration's own is this one's last equation.
        let own_items = program
            .items
            .iter()
            .filter(|item| item.end <= next.unwrap_or(usize::MAX));
        let end = own_items.map(|item| item.end).max();
        let mut lines = Vec::new();
        while let Some((_, comment)) =
            comments.next_if(|(at, _)| *at <= end.unwrap_or(start).max(start))
        {
            lines.push(comment.as_str());
        }
        lines.push(&text);
        texts.push(lines.join("\n"));
    }
    texts.extend(comments.map(|(_, comment)| comment.clone()));
    texts
}
