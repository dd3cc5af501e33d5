//! Both searches read all of a project's text, and say what they did not read.

use std::fs;
use std::os::unix::fs::symlink;

use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
use serde_json::{Value, json};
use sno_tests::commands::private_key;
use sno_tests::{Client, Fixture};

use crate::{assert_holds, files_in_both, found, list, unified};

/// What each search says that it left out, which must be the same.
#[track_caller]
pub fn left_out(client: &mut Client) -> Value {
    let code = client.call("search_code", json!({"query": "unicorn"})).ok();
    let all = unified(client, "unicorn");
    assert_eq!(code.structured["left_out"], all["left_out"]);
    if let Some(said) = code.text.lines().find(|it| it.starts_with("Not searched")) {
        assert!(list(&all["notes"]).contains(&json!(said)), "{all}");
    }
    all["left_out"].clone()
}

#[test]
fn text_is_found_whatever_its_name() {
    let fixture = Fixture::new();
    let names = "App.vue App.svelte a.mts a.dart a.proto main.tf blink.ino MAIN.CPP NOTES.MD \
        Makefile Dockerfile Dockerfile.dev LICENSE bin/deploy a.unheard-of CMakeLists.txt \
        credentials.py secrets.md example.env a.csv Cargo.lock src/target/arm.c bin/env \
        app.env.ts secrets/vault.py env.test.js";
    let mut names: Vec<&str> = names.split(' ').collect();
    names.sort_unstable();
    for name in &names {
        fixture.write(name, "first\nthe quokka\n");
    }
    let mut client = fixture.mcp();
    assert_eq!(files_in_both(&mut client, "quokka"), names);
    assert_eq!(left_out(&mut client), Value::Null);
    let docs = client.call("search_code", json!({"query": "quokka", "scope": "docs"}));
    assert_eq!(
        crate::places(&docs),
        ["LICENSE:2", "NOTES.MD:2", "secrets.md:2"]
    );
}

#[test]
fn generated_files_and_data_are_found_after_the_code() {
    let fixture = Fixture::new();
    let mentions = "quokka\n".repeat(500);
    for name in ["Cargo.lock", "package-lock.json", "app.js.map", "a.csv"] {
        fixture.write(name, &mentions);
    }
    fixture.write("bundle.js", "function quokka(){};".repeat(5000));
    fixture.write("yarn.lock", "wombat@1.0");
    let aside = "// Some other words, and in passing the quokka.\n\n\n";
    fixture.write("tests/z.ts", aside.repeat(6));
    let mut client = fixture.mcp();
    let best = found(&mut client, "quokka");
    assert!(
        best.len() == 5 && best.iter().all(|it| it.starts_with("tests/z.ts")),
        "{best:?}"
    );
    assert_eq!(
        unified(&mut client, "quokka")["hits"][0]["source"],
        "tests/z.ts"
    );
    assert_eq!(files_in_both(&mut client, "wombat"), ["yarn.lock"]);
}

#[test]
fn a_reply_counts_what_was_left_out_and_names_nothing_that_is_closed() {
    let fixture = Fixture::new();
    let inside = |name: &str| fixture.root().join(name);
    for name in [
        "kept.c",
        ".github/ci.yml",
        "dist/a.js",
        "node_modules/a.js",
        "server.key",
        "id_rsa",
        "terraform.tfstate",
        "terraform.tfstate.backup",
        "prod.tfvars",
        "aws/credentials",
        "prod.env",
        "prod.env.local",
        "env.production",
        "secrets.prod.yaml",
        "secrets/db_password.txt",
        "terraform.tfstate.1700000000.backup",
        "venv/lib/python3.12/site-packages/a.py",
    ] {
        fixture.write(name, "quokka");
    }
    fixture.write("deploy.tf", format!("quokka\n{}", private_key()));
    fixture.write("account", private_key());
    fixture.write(".gitignore", "account\ndist/\n");
    fixture.write("logo.png", b"quokka\0\x89");
    fs::write(inside("dump.sql"), " ".repeat((16 << 20) + 1)).unwrap();
    symlink("kept.c", inside("link.c")).unwrap();
    let mut client = fixture.mcp();
    assert_eq!(files_in_both(&mut client, "quokka"), ["kept.c"]);
    let expected = json!([
        {"reason": "too_large", "count": 1, "example": "dump.sql"},
        {"reason": "hidden", "count": 2},
        {"reason": "ignored", "count": 2, "example": "dist/"},
        {"reason": "dependencies", "count": 2, "example": "node_modules/"},
        {"reason": "link", "count": 1, "example": "link.c"},
        {"reason": "secret", "count": 13},
        {"reason": "binary", "count": 1, "example": "logo.png"},
    ]);
    assert_eq!(left_out(&mut client), expected);
    let mut text = |query: &str| client.call("search_code", json!({"query": query})).text;
    assert_holds(
        &text("unicorn"),
        &["No match", "2 hidden (any name", "1 binary (logo.png)."],
    );
    assert_holds(
        &text("quokka"),
        &["\nNot searched: 1 too large, 2 hidden, 2 ignored by git, "],
    );
}

