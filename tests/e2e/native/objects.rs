//! Rules as C functions.

use std::fs;

use crate::{LINUX_TARGETS, beside_the_tests, on_processor, project, run, sno};

const RULES: &str = r#"
rule_frost : Int -> Bool
  requires long > -60
  ensures result == (long < 3)
rule_frost long = long < 3

rule_mix : Bool -> Float -> () -> Int -> Float
rule_mix doubled x _ n = floor (? doubled -> 2.0 * x : x) + to_float n

rule_digits : Int -> Int
  ensures result != 11
rule_digits n = str_len (str_join "" (map show [1..n]))

rule_wide : Int -> Int -> Int -> Int -> Int -> Int -> Int -> Int -> Bool -> Int -> Int
rule_wide a b c d e f g h negated i = (? negated -> -1 : 1) * (a + b + c + d + e + f + g + h) - i

rule_copy : () -> ()
rule_copy _ = gpio_mode 17 "out"; gpio_write 17 (gpio_read 4); sleep 5
"#;

#[test]
fn c_calls_the_rules_of_two_objects_on_both_processors() {
    let fixture = project(RULES);
    fixture.write("other.sno", "rule_half n = 100 / n");
    for processor in LINUX_TARGETS {
        for file in ["main.sno", "other.sno"] {
            sno(
                &fixture,
                &format!("build --native {file} --emit obj --target {processor}-linux"),
            )
            .ok();
        }
        let mut cc = fixture.other_command(format!("{processor}-linux-gnu-gcc"));
        cc.args("-Wall -Wextra -Werror -O2 -static-pie -I. -o caller main.o other.o".split(' '));
        run(cc.arg(beside_the_tests("caller.c"))).ok();
        let ran = run(&mut on_processor(&fixture, processor, "caller"));
        let expected = "1 0\n8.0 5.0\n-45\nmode 17 1\nwrite 17 1\nsleep 5\n\
                        trapped 2001 times, then 2893 25\n";
        assert_eq!(
            (ran.stdout.as_str(), ran.status),
            (expected, sno_tests::commands::SIGNALLED),
            "{ran:?}"
        );
    }
    let header = fs::read_to_string(fixture.root().join("main.h")).unwrap();
    let frost = "/* requires long > -60 */\n/* ensures result == (long < 3) */\n\
                 bool rule_frost(int64_t /* long */);";
    assert!(header.contains(frost), "{header}");
}

#[test]
fn a_macos_object_links_with_lld() {
    let fixture = project(RULES);
    fixture.write("program.sno", "main = print (file_read \"x\")");
    for (processor, arch) in LINUX_TARGETS.into_iter().zip(["x86_64", "arm64"]) {
        for (name, symbol) in [("main", "_rule_digits"), ("program", "_main")] {
            sno(
                &fixture,
                &format!("build --native {name}.sno --emit obj --target {processor}-macos"),
            )
            .ok();
            let line = format!(
                "-flavor darwin -arch {arch} -platform_version macos 11.0 11.0 -undefined dynamic_lookup \
                 -e {symbol} -o linked {name}.o"
            );
            run(fixture.other_command("lld").args(line.split(' '))).ok();
        }
    }
}

#[test]
fn a_rule_that_c_cannot_have_is_refused_at_its_place() {
    let fixture = project("rule_loud x =\n  print x\n  x > 1");
    let build = "build --native main.sno --emit obj";
    sno(&fixture, build).fails(1, &["unsupported_target", "main.sno:2:3"]);
    fixture.write("main.sno", "rule_long xs = length xs > 1");
    sno(&fixture, build).fails(1, &["unsupported_target", "Int, Bool, Float or ()"]);
}
