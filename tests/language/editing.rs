//! What an editor does to each program: it renames every name, and asks about half-typed text.

use std::path::PathBuf;

use libtest_mimic::Failed;
use sno_ide::{Address, DocId, Kind, Project, Refusal, Snapshot, Symbol};
use sno_syntax::token::Kind as TokenKind;
use sno_toolchain::{Fixes, Mode, Root, Run, Subject};

use crate::case::Case;
use crate::requests;
use crate::verify::{ENTRY, Verifier};

/// Every new name holds it, and no program does.
const MARK: &str = "zqx";

impl Verifier {
    /// The checker and `lang/ide` agree on each name. Then all are renamed, one after another, and
    /// the program does what it did.
    pub fn with_every_name_changed(&self, case: &Case) -> Result<(), Failed> {
        let files = self.project(case, case.source.as_bytes())?;
        let root = Root::new(files.folder.path())?;
        let entry = Address::File(root.path().join(ENTRY));
        let mut project = Project::confined(&self.toolchain, root.clone());
        let snapshot = project.refresh();
        let main = snapshot.open(&entry).map_err(|error| error.message)?;
        let is_valid = agrees_with_the_checker(snapshot, main)?;

        if is_valid {
            rename_to_taken_names(&mut project, &entry, case)?;
        }
        let renames = rename_all(&mut project, is_valid, case)?;
        if !is_valid || case.needs_sandbox() {
            return Ok(());
        }

        let subject = Subject::read(&root, ENTRY)?;
        let program = self.toolchain.check(&subject, Mode::Program, &files.reach);
        let outcome = self
            .toolchain
            .run(&program, &Run::from(files.job.clone()), &());
        let errors = outcome.result.as_ref().err().into_iter().flatten();
        let codes: Vec<&str> = errors.map(|report| report.code.as_str()).collect();
        let undo = |output: String, (old, new): &(String, String)| output.replace(new, old);
        let output = renames.iter().fold(outcome.stdout().to_string(), undo);
        if output != case.output || !case.errors.iter().map(|it| &it.code).eq(&codes) {
            let text = program.sources.entry().text();
            return Err(format!(
                "expected\n{}\nbut got\n{output} {codes:?}\nfrom\n{text}",
                case.output
            )
            .into());
        }
        Ok(())
    }

    pub fn half_typed(&self, case: &Case) -> Result<(), Failed> {
        let files = self.project(case, case.source.as_bytes())?;
        let root = Root::new(files.folder.path())?;
        let (path, source) = (root.path().join(ENTRY), &case.source);
        let mut project = Project::confined(&self.toolchain, root);
        let mut random = fastrand::Rng::with_seed(source.len() as u64);
        let types_everywhere = std::env::var_os("EVERYWHERE").is_some();
        for turn in 0..tries()? {
            let cut = source.floor_char_boundary(random.usize(..=source.len()));
            // The rest of the line is missing, or the rest of the file.
            let rest = source[cut..].find('\n').filter(|_| turn % 2 == 0);
            let text = [&source[..cut], rest.map_or("", |end| &source[cut + end..])].concat();
            project.set_text(&path, Some(&text));
            let snapshot = project.refresh();
            let document = snapshot
                .open(&Address::File(path.clone()))
                .map_err(|it| it.message)?;
            requests::of_file(snapshot, document);
            for offset in 0..=text.len() as u32 {
                requests::at(snapshot, document, offset);
                if types_everywhere {
                    requests::typing_at(snapshot, document, offset);
                }
            }
            requests::rename_at(snapshot, document, cut as u32);
            requests::typing_at(snapshot, document, cut as u32);
        }
        Ok(())
    }
}

fn name_starts(text: &str) -> Vec<u32> {
    let mut tokens = sno_syntax::lex(text).tokens;
    tokens.retain(|token| matches!(token.kind, TokenKind::Lower | TokenKind::Upper));
    tokens.iter().map(|token| token.start).collect()
}

