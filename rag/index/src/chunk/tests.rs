use sno_syntax::{FileId, Origin, SourceFile};

use super::*;

fn outline_of(chunks: &[Chunk]) -> Vec<(u32, &str)> {
    chunks
        .iter()
        .map(|chunk| (chunk.line, &*chunk.title))
        .collect()
}

fn program(text: &str, typed: &[&str]) -> Vec<Chunk> {
    let types = typed
        .iter()
        .map(|name| (name.to_string(), "Int -> Int".into()))
        .collect();
    let file = SourceFile::new(FileId(0), Origin::User, text);
    declarations(
        "a.sno",
        &file,
        &sno_syntax::parse_file(&file).module,
        &types,
    )
}

#[test]
fn markdown_is_cut_at_real_headings_only() {
    let page = "---\ntitle: x\n---\n# Top\n\n## C# ##\ntext\n````sh\n# comment\n```\n# more\n````\n\n\
                Second\n------\n#tag\n\n    # indented\n\n---\n# Alone";
    let expected = [(1, ""), (6, "C#, Top"), (14, "Second, Top"), (21, "Alone")];
    assert_eq!(outline_of(&sections(page, str::to_owned)), expected);
    let from_windows = format!("\u{FEFF}{}", page.replace('\n', "\r\n"));
    assert_eq!(
        sections(&from_windows, str::to_owned),
        sections(page, str::to_owned)
    );
}

#[test]
fn a_long_section_loses_nothing_and_keeps_its_lines() {
    let rows: Vec<String> = (2..900).map(|line| format!("row {line}")).collect();
    let page = format!("# T\n{}\n{}", rows.join("\n"), "é".repeat(4000));
    let chunks = sections(&page, str::to_owned);
    for chunk in &chunks {
        assert!(chunk.text.len() <= PIECE_BYTES);
        let first = chunk.text.lines().next().unwrap();
        assert!(
            page.lines()
                .nth(chunk.line as usize - 1)
                .unwrap()
                .starts_with(first)
        );
    }
    let joined: String = chunks
        .iter()
        .map(|chunk| chunk.text.replace('\n', ""))
        .collect();
    assert_eq!(joined, page.replace('\n', ""));
}

#[test]
fn a_declaration_has_its_comment_and_its_type() {
    let text = "import \"b.sno\"\n\n--- Twice as much.\ndouble x = x * 2\n\nShape = Dot | Box Int\n\
                mod Units\n  milli : Int -> Int\n  milli x = x * 1000\ntest \"doubles\" = double 1 == 2\n";
    let chunks = program(text, &["double", "Units.milli"]);
    let expected = [
        (1, ""),
        (3, "double"),
        (6, "Shape"),
        (7, "Units"),
        (8, "Units.milli"),
        (10, "doubles"),
    ];
    assert_eq!(outline_of(&chunks), expected);
    assert_eq!(
        chunks[1].text,
        "double : Int -> Int\n--- Twice as much.\ndouble x = x * 2"
    );
    assert_eq!(chunks[4].text, "  milli : Int -> Int\n  milli x = x * 1000");
}

#[test]
fn every_word_of_a_broken_program_is_in_a_chunk() {
    let whole = "-- héad\narea w h = w * h\n\n--- Doc.\nsize [] = 0\nsize (x:xs) = 1 + size xs\nmod M\n  f = \"s\"\n";
    for (at, _) in whole.char_indices() {
        for damage in ["(", "\"", "{-", "\n  ", "= ="] {
            let text = [&whole[..at], damage, &whole[at..]].concat();
            let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            let kept: String = program(&text, &[])
                .iter()
                .map(|chunk| letters(&chunk.text))
                .collect();
            assert_eq!(kept, letters(&text), "{text}");
        }
    }
}

#[test]
fn an_entry_hides_the_blocks_of_its_test() {
    let page = "# Topic\nignored\n## A `bad` name\nWhy.\n```error\ncode: message\n```\n```file b.sno\nsecret\n```\n\
                ```broken\n## code\n```\n";
    let chunks = entries(Scope::Traces, page, str::to_owned);
    assert_eq!(chunks.len(), 1);
    assert_eq!(chunks[0].source, "a-bad-name");
    assert_eq!(
        chunks[0].text,
        "A `bad` name\nWhy.\nError: code: message\nBroken:\n```\n## code\n```"
    );
}

#[test]
fn the_gist_is_the_title_and_the_prose() {
    let chunks = sections("# Sums\nAdd.\n```\nsum [1]\n```\nDone.", str::to_owned);
    assert_eq!(chunks[0].gist(), "Sums\n# Sums\nAdd.\nDone.");
}

#[test]
fn a_long_module_name_is_not_copied_whole_for_each_member() {
    let module = format!("M{}", "a".repeat(5000));
    let member = format!("{module}.f");
    let chunks = program(&format!("mod {module}\n  f x = x\n"), &[&member]);
    assert_eq!(chunks.last().unwrap().text, "  f x = x");
}
