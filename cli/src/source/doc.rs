//! `sno doc`

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;

use sno_syntax::Span;
use sno_syntax::ast::{Contract, ContractKind, Decl, Doc, Function};
use sno_syntax::token::CommentKind;
use sno_toolchain::{Mode, Program, Reach, Toolchain};

use super::files::Opened;
use crate::language::{Status, print_reports};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// Print only a table of the functions that have contracts
    #[arg(long)]
    contracts: bool,
    /// Files or folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Status {
    let toolchain = Toolchain::in_process(&output::settings()?);
    let mut separator = "";
    input::for_each(&args.paths, |path| {
        let file = Opened::read(path)?;
        let program = toolchain.check(&file.subject, Mode::Program, &Reach::Anywhere);
        if !program.is_valid() {
            print_reports(&program, &file.name, &program.error_reports());
            return Err(ExitCode::FAILURE);
        }
        let exports = program.syntax().export_list();
        let mut decls = program.syntax().decls.clone();
        decls.retain(|decl| exports.shows_part_of(decl));
        let page = Page {
            file: &file,
            program: &program,
        };
        let body = match args.contracts {
            true => page.contract_table(&decls),
            false => page.introduction() + &page.sections(&decls, "") + &page.passed_on(),
        };
        print!(
            "{}# {}\n{body}",
            std::mem::replace(&mut separator, "\n"),
            file.name
        );
        Ok(())
    })
}

struct Page<'a> {
    file: &'a Opened,
    program: &'a Program,
}

