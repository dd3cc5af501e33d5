//! A project in a string. A line `--# name.sno` starts a file, and text before any is `main.sno`.
//! `$0` is the cursor.

use std::fs;
use std::path::PathBuf;

use sno_config::{Home, Settings};
use sno_ide::{Address, DocId, Found, Project, Snapshot};
use sno_toolchain::{Root, Toolchain};
use tempfile::TempDir;

pub struct Fixture {
    pub project: Project,
    pub toolchain: Toolchain,
    /// The file and the offset. Without a `$0`, the start of the first file.
    pub cursor: (String, u32),
    folder: TempDir,
}

/// Runs a test on a stack that the compiler can use.
pub fn with<T: Send>(text: &str, test: impl FnOnce(&mut Fixture) -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        let running = thread.spawn_scoped(scope, || test(&mut Fixture::new(text)));
        let ending = running.unwrap().join();
        ending.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

pub fn files(text: &str) -> Vec<(String, String)> {
    let mut files: Vec<(String, String)> = Vec::new();
    for line in text
        .strip_prefix('\n')
        .unwrap_or(text)
        .split_inclusive('\n')
    {
        if let Some(name) = line.strip_prefix("--# ") {
            files.push((name.trim().to_owned(), String::new()));
        } else if let Some((_, text)) = files.last_mut() {
            text.push_str(line);
        } else {
            files.push(("main.sno".to_owned(), line.to_owned()));
        }
    }
    files
}

impl Fixture {
    fn new(text: &str) -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        let toolchain =
            Toolchain::in_process(&Settings::defaults(Home::at(folder.path().join("home"))));
        fs::create_dir(folder.path().join("project")).unwrap();
        let root = toolchain.guard_own(Root::new(folder.path().join("project")).unwrap());
        let files = files(text);
        let mut fixture = Fixture {
            project: Project::confined(&toolchain, root).watched(),
            cursor: (files[0].0.clone(), 0),
            toolchain,
            folder,
        };
        for (name, text) in files {
            if let Some(offset) = text.find("$0") {
                fixture.cursor = (name.clone(), offset as u32);
            }
            fixture.write(&name, text.replace("$0", ""));
        }
        fixture
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.project.root().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The project as it is now, with the cursor's file and offset.
    pub fn at_cursor(&mut self) -> (&mut Snapshot, DocId, u32) {
        let address = Address::File(self.path(&self.cursor.0));
        let snapshot = self.project.refresh();
        let document = snapshot.open(&address).unwrap();
        (snapshot, document, self.cursor.1)
    }

    pub fn symbol(&mut self) -> (&mut Snapshot, Found) {
        let (snapshot, document, offset) = self.at_cursor();
        let found = snapshot.symbol_at(document, offset);
        (
            snapshot,
            found.expect("a name with a meaning at the cursor"),
        )
    }

    /// Where the name at the cursor is defined, as in `main.sno:1:1`. Empty if nowhere.
    pub fn definition(&mut self) -> String {
        let (snapshot, document, offset) = self.at_cursor();
        let found = snapshot.symbol_at(document, offset);
        let places = found.iter().flat_map(|found| snapshot.definitions(found));
        places
            .map(|place| place.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn references(&mut self) -> String {
        let (snapshot, found) = self.symbol();
        let all = snapshot.references(&found).all.into_iter();
        all.map(|it| it.place.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    }
}
