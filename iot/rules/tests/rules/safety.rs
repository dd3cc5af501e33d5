//! Safe states, the pins of boards, and the modes of simulated pins.

use sno_rules::{Board, Tier, compile, compile_for, firmware};
use sno_syntax::Report;

use crate::{Built, TOOLCHAIN, check, with_stack};

const CUT_OFF: &str = "\
rule_shut_off : Int -> Bool
  requires pressure > 0 && pressure <= 1000
  ensures result == (pressure > 800)
rule_shut_off pressure = pressure > 800
";

fn refusal(source: &str, board: &str) -> Option<Report> {
    let project = firmware::project(&TOOLCHAIN, &check(source), Board::named(board).unwrap());
    project.err().map(|mut errors| errors.remove(0))
}

#[track_caller]
fn assert_refused(source: &str, board: &str, words: &str) -> Report {
    let error = refusal(source, board).unwrap_or_else(|| panic!("{board} takes\n{source}"));
    assert!(format!("{error:?}").contains(words), "{source}\n{error:?}");
    error
}

#[track_caller]
fn assert_taken(source: &str, board: &str) {
    assert_eq!(refusal(source, board), None, "{source}");
}

#[test]
fn firmware_needs_a_safe_result_for_each_way_to_fail() {
    let cases = [
        (CUT_OFF, "its contract"),
        ("rule_r a b = a / b > 3", "zero divisor"),
        ("rule_r 1 = true", "missed case"),
        ("rule_r n = n * 10 > 3", "an overflow"),
        ("rule_r n = head (reverse [1..n]) > 3", "memory"),
        (
            "rule_r n = ? gpio_read 2 == 1 -> n > 0 : rule_r n",
            "repeats",
        ),
        (
            "rule_r pin = gpio_read pin == 1",
            "computes the number of a pin",
        ),
        (
            "rule_r n = gpio_write 5 (gpio_read 5); n > 0",
            "made an input",
        ),
        (
            "rule_r on = gpio_write 5 1; not on\nrule_s () = gpio_mode 5 \"in\"",
            "made an input",
        ),
    ];
    with_stack(|| {
        for (source, cause) in cases {
            assert_refused(source, "rp2040", "can fail, and declares no safe state");
            assert_refused(source, "rp2040", cause);
            assert_refused(
                &format!("--- safe: pin 7 = 1\n{source}"),
                "rp2040",
                "no safe result",
            );
            assert_taken(&format!("--- safe: true\n{source}"), "rp2040");
        }
    });
}

#[test]
fn a_rule_that_cannot_fail_needs_none() {
    with_stack(|| {
        for source in [
            "rule_lamp : Bool -> Bool\nrule_lamp on = gpio_write 5 (? on -> 1 : 0); on",
            "rule_r : Int -> Bool\n  ensures result == (n > 3)\nrule_r n = n > 3",
            "rule_r n = n / 10 % 7 > 3",
            "rule_r prev t = ? t < 18 -> true : ? t > 22 -> false : prev",
            "rule_r on = gpio_write (? on -> 4 : 5) (gpio_read 6); sleep 5",
            "rule_r n = gpio_write 5 n; gpio_read 5",
            "rule_r t = t * 1.8 > 90.0",
        ] {
            assert_taken(source, "stm32");
        }
    });
}

