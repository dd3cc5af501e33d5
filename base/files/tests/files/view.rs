//! A view has every edit that was finished before its refresh, with a watch or without.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sno_files::{Policy, Selection, Stamp, View, WatchLimits, is_source};
use tempfile::TempDir;

const SOURCES: Selection = Selection {
    takes_file: is_source,
    enters_folder: |_| true,
    max_entries: 10_000,
};

struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        fs::create_dir_all(project.at("")).unwrap();
        project
    }

    fn at(&self, path: &str) -> PathBuf {
        let top = self.0.path().canonicalize().unwrap();
        top.join("above/root").join(path).components().collect()
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    /// With no folders allowed, it goes by stamps alone.
    fn reader(&self, selection: Selection, max_folders: usize) -> Reader {
        let policy = Policy::new(&self.at("home"), &[]);
        let mut view = View::new(&self.at(""), policy, selection);
        view.start_watching(WatchLimits {
            max_folders,
            max_trust: Duration::MAX,
        });
        let texts = BTreeMap::new();
        Reader { view, texts }
    }
}

/// Reads only what its view names as changed.
struct Reader {
    view: View,
    texts: BTreeMap<String, String>,
}

impl Reader {
    fn texts(&mut self) -> Vec<String> {
        for name in self.view.refresh() {
            match self.view.read(&name) {
                Some(bytes) => self.texts.insert(name, String::from_utf8(bytes).unwrap()),
                None => self.texts.remove(&name),
            };
        }
        let texts = self.texts.iter();
        texts.map(|(name, text)| format!("{name}={text}")).collect()
    }

    /// Afterwards only an event or a new stamp can tell of a change.
    fn settle(&mut self) {
        for _ in 0..2 {
            std::thread::sleep(Duration::from_millis(60));
            self.texts();
        }
    }
}

#[test]
fn random_edits_leave_a_view_as_a_fresh_one() {
    let mut random = fastrand::Rng::with_seed(1);
    let project = Project::new();
    let mut readers = [0, 100, 100].map(|max_folders| project.reader(SOURCES, max_folders));
    for round in 0..600 {
        let mut place = || {
            let folder = ["", "a/", "a/b/", "c/", "c/x.sno/"][random.usize(..5)];
            let name = ["x.sno", "y.sno", "z.txt", ".tmp", "a", "b", "c"][random.usize(..7)];
            project.at(&format!("{folder}{name}"))
        };
        let (path, other) = (place(), place());
        // An edit that the system refuses is no edit.
        _ = match random.usize(..12) {
            0 | 1 => fs::create_dir_all(path.parent().unwrap()),
            2 | 3 => fs::rename(path, other),
            4 => fs::rename(&path, &other).and_then(|()| fs::rename(other, path)),
            5 => fs::remove_file(&path).or_else(|_| fs::remove_dir_all(path)),
            6 => symlink("/nowhere/at/all", path),
            7 => {
                let rules = ["", "y.sno", "b/"][random.usize(..3)];
                fs::write(path.with_file_name(".gitignore"), rules)
            }
            _ => fs::write(path, format!("{round:03}")),
        };
        let fresh = project.reader(SOURCES, 0).texts();
        for reader in &mut readers {
            if random.usize(..3) > 0 {
                assert_eq!(reader.texts(), fresh, "round {round}");
            }
        }
        if round % 100 == 99 {
            readers[round / 100 % 3].settle();
        }
    }
    let watched = readers.map(|reader| reader.view.is_watched());
    assert_eq!(watched, [false, true, true]);
}

#[test]
fn no_save_is_late_even_behind_many_other_events() {
    let project = Project::new();
    project.write("a.sno", "");
    let mut reader = project.reader(SOURCES, 100);
    reader.settle();
    for round in 0..300 {
        let others = if round == 100 { 5000 } else { round % 20 };
        for other in 0..others {
            fs::File::create(project.0.path().join(format!("above/root/{other}.log"))).unwrap();
        }
        project.write("a.sno", &round.to_string());
        assert_eq!(reader.texts(), [format!("a.sno={round}")]);
    }
}

