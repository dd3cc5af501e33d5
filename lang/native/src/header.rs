//! The C header of an object that holds rules.

use sno_ir::{Module, Signature, Type};

use crate::c_interface::TRAP_HOOK;
use crate::imports::BOARD_PREFIX;

/// What the IR does not keep of a rule.
#[derive(Default)]
pub struct Description {
    /// A name for each parameter that is not `()`, where it has one.
    pub params: Vec<Option<String>>,
    /// Lines for the comment above it, such as its contract.
    pub notes: Vec<String>,
}

/// `descriptions` are in the order of the module's exports.
pub fn header(module: &Module, descriptions: &[Description]) -> String {
    let first = module.exports.first().map_or("", |rule| &rule.name);
    let guard = format!("SNO_{}_H", first.to_uppercase());
    let mut text = format!(
        "/* Rules compiled by `sno build --native --emit obj`. */\n\
         #ifndef {guard}\n#define {guard}\n\n\
         #include <stdbool.h>\n#include <stdint.h>\n\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         /* When this is set, a rule calls it on a broken contract or any other failure. It may\n   \
         leave by longjmp, after which the rules work as before. If it is not set, or returns,\n   \
         the process gets SIGILL. */\n\
         extern void (*{TRAP_HOOK})(void);\n"
    );
    if module.memory.is_some() {
        text += "\n/* These rules share one heap: call them from one thread at a time. */\n";
    }
    for (rule, description) in module.exports.iter().zip(descriptions) {
        text.push('\n');
        for note in &description.notes {
            text += &format!("/* {} */\n", commented(note));
        }
        let signature = &module.functions[rule.function as usize].signature;
        text += &prototype(&rule.name, signature, &description.params);
    }
    if !module.imports.is_empty() {
        text += "\n/* The rules call these, and your program defines them. */\n";
    }
    for import in &module.imports {
        let name = format!("{BOARD_PREFIX}{}", import.call.import_name());
        let params: &[&str] = match import.call {
            sno_ir::HostCall::Sleep => &["milliseconds"],
            sno_ir::HostCall::GpioMode => &["pin", "is_output"],
            _ => &["pin", "level"],
        };
        let params: Vec<_> = params.iter().map(|name| Some(name.to_string())).collect();
        text += &prototype(&name, &import.signature, &params);
    }
    text + "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n"
}

/// A parameter's name stands in a comment, since `long` and `EOF` are fine names in a rule.
fn prototype(name: &str, signature: &Signature, names: &[Option<String>]) -> String {
    let param = |(index, ty): (usize, &Type)| match names.get(index) {
        Some(Some(name)) => format!("{} /* {name} */", c_name(*ty)),
        _ => c_name(*ty).to_owned(),
    };
    let mut params: Vec<String> = signature.params.iter().enumerate().map(param).collect();
    if params.is_empty() {
        params.push("void".to_owned());
    }
    let result = signature.result.map_or("void", c_name);
    format!("{result} {name}({});\n", params.join(", "))
}

fn c_name(ty: Type) -> &'static str {
    match ty {
        Type::I32 => "bool",
        Type::I64 => "int64_t",
        Type::F64 => "double",
    }
}

/// One line that cannot end the comment around it.
fn commented(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.join(" ").replace("*/", "* /").replace("/*", "/ *")
}
