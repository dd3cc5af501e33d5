//! The `import` lines that are offered for a name.

use crate::fixture;

/// The first file, with each of them added.
fn with_imports(text: &str, name: &str) -> Vec<String> {
    fixture::with(text, |fixture| {
        let (snapshot, document, _) = fixture.at_cursor();
        let imports = snapshot.imports_for(document, name);
        let added = imports.iter().map(|import| {
            let mut text = snapshot.document(document).text().to_owned();
            text.insert_str(import.fix.span.start as usize, &import.fix.replacement);
            text
        });
        added.collect()
    })
}

#[test]
fn only_a_file_that_would_bring_the_name_is_offered() {
    let project = "
--# src/main.sno
f = vent
--# far/away.sno
vent = 1
main = 1
--# src/near.sno
vent = 2
--# hidden.sno
export (other)
other = 1
vent = 3
--# inner.sno
mod M
  vent = 4
--# circle.sno
import \"src/main.sno\"
vent = 5
";
    assert_eq!(
        with_imports(project, "vent"),
        [
            "import \"near.sno\"\n\nf = vent\n",
            "import \"../far/away.sno\"\n\nf = vent\n"
        ]
    );
    assert!(with_imports(project, "main").is_empty());
    assert!(with_imports("import \"a.sno\"\n--# a.sno\nT = A | B\n", "T").is_empty());
}

#[test]
fn the_line_goes_where_it_is_read() {
    for (before, after) in [
        ("#!/bin/sno\n", "#!/bin/sno\nimport \"a.sno\"\n"),
        ("--- Doc\n", "import \"a.sno\"\n\n--- Doc\n"),
        (
            "import \"b.sno\" -- b\n",
            "import \"b.sno\" -- b\nimport \"a.sno\"\n",
        ),
        (
            "import \"b.sno\" {-\n-}\n",
            "import \"a.sno\"\nimport \"b.sno\" {-\n-}\n",
        ),
    ] {
        let project = format!("{before}f = On\n--# a.sno\nSwitch = On | Off\n--# b.sno\n");
        assert_eq!(with_imports(&project, "On"), [format!("{after}f = On\n")]);
    }
}