#[test]
fn only_what_changed_is_named() {
    for max_folders in [0, 100] {
        let project = Project::new();
        project.write("a.sno", "1");
        project.write("deep/b.sno", "1");
        let mut reader = project.reader(SOURCES, max_folders);
        reader.settle();
        assert_eq!(reader.view.refresh(), [""; 0]);
        assert!(!reader.view.is_due());
        assert_eq!(
            reader.view.stamp("a.sno"),
            Stamp::of_path(&project.at("a.sno"))
        );
        project.write("deep/.tmp", "2");
        fs::rename(project.at("deep/.tmp"), project.at("deep/b.sno")).unwrap();
        assert_eq!(reader.view.refresh(), ["deep/b.sno"]);
    }
}

#[test]
fn what_raises_no_event_is_seen_too() {
    let project = Project::new();
    project.write("deep/a.sno", "1");
    project.write("../.git/info/exclude", "");
    fs::hard_link(project.at("deep/a.sno"), project.at("../twin")).unwrap();
    let mut reader = project.reader(SOURCES, 100);
    reader.settle();
    project.write("../twin", "2");
    assert_eq!(reader.texts(), ["deep/a.sno=2"]);
    project.write("../.git/info/exclude", "a.sno");
    assert_eq!(reader.texts(), [""; 0]);

    reader.settle();
    let top = project.0.path();
    fs::rename(top.join("above"), top.join("moved")).unwrap();
    project.write("deep/a.sno", "3");
    reader.settle();
    project.write("deep/a.sno", "4");
    assert_eq!(reader.texts(), ["deep/a.sno=4"]);
}

#[test]
fn closed_files_and_what_lies_past_the_bound_stay_out() {
    let project = Project::new();
    project.write("a.sno", "PuTTY-User-Key-File-3: ssh-ed25519");
    project.write("b.sno", &" ".repeat((1 << 20) + 1));
    for name in ["home/a.sno", "x.sno", "y.sno"] {
        project.write(name, "1");
    }
    let mut few = SOURCES;
    few.max_entries = 5;
    let mut reader = project.reader(few, 0);
    assert_eq!(reader.texts(), ["x.sno=1"]);
    assert!(reader.view.is_cut());
}

#[test]
fn of_too_many_files_the_source_is_kept() {
    let project = Project::new();
    for name in ["a.png", "b.json", "c.csv", "d.md", "z.vue"] {
        project.write(name, "1");
    }
    let mut all = SOURCES;
    all.takes_file = |_| true;
    let mut view = project.reader(all, 0).view.keeping_at_most(2);
    view.refresh();
    assert_eq!(Vec::from_iter(view.names()), ["d.md", "z.vue"]);
    let said = view.left_out([].into_iter()).in_full().unwrap();
    assert_eq!(said, "Not searched: 3 beyond the index's bound (b.json).");
}

/// For each inotify instance of this process that watches the first folder, which of them it watches.
#[cfg(target_os = "linux")]
fn watchers_of(folders: &[PathBuf]) -> Vec<Vec<bool>> {
    use std::os::unix::fs::MetadataExt;
    let descriptors = fs::read_dir("/proc/self/fdinfo").unwrap().flatten();
    let described = descriptors.flat_map(|entry| fs::read_to_string(entry.path()));
    let inode = |folder: &PathBuf| format!(" ino:{:x} ", folder.metadata().unwrap().ino());
    let watched =
        described.map(|text| folders.iter().map(|it| text.contains(&inode(it))).collect());
    watched.filter(|found: &Vec<bool>| found[0]).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn the_views_of_a_root_share_one_watcher_and_keep_only_the_watches_they_need() {
    let project = Project::new();
    project.write("src/a.sno", "1");
    project.write("target/b.sno", "1");
    let folders = ["", "src", "target"].map(|folder| project.at(folder));
    let mut narrow = SOURCES;
    narrow.enters_folder = |path| path != Path::new("target");
    let [mut wide, mut narrow] = [SOURCES, narrow].map(|it| project.reader(it, 100));
    wide.texts();
    narrow.settle();
    assert_eq!(watchers_of(&folders), [[true, true, true]]);
    drop(wide);
    assert_eq!(watchers_of(&folders), [[true, true, false]]);
    project.write("src/a.sno", "2");
    assert_eq!(narrow.texts(), ["src/a.sno=2"]);
}
