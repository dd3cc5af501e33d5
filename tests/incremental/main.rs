//! Seeded edits of a project: a check that reuses analyses always equals a fresh one, and both equal
//! a check of all the files together.
//!
//! `SEEDS=FROM..TO` chooses other seeds.

mod project;
mod reuse;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use sno_syntax::{Code, Report};
use sno_types::{
    Analysis, Checked, Digest, Import, Loaded, Loader, NoImports, Options, Session, Source, Store,
};

use project::Project;

#[derive(Default)]
struct Kept(Mutex<HashMap<Digest, Arc<Analysis>>>);

impl Store for Kept {
    fn get(&self, key: Digest) -> Option<Arc<Analysis>> {
        self.0.lock().unwrap().get(&key).cloned()
    }

    fn put(&self, key: Digest, analysis: Arc<Analysis>, _: bool) {
        self.0.lock().unwrap().insert(key, analysis);
    }
}

#[derive(Default)]
struct Files(BTreeMap<String, String>);

impl Files {
    fn source(&self, name: &str) -> Option<Source> {
        let text = self.0.get(name)?;
        Some(Source::new(name.into(), name.into(), None, text.as_bytes()))
    }

    fn check(&mut self, session: &mut Session, name: &str, options: Options) -> Checked {
        session.check(self.source(name).unwrap(), options, self)
    }
}

impl Loader for Files {
    fn load(&mut self, importer: &str, import: Import<'_>) -> Loaded {
        let (Import::File(name) | Import::Package(name)) = import;
        match self.source(name) {
            Some(source) => Ok(source.into()),
            None => NoImports.load(importer, import),
        }
    }
}

fn on_large_stack(work: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    thread.spawn(work).unwrap().join().unwrap();
}

/// All that a user can see of a check.
fn seen(checked: &Checked) -> (bool, Vec<Report>, Vec<String>) {
    let names = checked.names.iter();
    let mut facts: Vec<String> = names.map(|it| format!("{} : {}", it.name, it.ty)).collect();
    let mut unbound = checked.unbound.clone();
    unbound.sort();
    facts.extend(unbound);
    facts.extend(checked.capabilities.iter().map(|it| it.function.to_owned()));
    (checked.is_valid(), checked.reports(), facts)
}

/// What `main` gives, or where it fails.
fn result(checked: &Checked) -> Option<String> {
    let program = checked.program()?;
    let options = sno_lower::Options::default();
    let lowered = sno_lower::Lowering::new().lower(program, program.main()?, options);
    let lowered = match lowered {
        Ok(lowered) => lowered,
        Err(error) => return Some(format!("{:?}", checked.sources.report(&error))),
    };
    let wasm = sno_wasm::emit(&lowered.module);
    let (ending, transcript) =
        sno_exec::interpret(&wasm, &Default::default(), sno_exec::FuelLimit::Full);
    let own = lowered
        .sites
        .iter()
        .filter(|it| !program.is_library_span(**it));
    let mut places: Vec<_> = own.map(|it| checked.sources.slice(*it)).collect();
    places.sort_unstable();
    places.dedup();
    Some(format!(
        "{} {:?} {places:?}",
        transcript.text(),
        ending.unwrap().result.ok()
    ))
}

#[test]
fn an_incremental_check_equals_a_fresh_one() {
    let seeds = std::env::var("SEEDS").map_or(0..8, |range| {
        let (from, to) = range.split_once("..").expect("SEEDS=FROM..TO");
        from.parse().unwrap()..to.parse().unwrap()
    });
    on_large_stack(move || {
        // By whether it was valid, and whether its files were checked apart.
        let mut counts = [[0; 2]; 2];
        for seed in seeds {
            let (mut project, store) = (Project::new(seed), Arc::new(Kept::default()));
            for step in 0..40 {
                project.edit();
                let mut files = project.files();
                let mut session = Session::new(store.clone());
                for entry in project.entries() {
                    let context =
                        format!("seed {seed}, step {step}, {entry}\n{}", project.listing());
                    let checked =
                        compare(&mut files, &mut session, &entry, step % 3 == 0, &context);
                    counts[usize::from(checked.is_valid())][usize::from(checked.is_modular())] += 1;
                }
            }
        }
        assert!(
            counts.as_flattened().iter().all(|count| *count >= 20),
            "{counts:?}"
        );
    });
}

fn compare(
    files: &mut Files,
    session: &mut Session,
    entry: &str,
    tests: bool,
    context: &str,
) -> Checked {
    let options = Options {
        tests,
        ..Options::default()
    };
    let checked = files.check(session, entry, options);
    let fresh = files.check(&mut Session::default(), entry, options);
    assert_eq!(seen(&checked), seen(&fresh), "{context}");
    assert_eq!(
        format!("{:?}", checked.tests),
        format!("{:?}", fresh.tests),
        "{context}"
    );
    assert_eq!(
        checked.outline_digest(),
        fresh.outline_digest(),
        "{context}"
    );

    let is_of_import = |code| matches!(code, Code::ImportNotFound | Code::ImportCycle);
    if checked.is_modular() && !tests && !checked.errors().any(|error| is_of_import(error.code)) {
        let together = sno_types::check_with_systems(&checked);
        assert!(!together.is_modular());
        assert_eq!(seen(&checked), seen(&together), "{context}");
        assert_eq!(result(&checked), result(&together), "{context}");
    }
    checked
}
