//! Names the definitions of a translation, and writes each where its source stood.

mod entries;
mod layout;
mod names;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::ast::{Span, StmtKind, Var};
use crate::code::{Code, InstanceId, Node};
use crate::emit::{Emitted, Target};
use crate::helpers;
use crate::outside::Setting;
use crate::prepare::Program;
use crate::{Piece, Translation};
use layout::Layout;
use names::Uses;
pub(crate) use names::valid as valid_name;

struct Printer<'a> {
    program: &'a Program,
    emitted: &'a Emitted,
    constants: FxHashMap<Var, String>,
    /// One for each instance. Those that are written alike have one name.
    functions: Vec<String>,
    top_level: BTreeSet<String>,
    /// The words of the Synoema beside it, whose meaning no new definition may change.
    words: BTreeSet<&'a str>,
    signatures: BTreeMap<String, String>,
}

/// `statements` are those at the top level, each with its text if it is a comment.
pub(crate) fn print(
    program: &Program,
    setting: &Setting,
    emitted: &Emitted,
    statements: &[(Span, Option<String>)],
) -> Translation {
    let mut printer = Printer {
        program,
        emitted,
        constants: FxHashMap::default(),
        functions: Vec::new(),
        top_level: setting.defined.clone(),
        words: helpers::names(&setting.text)
            .into_iter()
            .map(|it| it.1)
            .collect(),
        signatures: BTreeMap::new(),
    };
    // A helper that an earlier fix has added serves again.
    let mut present = BTreeSet::new();
    for &word in printer.words.iter().filter(|it| helpers::is_helper(it)) {
        if helpers::is_in(&setting.text, word) {
            printer.top_level.remove(word);
            present.insert(word);
        } else if word.starts_with(char::is_uppercase) {
            printer.top_level.insert(word.to_owned());
        }
    }
    for (position, known) in setting.known.iter().enumerate() {
        let var = Var((program.variables.len() + position) as u32);
        printer.constants.insert(var, known.name.to_string());
        printer.words.insert(&known.name);
    }
    let reserved = printer.reserve_entries();
    printer.name_definitions(&reserved);
    let mut used = BTreeSet::from_iter(emitted.comparison_helper);
    let mut texts: BTreeMap<Span, Vec<String>> = BTreeMap::new();
    let mut names = printer.write_entries(reserved, &mut texts, &mut used);
    names.truncate(setting.uses.len());
    for (var, value) in &emitted.constants {
        let text = printer.definition(&printer.constants[var], None, value, &mut used);
        let own = program.constants[var].0;
        let mut around = statements
            .iter()
            .map(|it| it.0)
            .filter(|span| span.contains(own));
        texts
            .entry(around.next().unwrap_or(own))
            .or_default()
            .push(text);
    }
    let mut order: Vec<usize> = (0..emitted.instances.len()).collect();
    order.sort_by_key(|position| emitted.instances[*position].function);
    let own_main = printer.own_main();
    for position in order {
        let name = match own_main == Some(position) {
            true => "main",
            false => &printer.functions[position],
        };
        let Some(text) = printer.function(position, name, &mut used) else {
            continue;
        };
        let statement = program
            .function(emitted.instances[position].function)
            .statement;
        let texts = texts.entry(statement).or_default();
        if !texts.contains(&text) {
            texts.push(text);
        }
    }
    let script = program
        .script
        .iter()
        .filter(|stmt| !matches!(stmt.kind, StmtKind::Comment(_)));
    let end = script.map(|stmt| stmt.span.start).max();
    if let (Some(main), Some(end), None) = (&emitted.main, end, own_main) {
        let last = statements
            .iter()
            .map(|it| it.0)
            .rfind(|span| span.start <= end);
        texts
            .entry(last.unwrap_or_default())
            .or_default()
            .push(printer.definition("main", None, main, &mut used));
    }
    let in_main: BTreeSet<Span> = program.script.iter().map(|stmt| stmt.span).collect();
    let piece = |(span, comment): &(Span, Option<String>)| Piece {
        range: span.range(),
        text: match comment {
            Some(_) if in_main.contains(span) => String::new(),
            Some(text) => layout::comment(text),
            None => texts.remove(span).unwrap_or_default().join("\n\n"),
        },
    };
    let mut helpers = helpers::definitions(&used, &|name| printer.library(name));
    helpers.retain(|text| {
        !text
            .split(' ')
            .next()
            .is_some_and(|name| present.contains(name))
    });
    Translation {
        pieces: statements.iter().map(piece).collect(),
        helpers,
        names,
    }
}

