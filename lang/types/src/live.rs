//! Reads the library from `SNO_STD_DIR`, so that an edit of it needs no build.

use sno_std::LibraryFile;
use std::sync::LazyLock;

type Files = &'static [LibraryFile];

pub static SOURCES: LazyLock<(Files, Files)> = LazyLock::new(|| {
    let Ok(dir) = std::env::var("SNO_STD_DIR") else {
        return (sno_std::SOURCES, sno_std::SYSTEM_SOURCES);
    };
    let read =
        |path: String| -> &'static str { std::fs::read_to_string(&path).expect(&path).leak() };
    let mut lists = read(format!("{dir}/src/lib.rs"))
        .split("= sources!(")
        .skip(1)
        .map(|list| {
            let list = list.split([',', ')']).next().unwrap();
            let names = list.split('"').skip(1).step_by(2);
            let files = names.map(|name| LibraryFile {
                name,
                text: read(format!("{dir}/sno/{name}.sno")),
            });
            files.collect::<Vec<_>>()
        });
    let mut common = lists.next().unwrap();
    common.push(LibraryFile {
        name: "shared",
        text: sno_std::SOURCES.last().unwrap().text,
    });
    (&*common.leak(), &*lists.next().unwrap().leak())
});