#[test]
fn the_counts_follow_edits() {
    let fixture = Fixture::new();
    fixture.configure("[rag]\nwatch = true");
    let inside = |name: &str| fixture.root().join(name);
    fixture.write("a.bin", b"\0");
    let mut client = fixture.mcp();
    let binary = json!({"reason": "binary", "count": 1, "example": "a.bin"});
    // Once the times have settled, only events tell of a change.
    for _ in 0..2 {
        std::thread::sleep(std::time::Duration::from_millis(60));
        assert_eq!(left_out(&mut client), json!([binary]));
    }
    fixture.write(".github/ci.yml", "");
    let hidden = json!({"reason": "hidden", "count": 1});
    assert_eq!(left_out(&mut client), json!([hidden, binary]));
    fixture.write("a.bin", "text");
    assert_eq!(left_out(&mut client), json!([hidden]));
    fs::remove_dir_all(inside(".github")).unwrap();
    assert_eq!(left_out(&mut client), Value::Null);
}

#[test]
fn when_the_bound_cuts_it_is_data_that_stays_out() {
    let fixture = Fixture::new();
    let blank = " ".repeat(1 << 20);
    for number in 0..66 {
        fixture.write(format!("data/{number}.csv"), &blank);
    }
    fixture.write("z.vue", "quokka");
    let mut client = fixture.mcp();
    assert_eq!(files_in_both(&mut client, "quokka"), ["z.vue"]);
    let code = client.call("search_code", json!({"query": "unicorn"}));
    assert_holds(
        &code.text,
        &["Not searched: 3 beyond the index's bound (data/"],
    );
    let all = &unified(&mut client, "unicorn")["left_out"][0];
    assert_eq!(
        (&all["reason"], &all["count"]),
        (&json!("beyond_bound"), &json!(58))
    );
}

#[test]
fn words_are_found_in_older_encodings() {
    let fixture = Fixture::new();
    let cases = [
        (WINDOWS_1252, "Le résumé est prêt.", "résumé"),
        (WINDOWS_1252, "Größe der Tür", "größe"),
        (GBK, "计算订单的总价格", "订单"),
        (BIG5, "計算臺灣所有訂單的總價格", "臺灣"),
        (SHIFT_JIS, "東京までの距離を返します", "東京"),
        (EUC_KR, "주문의 합계", "주문"),
        (
            WINDOWS_1251,
            "Возвращает длину пути. Если такого файла нет, то функция сообщает об ошибке.",
            "длину",
        ),
    ];
    let names = |number| ["lua", "md"].map(|ending| format!("{number}.{ending}"));
    for (number, (encoding, line, _)) in cases.iter().enumerate() {
        for name in names(number) {
            fixture.write(name, encoding.encode(&format!("-- {line}\r\nx = 1\r\n")).0);
        }
    }
    let mut client = fixture.mcp();
    for (number, (_, line, word)) in cases.iter().enumerate() {
        assert_eq!(files_in_both(&mut client, word), names(number), "{line}");
    }
    let shown = client.call("search_code", json!({"query": "订单"})).text;
    assert_holds(&shown, &["1:-- 计算订单的总价格\n2|x = 1\n"]);

    // A guess may be wrong, so "nothing matches" says that some were made.
    let guessed = json!([{"reason": "not_unicode", "count": 14, "example": "0.lua"}]);
    let missed = client.call("search_code", json!({"query": "naïve"}));
    assert_eq!(missed.structured["left_out"], guessed);
    assert_eq!(unified(&mut client, "naïve")["left_out"], guessed);
    assert_eq!(left_out(&mut client), Value::Null);
}

#[test]
fn a_file_is_found_by_its_name() {
    let fixture = Fixture::new();
    fixture.write("app/lib/cart.dart", "class Cart {}\n");
    fixture.write("app/lib/big_cart.dart", "class BigCart {}\n");
    fixture.write("app/main.dart", "\nimport 'lib/cart.dart';\n");
    for number in 0..7 {
        fixture.write(format!("part{number}/__init__.py"), "");
    }
    let mut client = fixture.mcp();
    let both = ["app/lib/cart.dart:1", "app/main.dart:2"];
    assert_eq!(found(&mut client, "cart.dart"), both);
    assert_eq!(found(&mut client, "./app/main.dart"), ["app/main.dart:1"]);
    let all = client.call("search_code", json!({"query": "__init__.py", "k": 10}));
    assert_eq!(crate::places(&all).len(), 7);
    assert_eq!(all.structured["total"], 7);
}