#[test]
fn a_near_miss_is_an_error_and_a_remark_is_not() {
    with_stack(|| {
        for line in [
            "-- safe: true",
            "--- safe = true",
            "--- safe true",
            "---- safe: true",
            "{- safe: true -}",
            "--- Safe state: true",
            "--- fail-safe -> true",
            "--- @safe true",
            "--- sfae: true",
        ] {
            let source = format!("{line}\n{CUT_OFF}");
            let error = check(&source).errors().next().cloned().expect(line);
            let [fix] = &error.fixes[..] else {
                panic!("{line}: {error:?}")
            };
            assert_eq!(
                (&source[fix.span.range()], &*fix.replacement),
                (line, "--- safe: true")
            );
        }
        for source in [
            "--- Shuts the valve. safe: true\nrule_r n = n > 1",
            "rule_r n = n > 1 --- safe: true",
            "rule_r n = n > 1\n--- safe: true",
            "--- safe: true\nlimit = 1\nrule_r n = n > limit",
            "--- safe: true\n-- safe: pin 5 = 1\nrule_r n = n > 1",
            "-- safe: off\nrule_r n = n > 1",
        ] {
            let error = check(source).errors().next().cloned().expect(source);
            assert!(
                error.message.contains("declares none") && error.fixes.is_empty(),
                "{error:?}"
            );
        }
        for (line, words) in [
            ("--- safe: 1", "Cannot read `1`"),
            ("--- safe: true, pin 5 = high", "Cannot read `pin 5 = high`"),
            ("--- safe: true, false", "two safe results"),
            ("--- safe: true, pin 5 = 1, pin 5 = 0", "both low and high"),
        ] {
            assert_refused(&format!("{line}\n{CUT_OFF}"), "rp2040", words);
        }
        for remark in [
            "--- Safe up to 800 kPa.",
            "--- kind: safety",
            "-- safe: the divisor is never 0",
            "-- safe: 100 - level cannot overflow",
            "-- same: true",
            "--- The safe result is true, to shut off.",
        ] {
            assert_eq!(
                check(&format!("{remark}\n{CUT_OFF}")).diagnostics,
                [],
                "{remark}"
            );
        }
    });
}

#[test]
fn a_safe_result_keeps_what_ensures_says_of_the_result_alone() {
    let valve = |safe: &str, clause: &str| {
        format!(
            "--- safe: {safe}\nrule_valve : Int -> Int\n  requires level >= 0 && level <= 100\n  \
             ensures {clause}\nrule_valve level = 100 - level\nmost = 100\nis_share n = n >= 0 && n <= most"
        )
    };
    with_stack(|| {
        for (safe, clause, broken) in [
            (
                "500",
                "result >= 0 && result <= 100",
                "ensures result <= 100",
            ),
            (
                "-1",
                "result + level == 100 && result >= 0",
                "ensures result >= 0",
            ),
            ("101", "is_share result", "ensures is_share result"),
            ("7", "all (\\n -> n != result) [3 7]", "ensures all"),
            ("0", "100 / result >= 0", "cannot be evaluated"),
        ] {
            let errors = compile(&TOOLCHAIN, &check(&valve(safe, clause)), Tier::Integers)
                .err()
                .expect(clause);
            assert!(errors[0].message.contains(broken), "{errors:?}");
        }
        assert_taken(&valve("100", "is_share result"), "rp2040");
        assert_taken(&valve("500", "result + level == 100"), "rp2040");
        let float =
            "--- safe: 1.5\nrule_r : Float -> Float\n  ensures result <= 1.0\nrule_r x = min x 1.0";
        assert_refused(float, "stm32", "breaks");
    });
}

#[test]
fn a_rule_cannot_use_a_top_level_value_that_reads_a_pin() {
    with_stack(|| {
        for source in [
            "door = gpio_read 4\nrule_door : Int -> Bool\nrule_door x = door == 1",
            "sense p = gpio_read p\ndoor = sense 4 == 1\nis_open _ = door\nrule_door x = is_open () && x",
            "door = map gpio_read [4 5]\nrule_door x = sum door > x",
            "above a b = b > a\ndoor = above (gpio_read 4)\nrule_door x = door x",
        ] {
            assert_refused(source, "rp2040", "`door` reads a pin only once");
        }
        for source in [
            "door _ = gpio_read 4\nrule_door x = door () == x",
            "sense = gpio_read\nrule_door x = sense 4 == x",
            "is_high = gpio_read >> odd\nrule_door x = is_high 4 && x",
            "rule_door = gpio_read 4 == 1",
            "jumper = gpio_read 4\nrule_door x = x > 1\nmain = jumper",
        ] {
            assert_eq!(check(source).diagnostics, [], "{source}");
        }
    });
}