impl Printer<'_> {
    /// `is_visible` says that the source has this name at its top level.
    fn claim(&mut self, wish: &str, is_visible: bool) -> String {
        let wish = names::valid(wish);
        let name = names::free(&wish, |name| {
            self.top_level.contains(name)
                || self.words.contains(name) && !(is_visible && name == wish)
        });
        self.top_level.insert(name.clone());
        name
    }

    fn name_definitions(&mut self, reserved: &BTreeMap<Target, String>) {
        let program = self.program;
        let mut own = vec![String::new(); program.functions.len()];
        for is_top_level in [true, false] {
            for (name, id) in own.iter_mut().zip(program.function_ids()) {
                let function = program.function(id);
                if function.is_top_level == is_top_level {
                    let suffix = if reserved.contains_key(&Target::Function(id)) {
                        "_"
                    } else {
                        ""
                    };
                    *name = self.claim(&format!("{}{suffix}", function.name), is_top_level);
                }
            }
        }
        for var in self.emitted.constants.keys() {
            let name = self.claim(&program.variable(*var).name, true);
            self.constants.insert(*var, name);
        }
        let instances = &self.emitted.instances;
        self.functions = instances
            .iter()
            .map(|it| own[it.function.0 as usize].clone())
            .collect();
        // Instances that differ get names of their own, after which their callers may differ too.
        let mut is_split = instances.len() > program.functions.len();
        while std::mem::take(&mut is_split) {
            let texts: Vec<_> = (0..instances.len())
                .map(|it| self.function(it, "f", &mut BTreeSet::new()))
                .collect();
            let mut variants: FxHashMap<String, Vec<(String, String)>> = FxHashMap::default();
            for (position, text) in texts.into_iter().enumerate() {
                let Some(text) = text else { continue };
                let old = self.functions[position].clone();
                let known = variants.entry(old.clone()).or_default();
                if known.iter().all(|variant| variant.0 != text) {
                    is_split |= !known.is_empty();
                    let name = if known.is_empty() {
                        old
                    } else {
                        self.claim(&own[instances[position].function.0 as usize], false)
                    };
                    known.push((text.clone(), name));
                }
                let variant = known.iter().find(|variant| variant.0 == text);
                self.functions[position] = variant.map(|it| it.1.clone()).unwrap_or_default();
            }
        }
    }

    /// The instance of the program's function `main`, if the script is the only call of it.
    fn own_main(&self) -> Option<usize> {
        let Node::Apply(callee, _) = self.emitted.main.as_ref()?.node() else {
            return None;
        };
        let &Node::Instance(InstanceId(position)) = callee.node() else {
            return None;
        };
        let instances = &self.emitted.instances;
        let function = self.program.function(instances[position].function);
        if &*function.name != "main" || !function.params.is_empty() {
            return None;
        }
        let mut called = BTreeSet::new();
        for code in instances.iter().filter_map(|it| it.code.as_ref()) {
            self.add_top_level(code, &mut called);
        }
        (!called.contains(self.functions[position].as_str())).then_some(position)
    }

    /// How the library's function or a helper is called in a file that may have taken its name.
    fn library(&self, name: &str) -> String {
        if !self.top_level.contains(name) {
            return name.to_owned();
        }
        if helpers::is_helper(name) {
            return names::free(name, |name| {
                self.top_level.contains(name) || helpers::is_helper(name)
            });
        }
        match sno_types::library_arity(name) {
            Some(_) => format!("Prelude.{name}"),
            None => name.to_owned(),
        }
    }

    fn function(
        &self,
        position: usize,
        name: &str,
        used: &mut BTreeSet<&'static str>,
    ) -> Option<String> {
        let instance = &self.emitted.instances[position];
        let params = &self.program.function(instance.function).params;
        Some(self.definition(name, Some(params), instance.code.as_ref()?, used))
    }

    fn definition(
        &self,
        name: &str,
        params: Option<&[Var]>,
        body: &Code,
        used: &mut BTreeSet<&'static str>,
    ) -> String {
        let locals: Vec<Code> = params
            .into_iter()
            .flatten()
            .map(|var| (*var).into())
            .collect();
        let mut uses = Uses::default();
        // A parameter keeps its name to itself, whether or not it is read.
        for code in locals.iter().chain([body]).chain(&locals) {
            uses.add(code);
        }
        used.extend(&uses.library);
        let mut called = BTreeSet::new();
        self.add_top_level(body, &mut called);
        let variables = &self.program.variables;
        let wish = |var: Var| match variables.get(var.0 as usize) {
            Some(variable) => names::valid(&variable.name),
            None => self.emitted.temporaries[var.0 as usize - variables.len()].to_string(),
        };
        let library: Vec<String> = uses.library.iter().map(|name| self.library(name)).collect();
        let layout = Layout {
            variables: &uses.spell(wish, |name| {
                called.contains(name) || library.iter().any(|it| it == name)
            }),
            uses: &uses,
            constants: &self.constants,
            function: &|InstanceId(position)| self.functions[position].clone(),
            library: &|name| self.library(name),
        };
        let mut head = vec![name];
        match params {
            Some([]) if name == "main" => {}
            Some([]) => head.push("()"),
            _ => head.extend(
                params
                    .into_iter()
                    .flatten()
                    .map(|var| layout.variable(*var)),
            ),
        }
        let text = layout.body(body).after(&format!("{} =", head.join(" ")));
        match self.signatures.get(name) {
            Some(signature) => format!("{name} : {signature}\n{text}"),
            None => text,
        }
    }

    /// The names of the program's own definitions that some code mentions.
    fn add_top_level<'a>(&'a self, code: &Code, found: &mut BTreeSet<&'a str>) {
        match code.node() {
            Node::Instance(id) => _ = found.insert(&self.functions[id.0]),
            Node::Local(var) => found.extend(self.constants.get(var).map(String::as_str)),
            _ => code
                .parts()
                .iter()
                .for_each(|part| self.add_top_level(part, found)),
        }
    }
}
