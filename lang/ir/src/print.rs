//! The IR as text, for people.

use crate::{Function, Instr, Module, Signature};
use std::fmt::{self, Display, Formatter};

/// Deeper blocks print at this indent, which keeps the text linear in the code's size.
const MAX_INDENT: usize = 40;

impl Display for Signature {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.params)?;
        self.result
            .map_or(Ok(()), |result| write!(out, " -> {result:?}"))
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for import in &self.imports {
            writeln!(
                out,
                "import {} {}",
                import.call.import_name(),
                import.signature
            )?;
        }
        for export in &self.exports {
            writeln!(out, "export {} = #{}", export.name, export.function)?;
        }
        if let Some(memory) = &self.memory {
            writeln!(out, "memory {} pages", memory.pages)?;
            for segment in &memory.segments {
                writeln!(
                    out,
                    "data at {}: {} bytes",
                    segment.address,
                    segment.bytes.len()
                )?;
            }
        }
        for (index, function) in self.functions.iter().enumerate() {
            writeln!(
                out,
                "\nfunction {}#{index} {}",
                function.name, function.signature
            )?;
            self.print_body(function, out)?;
        }
        Ok(())
    }
}

impl Module {
    fn print_body(&self, function: &Function, out: &mut Formatter<'_>) -> fmt::Result {
        if !function.locals.is_empty() {
            writeln!(out, "  locals {:?}", function.locals)?;
        }
        let mut depth = 1_usize;
        for instr in &function.body {
            depth = depth.saturating_sub(usize::from(matches!(instr, Instr::Else | Instr::End)));
            write!(
                out,
                "{:indent$}{instr:?}",
                "",
                indent = 2 * depth.min(MAX_INDENT)
            )?;
            match *instr {
                Instr::Call(callee) | Instr::TailCall(callee) => {
                    write!(out, " {}", self.functions[callee as usize].name)?;
                }
                Instr::CallImport(import) => {
                    write!(out, " {}", self.imports[import as usize].call.import_name())?;
                }
                Instr::BranchTable(table) => {
                    let table = &function.tables[table as usize];
                    write!(out, " {:?} else {}", table.targets, table.otherwise)?;
                }
                Instr::Block | Instr::Loop | Instr::If | Instr::Else => depth += 1,
                _ => {}
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