#[test]
fn each_board_refuses_the_constant_pins_that_it_cannot_serve() {
    let boards: [(&str, &[i64], &[i64]); 9] = [
        ("rp2040", &[-1, 30, 40, 64, 1 << 40], &[2, 29]),
        ("arduino", &[21, 22], &[0, 20]),
        ("esp32", &[6, 11, 20, 24, 28, 31, 34, 39, 40], &[5, 12, 33]),
        ("stm32f1", &[13, 14, 15, 19, 20, 48], &[12, 16, 21, 47]),
        ("stm32f0", &[48], &[15, 19]),
        ("stm32", &[48], &[15, 47]),
        ("nrf5340", &[2, 3, 20, 22, 32], &[1, 4, 31]),
        ("microbit", &[24, 25, 31], &[0, 30]),
        ("mps2-an385", &[8], &[7]),
    ];
    let writing = |pin: i64| format!("rule_r n =\n  gpio_write ({pin}) n");
    with_stack(|| {
        for (board, bad, good) in boards {
            for pin in bad {
                assert_refused(&writing(*pin), board, &format!("cannot drive pin {pin},"));
            }
            good.iter()
                .for_each(|pin| assert_taken(&writing(*pin), board));
        }
        assert_taken("rule_r () = gpio_mode 34 \"in\"; gpio_read 39", "esp32");
        assert_refused("rule_r () = gpio_read 6", "esp32", "cannot read pin 6");
        assert_refused(
            "rule_r () = gpio_mode 34 \"out\"",
            "esp32",
            "only be an input",
        );

        let mut remapped = Board::named("stm32f1").unwrap();
        remapped.pinout.allow(19);
        assert!(firmware::project(&TOOLCHAIN, &check(&writing(19)), remapped).is_ok());
    });
}

#[test]
fn a_constant_pin_is_found_and_placed_however_it_is_passed() {
    let long = format!(
        "pulse pin =\n{}  ()",
        "  gpio_write pin 1\n  sleep 1\n".repeat(60)
    );
    with_stack(|| {
        for (source, line) in [
            ("--- safe: (), pin 40 = 1\nrule_r n = sleep n".to_owned(), 1),
            ("led = 40\nrule_r n = gpio_write led n".to_owned(), 1),
            ("rule_r n =\n  gpio_write (20 * 2) n".to_owned(), 1),
            ("rule_r n =\n  sleep 40\n  gpio_write 40 n".to_owned(), 3),
            ("rule_r on =\n  gpio_write (? on -> 4 : 40) 1".to_owned(), 2),
            (format!("rule_r () =\n  pulse 4\n  pulse 40\n{long}"), 3),
            (
                "blink p n = ? n <= 0 -> () : (gpio_write p n; blink p (n - 1))\nrule_r n = blink 40 n".to_owned(),
                2,
            ),
        ] {
            let error = assert_refused(&source, "rp2040", "pin 40");
            assert_eq!(error.span.map(|span| span.line), Some(line), "{source}");
        }
        let unused = "set p = ? p < 0 -> () : gpio_write p 1\n--- safe: ()\nrule_r on = set (? on -> 4 : -1)";
        assert_taken(unused, "rp2040");
    });
}

#[test]
fn simulated_pins_have_modes_and_a_boards_limits() {
    let source = "\
--- safe: -1
rule_pin action pin =
  case action of
    0 -> gpio_read pin
    1 -> gpio_write pin 1; 0
    2 -> gpio_mode pin \"in\"; 0
    _ -> gpio_mode pin \"out\"; 0";
    with_stack(|| {
        let checked = check(source);
        let device = compile_for(&TOOLCHAIN, &checked, Board::named("esp32").unwrap()).unwrap();
        let rows = "action,pin\n1,4\n3,4\n0,4\n2,4\n3,4\n0,5\n1,12\n1,5\n1,34\n";
        let table = Built { device }.simulate(rows).unwrap();
        let expected = "action,pin,result,pins,error\n1,4,0,4=1,\n3,4,0,4=1,\n0,4,1,4=1,\n2,4,0,,\n\
            3,4,0,4=0,\n0,5,0,4=0,\n1,12,0,4=0 12=1,\n\
            1,5,,4=0 12=0,\"io_error: Cannot write to pin 5, which is an input\"\n\
            1,34,,4=0 12=0,\"io_error: Cannot use pin 34, which can only be an input\"\n";
        assert_eq!(table, expected);
    });
}
