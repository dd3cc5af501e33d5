//! What `deriving` and record syntax define, written as Haskell and added to the module.

use crate::ast::{Data, Module, Variant};
use crate::refusal::Refused;

pub(super) fn add_to(module: &mut Module, is_library: bool) -> Refused<()> {
    for data in module.datas.clone() {
        let derives = |class: &str| data.derived.iter().any(|own| own == class);
        let mut source = accessors(&data);
        if derives("Show") {
            source += &show_instance(&data);
        }
        if data
            .variants
            .iter()
            .all(|variant| variant.fields.is_empty())
        {
            if derives("Enum") {
                source += &enum_instance(&data);
            }
            if derives("Bounded") {
                source += &bounded_instance(&data);
            }
        }
        let derived = super::parse(&source, module.next_id, is_library);
        let mut derived = derived.map_err(|mut refusal| {
            refusal.span = data.span;
            refusal
        })?;
        module.next_id = derived.next_id;
        for instance in &mut derived.instances {
            instance.is_derived = true;
            instance.head.span = data.span;
        }
        let methods = derived.instances.iter_mut().flat_map(|it| &mut it.bindings);
        for binding in methods.chain(&mut derived.bindings) {
            binding.span = data.span;
        }
        module.instances.append(&mut derived.instances);
        module.bindings.append(&mut derived.bindings);
    }
    Ok(())
}

/// A pattern for a variant, with `field` naming each of its fields by position.
fn pattern(variant: &Variant, field: impl Fn(usize) -> String) -> String {
    let fields: Vec<String> = (0..variant.fields.len()).map(field).collect();
    format!("({} {})", variant.name, fields.join(" "))
}

fn accessors(data: &Data) -> String {
    let mut equations = Vec::new();
    for variant in &data.variants {
        for (position, label) in variant.labels.iter().enumerate() {
            sno_budget::checkpoint();
            let field = |own| if own == position { "value" } else { "_" }.to_owned();
            equations.push(format!("{label} {} = value\n", pattern(variant, field)));
        }
    }
    // The equations of a label that several variants have must stand together.
    equations.sort();
    equations.concat()
}

fn show_instance(data: &Data) -> String {
    let context: Vec<String> = data.params.iter().map(|it| format!("Show {it}")).collect();
    let mut source = format!(
        "instance ({}) => Show ({} {}) where\n",
        context.join(", "),
        data.name,
        data.params.join(" ")
    );
    for variant in &data.variants {
        let mut text = format!("\"{}", variant.name);
        for position in 0..variant.fields.len() {
            text += &match (variant.labels.get(position), position) {
                (Some(label), 0) => format!(" {{{label} = \" ++ Prelude.show x0 ++ \""),
                (Some(label), _) => format!(", {label} = \" ++ Prelude.show x{position} ++ \""),
                (None, _) => format!(" \" ++ Prelude.showArgument x{position} ++ \""),
            };
        }
        text += if variant.labels.is_empty() {
            "\""
        } else {
            "}\""
        };
        let pattern = pattern(variant, |position| format!("x{position}"));
        source += &format!("  show {pattern} = {}\n", text.trim_end_matches(" ++ \"\""));
    }
    if data
        .variants
        .iter()
        .any(|variant| !variant.fields.is_empty())
    {
        source += "  showArgument x = Prelude.showEnclosed (Prelude.show x)\n";
    }
    source
}

fn enum_instance(data: &Data) -> String {
    let mut source = format!("instance Enum {} where\n", data.name);
    let names = || {
        data.variants
            .iter()
            .map(|variant| &variant.name)
            .enumerate()
    };
    source.extend(names().map(|(number, name)| format!("  fromEnum {name} = {number}\n")));
    source.extend(names().map(|(number, name)| format!("  toEnum {number} = {name}\n")));
    if let (Some(first), Some(last)) = (data.variants.first(), data.variants.last()) {
        let (first, last) = (&first.name, &last.name);
        source += &format!("  enumFrom x = [x .. {last}]\n");
        source += &format!(
            "  enumFromThen x y = [x, y .. if Prelude.fromEnum y < Prelude.fromEnum x then {first} else {last}]\n"
        );
    }
    source
}

fn bounded_instance(data: &Data) -> String {
    match (data.variants.first(), data.variants.last()) {
        (Some(first), Some(last)) => format!(
            "instance Bounded {} where\n  minBound = {}\n  maxBound = {}\n",
            data.name, first.name, last.name
        ),
        _ => String::new(),
    }
}
