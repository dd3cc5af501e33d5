//! `pmap` against `map`, as machine code with helpers. A count of the elements that helpers mapped
//! shows that the work was shared, on any number of cores and under any load.

use serde_json::json;
use sno_config::{Home, Settings};
use sno_syntax::{Code, Report};
use sno_tests::Fixture;
use sno_toolchain::{Job, Limits, Mode, Reach, Run, RunResult, Subject, Tier, Toolchain};

/// `slow x` is `x`, after some milliseconds. `spare` is a 0 that the optimiser does not foresee.
const PRELUDE: &str = "
spare = length (filter (\\n -> n < 0) [1..9])
churn 0 h = h
churn n h = churn (n - 1) (wrapping_add (wrapping_mul h 31) n)
slow x = ? churn (8000000 + spare) 1 == 0 -> error \"never\" : x
forever n = forever (1 - n)
";

fn run(source: &str, limits: Limits) -> RunResult {
    let home = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_process(&Settings::defaults(Home::at(home.path())));
    let subject = Subject::text(format!("{source}\n{PRELUDE}"));
    let run = Run {
        tier: Tier::MachineCode,
        check_leaks: true,
        ..Run::from(Job {
            limits,
            cores: Some(3),
            ..Job::default()
        })
    };
    let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
    let work = move || {
        let program = toolchain.check(&subject, Mode::Program, &Reach::NoFiles);
        toolchain.run(&program, &run, &())
    };
    let outcome = thread.spawn(work).unwrap().join().unwrap();
    assert!(outcome.started, "{:?}", outcome.result);
    outcome
}

/// What the program shows, or its error, and how many elements were helped. It must end as it does with `map`.
#[track_caller]
fn like_map_within(source: &str, limits: Limits) -> (Result<String, Code>, u64) {
    let seen = |outcome: &RunResult| {
        let error = |errors: Vec<Report>| (errors[0].code, errors[0].message.clone());
        (
            outcome.printed.clone(),
            outcome.result.clone().map_err(error),
        )
    };
    let shared = run(source, limits);
    let alone = run(&source.replace("pmap", " map"), limits);
    assert_eq!(seen(&shared), seen(&alone));
    assert_eq!(shared.leaked_bytes, alone.leaked_bytes);
    assert_eq!(shared.leaked_bytes.unwrap_or(0), 0);
    let result = shared.result.map_err(|errors| errors[0].code);
    (result, shared.helped_elements)
}

#[track_caller]
fn like_map(source: &str) -> (Result<String, Code>, u64) {
    like_map_within(source, Limits::default())
}

#[track_caller]
fn assert_shared(source: &str) {
    let (result, helped) = like_map(source);
    assert!(result.is_ok() && helped > 0, "{result:?}, {helped} helped");
}

fn with_memory(mib: usize) -> Limits {
    Limits {
        memory_bytes: mib << 20,
        ..Limits::default()
    }
}

#[test]
fn lists_that_are_constant_built_or_both() {
    assert_shared("main = pmap (\\n -> slow (n * n)) [1..12]");
    assert_shared("main = pmap (\\c -> slow (c, 0.5)) ['a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i']");
    assert_shared("main = pmap slow (replicate 5 () ++ [() () () () ()])");
}

#[test]
fn every_kind_of_value_goes_both_ways() {
    assert_shared(
        r#"
Tree = Leaf | Node Tree Float String Tree
grow 0 = Leaf
grow n = Node (grow (n - 1)) (to_float n) "é${n}" Leaf

work table offset item =
  words = array_push (str_repeat 900 item.name) (array_init 400 show)
  {tree = Node item.tree 0.0 "top" (grow 3), add = \k -> k + offset + array_get 7 item.numbers,
   table = dict_insert item.name (big 7 ** big 900) table, words, flags = array_set 2 true item.flags}

main =
  table = dict_from_list [("k${n}", big n) | n <- [1..300]]
  item n = {name = "n${n}", tree = grow n, numbers = array_init 500 ((*) n), flags = array_new 5 false}
  results = pmap (slow >> work table (length (show table))) (map item [1..12])
  map (\r -> (r.tree, r.add 1, dict_get "k9" (big 0) r.table, r.table, array_push "x" r.words, r.flags)) results
"#,
    );
}