impl Page<'_> {
    /// The `--` comments that open the file.
    fn introduction(&self) -> String {
        let text = self.file.source.text();
        let lexed = sno_syntax::lex(text);
        let opening = lexed.comments.iter().take_while(|comment| {
            comment.kind == CommentKind::Line && comment.start < lexed.tokens[0].start
        });
        let lines = opening.filter_map(|comment| {
            text[comment.start as usize..comment.end as usize].strip_prefix("--")
        });
        let lines: Vec<&str> = lines
            .filter(|line| !line.starts_with('@'))
            .map(str::trim)
            .collect();
        paragraph(&lines.join("\n"))
    }

    /// The exported names that the file takes from elsewhere, and so does not describe.
    fn passed_on(&self) -> String {
        let file = self.program.syntax();
        let mut declared = HashSet::new();
        for decl in &file.decls {
            declared.extend(decl.exported_as().map(|it| &it.name));
            match decl {
                Decl::Data(data) => declared.extend(data.variants.iter().map(|it| &it.name.name)),
                Decl::Trait(of) => declared.extend(of.methods.iter().map(|it| &it.name.name)),
                _ => {}
            }
        }
        let listed = file.export_lines().flat_map(|line| &line.names);
        let others = listed.filter(|listed| !declared.contains(&listed.name));
        let others: Vec<String> = others.map(|it| format!("`{}`", it.name)).collect();
        if others.is_empty() {
            return String::new();
        }
        format!("\n## Also exported\n\n{}\n", others.join(", "))
    }

    /// `prefix` names the enclosing modules, as in `Units.`.
    fn sections(&self, decls: &[Decl], prefix: &str) -> String {
        let heading = |name: &str| {
            format!(
                "\n{} `{prefix}{name}`\n",
                if prefix.is_empty() { "##" } else { "###" }
            )
        };
        let section = |name: &str, declaration: &str, doc: &Doc| {
            heading(name) + &code_block(declaration) + &prose(doc)
        };
        let one = |decl: &Decl| match decl {
            Decl::Alias(alias) => section(&alias.name.name, &self.written(alias.span), &alias.doc),
            Decl::Data(data) => section(&data.name.name, &self.written(data.span), &data.doc),
            Decl::Function(function) => section(
                &function.name.name,
                &self.declaration(function, prefix),
                &function.doc,
            ),
            Decl::Mod(module) => {
                let name = &module.name.name;
                heading(name)
                    + &prose(&module.doc)
                    + &self.sections(&module.decls, &format!("{prefix}{name}."))
            }
            Decl::Trait(of) => {
                let method = |method: &Function| {
                    code_block(&self.declaration(method, prefix)) + &prose(&method.doc)
                };
                let methods: String = of.methods.iter().map(method).collect();
                section(
                    &of.name.name,
                    &format!("trait {} {}", of.name.name, of.param.name),
                    &of.doc,
                ) + &methods
            }
            Decl::Impl(of) => heading(&format!(
                "impl {} {}",
                of.trait_name.name,
                self.written(of.ty.span)
            )),
            Decl::Import(_) | Decl::Use(_) | Decl::Export(_) => String::new(),
            Decl::Test(_) | Decl::Doctest(_) => String::new(),
        };
        decls.iter().map(one).collect()
    }

    fn written(&self, span: Span) -> String {
        self.file.source.slice(span).replace('\r', "")
    }

    /// The signature as written, or else the inferred type.
    fn signature(&self, function: &Function, prefix: &str) -> String {
        let name = &function.name.name;
        match (
            &function.signature,
            self.program.type_of(&format!("{prefix}{name}")),
        ) {
            (Some(signature), _) => self.written(signature.span),
            (None, Some(ty)) => format!("{name} : {ty}"),
            (None, None) => name.to_string(),
        }
    }

    /// The signature, and the clauses with the head whose parameters they name.
    fn declaration(&self, function: &Function, prefix: &str) -> String {
        let mut text = self.signature(function, prefix);
        for contract in &function.contracts {
            let word = match contract.kind {
                ContractKind::Requires => "requires",
                ContractKind::Ensures => "ensures",
            };
            text += &format!("\n  {word} {}", self.written(contract.condition.span));
        }
        if let Some(last) = function
            .equations
            .last()
            .filter(|_| !function.contracts.is_empty())
        {
            text += &format!("\n{} = ...", self.written(last.head));
        }
        text
    }

    fn contract_table(&self, decls: &[Decl]) -> String {
        match self.contract_rows(decls, "") {
            rows if rows.is_empty() => paragraph("No function has a contract."),
            rows => format!("\n| Function | Requires | Ensures |\n|---|---|---|\n{rows}"),
        }
    }

    fn contract_rows(&self, decls: &[Decl], prefix: &str) -> String {
        let row = |function: &Function| {
            let clauses = |kind| {
                let of_kind = function
                    .contracts
                    .iter()
                    .filter(|contract| contract.kind == kind);
                let cell = |contract: &Contract| code_cell(&self.written(contract.condition.span));
                of_kind.map(cell).collect::<Vec<_>>().join("<br>")
            };
            let signature = code_cell(&format!("{prefix}{}", self.signature(function, prefix)));
            let [requires, ensures] = [ContractKind::Requires, ContractKind::Ensures].map(clauses);
            format!("| {signature} | {requires} | {ensures} |\n")
        };
        let rows = |functions: &[Function]| {
            functions
                .iter()
                .filter(|function| !function.contracts.is_empty())
                .map(row)
                .collect()
        };
        let one = |decl: &Decl| match decl {
            Decl::Function(function) => rows(std::slice::from_ref(function)),
            Decl::Trait(of) => rows(&of.methods),
            Decl::Impl(of) => rows(&of.methods),
            Decl::Mod(module) => {
                self.contract_rows(&module.decls, &format!("{prefix}{}.", module.name.name))
            }
            _ => String::new(),
        };
        decls.iter().map(one).collect()
    }
}

/// A doc comment's sentences, and then its examples as code.
fn prose(doc: &Doc) -> String {
    let (mut sentences, mut examples) = (Vec::new(), Vec::new());
    let mut lines = doc.iter().flat_map(|doc| doc.lines());
    while let Some(line) = lines.next() {
        if let Some(example) = line.trim_start().strip_prefix("example:") {
            examples.push(example.trim());
        } else if line.trim_start().starts_with("> ") {
            examples.push(line.trim());
            examples.extend(lines.next());
        } else {
            sentences.push(line);
        }
    }
    let examples = match examples.is_empty() {
        true => String::new(),
        false => paragraph("Examples:") + &code_block(&examples.join("\n")),
    };
    paragraph(&sentences.join("\n")) + &examples
}

fn paragraph(text: &str) -> String {
    match text.trim() {
        "" => String::new(),
        text => format!("\n{text}\n"),
    }
}

/// A run of backticks that `code` does not hold, so that the code stays code.
fn fence(code: &str, shortest: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

fn code_block(code: &str) -> String {
    format!("\n{0}sno\n{code}\n{0}\n", fence(code, 3))
}

fn code_cell(code: &str) -> String {
    let code = code
        .lines()
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ")
        .replace('|', "\\|");
    format!("{0}{code}{0}", fence(&code, 1))
}
