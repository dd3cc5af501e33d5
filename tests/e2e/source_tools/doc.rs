//! `sno doc`

use sno_tests::Fixture;
use sno_tests::commands::{WAYS_TO_SAVE, sno, sno_json};

const SOURCE: &str = "\
-- Limits for a motor.

--- How it turns.
Mode = Off | On Int

--- Holds a speed under a limit.
--- example: throttle 9 5 == 5
--- > throttle 1 5
--- 1
throttle : Int -> Int -> Int
  requires rpm >= 0 || limit == 0
  ensures result <= limit
throttle rpm limit = min rpm limit

mod Units
  --- Thousandths.
  milli x = x * 1000
";

const PAGE: &str = "\
# motor.sno

Limits for a motor.

## `Mode`

```sno
Mode = Off | On Int
```

How it turns.

## `throttle`

```sno
throttle : Int -> Int -> Int
  requires rpm >= 0 || limit == 0
  ensures result <= limit
throttle rpm limit = ...
```

Holds a speed under a limit.

Examples:

```sno
throttle 9 5 == 5
> throttle 1 5
1
```

## `Units`

### `Units.milli`

```sno
milli : Int -> Int
```

Thousandths.
";

#[test]
fn a_page_is_the_same_however_the_file_was_saved() {
    let fixture = Fixture::new();
    for save in WAYS_TO_SAVE {
        fixture.write("motor.sno", save(SOURCE));
        assert_eq!(sno(&fixture, &["doc", "motor.sno"]).ok(), PAGE);
    }
}

#[test]
fn contracts_make_a_table_for_each_file_of_a_folder() {
    let fixture = Fixture::new();
    fixture.write("motor.sno", SOURCE);
    fixture.write("plain.sno", "one = 1");
    assert_eq!(
        sno(&fixture, &["doc", "--contracts"]).ok(),
        "# motor.sno\n\n| Function | Requires | Ensures |\n|---|---|---|\n\
         | `throttle : Int -> Int -> Int` | `rpm >= 0 \\|\\| limit == 0` | `result <= limit` |\n\n\
         # plain.sno\n\nNo function has a contract.\n"
    );
}

#[test]
fn a_file_that_does_not_check_gives_its_errors() {
    let fixture = Fixture::new();
    fixture.write("a.sno", "one = nowhere");
    let ended = sno_json(&fixture, &["doc", "a.sno"]);
    assert_eq!(
        (&ended.errors(1)[0]["code"], &*ended.stdout),
        (&"unbound_variable".into(), "")
    );
}

#[test]
fn a_page_has_what_the_file_exports() {
    let fixture = Fixture::new();
    fixture.write("gears.sno", "ratio = 3\n");
    let exports = "import \"gears.sno\"\nexport (throttle ratio)\n";
    fixture.write("motor.sno", format!("{SOURCE}{exports}"));
    let page = sno(&fixture, &["doc", "motor.sno"]).ok();
    let headings: Vec<&str> = page.lines().filter(|line| line.starts_with("##")).collect();
    assert_eq!(headings, ["## `throttle`", "## Also exported"]);
    assert!(page.ends_with("`ratio`\n"), "{page}");
}