#[test]
fn a_copied_string_does_not_inherit_the_positions_of_a_freed_one() {
    // Each has index 1 where it was made, and they come to lie at one address in turn.
    assert_shared(
        r#"
text n = str_repeat n "é" ++ str_repeat (200 - n) "a" ++ str_repeat (100 - n) "ü" ++ "xyz"
far s = str_slice s (str_len s - 3) (str_len s)
probed s = ? far s == "xyz" -> s : "wrong"
round n = map far (pmap (\k -> probed (text (slow (k * 40 + n)))) [0 1])
main = map (\n -> far (text n) : round n) [1..8]
"#,
    );
}

#[test]
fn sharing_is_kept_and_depth_takes_no_stack() {
    let source = "
Dag = End Int | Both Dag Dag
double 0 d = d
double n d = double (n - 1) (Both d d)
depth (End n) = n
depth (Both a _) = 1 + depth a
main =
  wide = double 200 (End spare)
  long = [1..20000]
  work n = slow (slow (double 200 (Both (End n) wide), reverse long))
  map (\\(dag, list) -> depth dag + sum list) (pmap work [1..12])
";
    let limits = Limits {
        stack_bytes: 256 << 10,
        ..Limits::default()
    };
    let (result, helped) = like_map_within(source, limits);
    assert!(result.is_ok() && helped > 0, "{result:?}");
}

#[test]
fn results_share_what_they_would_share_under_map() {
    // A copy of the table for each element would pass the limit.
    for table in [
        "main =\n  table = array_new 500000 spare\n",
        "table = array_new 500000 spare\nmain =\n",
    ] {
        let source = format!(
            "{table}  sum (map (\\(n, t) -> n + array_len t) (pmap (\\n -> (slow n, table)) [1..40]))"
        );
        let (result, helped) = like_map_within(&source, with_memory(64));
        assert!(result.is_ok() && helped > 0, "{result:?}");
    }
}

#[test]
fn a_top_level_value_has_its_effect_once_and_in_its_turn() {
    assert_shared(
        "base = print \"base\"; [10 20]
late = print \"late\"; 5
main = pmap (\\n -> slow n + sum base + (? n > 20 -> late : 0)) [1..24]",
    );
}

#[test]
fn a_top_level_value_that_waits_is_an_effect_only_until_it_is_computed() {
    let base = "base = sleep 1; [10 20]\nwork n = slow n + sum base\n";
    assert_eq!(like_map(&format!("{base}main = pmap work [1..6]")).1, 0);
    assert_shared(&format!("{base}main = (base, pmap work [1..12])"));
}

#[test]
fn the_first_failure_counts_though_later_elements_fail_sooner_or_never_end() {
    let work = "work n = ? n < 6 -> slow n : ? n == 6 -> slow 1 / spare : ? n == 7 -> head [] : forever n\n";
    let (result, _) = like_map(&format!("{work}main = pmap work [1..12]"));
    assert_eq!(result, Err(Code::DivisionByZero));
    // The helpers are free again after each, and the run ends.
    let main =
        "main = (map (\\from -> try (\\_ -> pmap work [from..12])) [6 4 7 6], pmap slow [1..12])";
    assert_shared(&format!("{work}{main}"));
}

#[test]
fn a_function_may_catch_its_own_failures() {
    assert_shared("main = pmap (\\n -> try (\\_ -> slow 12 / (n % 3))) [1..12]");
}

#[test]
fn calls_nest() {
    assert_shared("main = pmap (\\n -> pmap (\\m -> slow (n * m)) [1..3]) [1..4]");
    assert_shared("main = pmap (\\n -> pmap (\\m -> slow (n * m)) [1..12]) [2]");
}

#[test]
fn helpers_go_on_past_a_long_element() {
    let source = "main = pmap (\\n -> ? n == 1 -> sum (map slow [1..30]) : n) [1..200]";
    let (result, helped) = like_map(source);
    assert!(result.is_ok() && helped > 100, "{helped}");
}