/// Also says whether the program checks.
fn agrees_with_the_checker(snapshot: &mut Snapshot, main: DocId) -> Result<bool, Failed> {
    let program = snapshot.check(main, Fixes::NotSought).ok_or("no check")?;
    for start in name_starts(program.sources.entry().text()) {
        let Some(defined) = program.definition_at(start) else {
            continue;
        };
        let ours = snapshot.symbol_at(main, start).map(|found| found.symbol);
        let file = program
            .sources
            .files()
            .find(|(_, file)| file.id == defined.file);
        let address = match file {
            Some((identity, _)) => Address::File(PathBuf::from(identity)),
            None => Address::Library(sno_std::SOURCES[defined.file.0 as usize].name),
        };
        let home = snapshot.open(&address).map_err(|error| error.message)?;
        let theirs = snapshot
            .symbol_at(home, defined.start)
            .map(|found| found.symbol);
        // The checker places `result` at its clause.
        if ours != Some(Symbol::BuiltIn("result".into()))
            && (ours != theirs || ours.is_none() && program.is_valid())
        {
            let (line, col) = program.sources.entry().line_col(start);
            return Err(
                format!("at {line}:{col}, {ours:?} is not the checker's {theirs:?}").into(),
            );
        }
    }
    Ok(program.is_valid())
}

/// Tries names that the program has already. Those that are not refused must do no harm.
fn rename_to_taken_names(
    project: &mut Project,
    entry: &Address,
    case: &Case,
) -> Result<(), Failed> {
    let mut random = fastrand::Rng::with_seed(case.source.len() as u64);
    for _ in 0..tries()? {
        let snapshot = project.refresh();
        let main = snapshot.open(entry).map_err(|error| error.message)?;
        let document = snapshot.document(main).clone();
        let starts = name_starts(document.text());
        let mut pick = || snapshot.symbol_at(main, *random.choice(&starts)?);
        let (Some(found), Some(other)) = (pick(), pick()) else {
            continue;
        };
        // A name that is printed could not be told from its namesake afterwards.
        let is_shown = snapshot.describe(&found).kind == Kind::Constructor
            || (case
                .output
                .split(|c: char| !c.is_alphanumeric() && c != '_'))
            .any(|word| word == document.slice(found.span));
        if !is_shown && let Ok(rename) = snapshot.rename(&found, document.slice(other.span)) {
            rename.apply()?;
        }
    }
    let snapshot = project.refresh();
    let main = snapshot.open(entry).map_err(|error| error.message)?;
    agrees_with_the_checker(snapshot, main).map(drop)
}

/// How many clashing names and half-typed forms each program gets. `TRIES=N` asks for more.
fn tries() -> Result<usize, Failed> {
    Ok(std::env::var("TRIES").map_or(Ok(4), |count| count.parse())?)
}

/// Gives each a longer or a shorter name than it had, and lists the pairs.
fn rename_all(
    project: &mut Project,
    is_valid: bool,
    case: &Case,
) -> Result<Vec<(String, String)>, Failed> {
    let mut renames = Vec::new();
    let snapshot = project.refresh();
    let files = snapshot.open_all().into_iter();
    let addresses: Vec<Address> = files
        .map(|id| snapshot.document(id).address.clone())
        .collect();
    for address in addresses {
        let mut done = 0;
        loop {
            let snapshot = project.refresh();
            let id = snapshot.open(&address).map_err(|error| error.message)?;
            let document = snapshot.document(id).clone();
            let names = name_starts(document.text())
                .into_iter()
                .enumerate()
                .skip(done);
            let mut names = names.filter_map(|(position, start)| {
                let found = snapshot.symbol_at(id, start)?;
                let is_due = !document.slice(found.span).contains(MARK)
                    && snapshot.can_rename(&found).is_ok();
                is_due.then_some((position, found))
            });
            let Some((position, found)) = names.next() else {
                break;
            };
            done = position + 1;
            let (old, kind) = (document.slice(found.span), snapshot.describe(&found).kind);
            if kind == Kind::Constructor && reads_constructor_names(case) {
                continue;
            }
            let first = match old {
                _ if old.starts_with("rule_") => "rule_",
                _ if old.starts_with(char::is_uppercase) => "A",
                _ => "",
            };
            let padding = if renames.len() % 2 == 0 {
                "_"
            } else {
                "_with_a_long_name_"
            };
            let new = format!("{first}{MARK}{}{padding}", renames.len());
            match snapshot.rename(&found, &new) {
                Ok(rename) => rename.apply()?,
                Err(Refusal::Unparsed(_)) => continue,
                Err(_) if !is_valid => continue,
                Err(refusal) => return Err(format!("{old}: {refusal}\n{}", document.text()).into()),
            }
            renames.push((old.to_owned(), new));
        }
    }
    Ok(renames)
}

/// A program that reads JSON rightly depends on those names.
fn reads_constructor_names(case: &Case) -> bool {
    case.source.contains("from_json")
}
