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
/// How many half-typed forms of each program are asked about. `CUTS=N` asks about more.
const CUTS: usize = 2;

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

        let observe = |renames: &[(String, String)]| -> Result<String, Failed> {
            let subject = Subject::read(&root, ENTRY)?;
            let program = self.toolchain.check(&subject, Mode::Program, &files.reach);
            let mut seen = format!(
                "{:?}",
                program.errors().map(|it| it.code).collect::<Vec<_>>()
            );
            if is_valid && !case.needs_sandbox() {
                let outcome = self
                    .toolchain
                    .run(&program, &Run::from(files.job.clone()), &());
                let errors = outcome.result.as_ref().err().into_iter().flatten();
                let codes: Vec<_> = errors.map(|report| report.code).collect();
                seen = format!("{} {codes:?} {}", outcome.stdout(), outcome.stderr);
            }
            Ok(renames
                .iter()
                .fold(seen, |seen, (old, new)| seen.replace(new, old)))
        };
        let mut renames = Vec::new();
        let before = observe(&renames)?;
        rename_all(&mut project, is_valid, &mut renames, case)?;
        let after = observe(&renames)?;
        if is_valid && after != before {
            let text = std::fs::read_to_string(root.path().join(ENTRY))?;
            return Err(format!("expected\n{before}\nbut got\n{after}\nfrom\n{text}").into());
        }
        Ok(())
    }

    pub fn half_typed(&self, case: &Case) -> Result<(), Failed> {
        let files = self.project(case, case.source.as_bytes())?;
        let root = Root::new(files.folder.path())?;
        let (path, source) = (root.path().join(ENTRY), &case.source);
        let mut project = Project::confined(&self.toolchain, root);
        let mut random = fastrand::Rng::with_seed(source.len() as u64);
        let cuts = std::env::var("CUTS").map_or(Ok(CUTS), |count| count.parse())?;
        for turn in 0..cuts {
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
            }
            requests::rename_at(snapshot, document, cut as u32);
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

/// Gives each a longer or a shorter name than it had, and lists the pairs.
fn rename_all(
    project: &mut Project,
    is_valid: bool,
    renames: &mut Vec<(String, String)>,
    case: &Case,
) -> Result<(), Failed> {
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
    Ok(())
}

/// A program that takes apart what `show` gives, or reads JSON, rightly depends on those names.
fn reads_constructor_names(case: &Case) -> bool {
    case.source.contains("from_json")
}