#[test]
fn slow_elements_are_shared_after_many_quick_ones() {
    assert_shared(
        "main = sum (pmap (\\n -> ? n > 300000 -> churn (300000 + spare) n % 7 : n) [1..300600])",
    );
}

#[test]
fn a_slow_call_is_shared_after_many_quick_ones() {
    let quick = "sum (map (\\n -> sum (pmap abs [n 1])) [1..20000])";
    assert_shared(&format!("main = ({quick}, pmap slow [1..12])"));
    assert_shared(
        "fib n = ? n < 2 -> n : ? n == 17 -> slow 1597 : sum (pmap fib [(n - 1) (n - 2)])
main = fib 22 + fib 15",
    );
}

#[test]
fn quick_elements_stay_where_they_are() {
    let (result, helped) = like_map("main = sum (pmap (\\n -> n + 1) [1..2000000])");
    assert!(result.is_ok() && helped < 500_000, "{helped}");
}

#[test]
fn the_memory_limit_is_that_of_map() {
    let each =
        |items| format!("main = pmap (\\n -> array_len (slow (array_new {items} n))) [1..8]");
    let (result, _) = like_map_within(&each(5_000_000), with_memory(64));
    assert!(result.is_ok(), "{result:?}");
    let (result, _) = like_map_within(&each(9_000_000), with_memory(64));
    assert_eq!(result, Err(Code::MemoryLimit));
    // The helpers hold memory for ever, and must make way for the first element.
    let hoarding = "hoard a n = hoard (array_set 0 n a) (1 - n)
work n = ? n == 1 -> array_len (array_new (slow (slow (slow 6000000))) n) / spare : hoard (array_new 2000000 n) n
main = pmap work [1..4]";
    let (result, _) = like_map_within(hoarding, with_memory(64));
    assert_eq!(result, Err(Code::DivisionByZero));
}

#[test]
fn the_stack_limit_is_that_of_map() {
    let limits = Limits {
        stack_bytes: 64 << 20,
        ..Limits::default()
    };
    let deep = "deep n = ? n == 0 -> 0 : bit_xor n (deep (n - 1)) / 2\n";
    let source = format!("{deep}main = pmap (slow >> deep) (replicate 4 1000000)");
    assert!(like_map_within(&source, limits).0.is_ok());
    let source = format!("{deep}main = pmap (slow >> deep) [1 (-1) 2]");
    assert_eq!(like_map_within(&source, limits).0, Err(Code::StackOverflow));
}

#[test]
fn effects_and_channels_stay_in_the_main_instance() {
    assert_eq!(like_map("main = pmap (\\n -> print (slow n)) [1..6]").1, 0);
    let through = "main =
  channels = map (\\_ -> chan) [1..6]
  for_each (\\c -> send c 1) (pmap slow channels)
  sum (map recv channels)";
    assert_eq!(like_map(through), (Ok("6".to_owned()), 0));
    // Another function of the same type waits.
    assert_shared(
        "main = scope {
  c = chan
  spawn (send c 1)
  (pmap (\\n -> n + recv c) [1], pmap (\\n -> slow n + 1) [1..12])
}",
    );
}

#[test]
fn a_worker_keeps_its_deadline_and_serves_the_next_call() {
    let fixture = Fixture::new();
    let mut client = fixture.mcp();
    let code = |main: &str| format!("{PRELUDE}main = {main}");
    let endless = json!({"code": code("pmap forever [1..4] == [1]"), "timeout_sec": 2});
    assert_eq!(client.call("run", endless).error()["code"], "timeout");
    let failing = code("pmap (\\n -> ? n == 1 -> slow 1 / (n - 1) : forever n) [1..4]");
    let error = client.call("run", json!({"code": failing})).error();
    assert_eq!(error["code"], "division_by_zero");
    assert_eq!(error["stack"][0]["line"], 7, "{error}");
    let reply = client.call("run", json!({"code": code("pmap slow [1..6]")}));
    assert_eq!(reply.ok().text, "[1 2 3 4 5 6]");
}
