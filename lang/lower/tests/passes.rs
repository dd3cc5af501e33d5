//! A small program for each pass, beside the middle form that the pass leaves of it.

use sno_lower::{Exports, Goal, Lowering, Pass, Platform, Target, middle_form};
use sno_types::{Checked, DefId, Mode, NoImports, Program, Source};

/// A device's failures have no messages, which keeps the library's text functions out of sight.
fn device(goal: Goal) -> Target<'static> {
    Target {
        platform: Platform::Device { floats: true },
        goal,
        ..Target::default()
    }
}

fn with_program<T: Send>(source: &str, work: impl FnOnce(&Checked, &Program) -> T + Send) -> T {
    let run = || {
        let checked = sno_types::check(Source::text(source), Mode::Program, &mut NoImports);
        let program = checked.program();
        let program = program.unwrap_or_else(|| panic!("{:?}", checked.reports()));
        work(&checked, program)
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(sno_syntax::STACK_BYTES);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

/// The source, and then the functions that were made from it.
fn listing(
    source: &str,
    exports: for<'a> fn(&'a [DefId]) -> Exports<'a>,
    target: fn() -> Target<'static>,
    pass: Pass,
) -> String {
    with_program(source, |checked, program| {
        let rules = checked.rules().map(|(_, rule)| rule);
        let entries: Vec<DefId> = rules.chain(program.main()).collect();
        let module = middle_form(program, exports(&entries), target(), pass).unwrap();
        let text = module.print(&checked.sources);
        let is_own = |part: &&str| {
            let head = part.lines().next().unwrap_or_default();
            head.contains(" @ ") || (pass == Pass::Build && head.starts_with("fn apply"))
        };
        let parts: Vec<&str> = text.split("\n\n").filter(is_own).collect();
        format!("{source}\n\n{}", parts.join("\n\n"))
    })
}

fn rules(entries: &[DefId]) -> Exports<'_> {
    Exports::Rules(entries)
}

fn fast(source: &str, pass: Pass) -> String {
    listing(source, rules, || device(Goal::Fast), pass)
}

#[test]
fn build_settles_matching_division_and_failures() {
    let source = "\
rule_share : Int -> Int -> Int
rule_share 0 _ = 0
rule_share total ways = (total + 1) / ways";
    insta::assert_snapshot!(listing(source, rules, Target::default, Pass::Build));
}

#[test]
fn build_fuses_a_chain() {
    let source = "rule_count n = length (filter even [1..n])";
    insta::assert_snapshot!(fast(source, Pass::Build));
}

#[test]
fn build_takes_a_contract_apart_for_a_proof() {
    let source = "\
rule_share : Int -> Int -> Int
  requires total >= 0
  requires ways > 0
  ensures result <= total
rule_share total ways = total / ways";
    let target = || device(Goal::Quick);
    insta::assert_snapshot!(listing(
        source,
        |all| Exports::Contract(all[0]),
        target,
        Pass::Build
    ));
}

#[test]
fn reach_makes_a_switch_of_closures() {
    let source = "\
unused = \\n -> n - 1
rule_pick flag = (? flag -> (\\n -> n / 2) : (\\n -> n / 3)) 60";
    insta::assert_snapshot!(listing(source, rules, || device(Goal::Quick), Pass::Build));
}

#[test]
fn optimise_inlines_and_removes_cells() {
    let source = "\
ordered a b = ? a < b -> (a, b) : (b, a)
rule_gap : Int -> Int -> Int
rule_gap a b =
  (low, high) = ordered a b
  high - low";
    insta::assert_snapshot!(fast(source, Pass::Optimise));
}

#[test]
fn compact_writes_a_contract_without_jumps() {
    let source = "\
rule_mild : Int -> Bool
  requires t >= -40 && t <= 125
rule_mild t = t > 15 && t < 25";
    insta::assert_snapshot!(listing(
        source,
        rules,
        || device(Goal::Small),
        Pass::Optimise
    ));
}

#[test]
fn overflow_keeps_only_the_checks_that_can_fail() {
    let source = "\
rule_scale : Int -> Int -> Int
  requires x >= 0 && x <= 100
rule_scale x offset = x * 3 + offset";
    insta::assert_snapshot!(fast(source, Pass::Overflow));
}

#[test]
fn tasks_cut_a_function_where_it_waits() {
    let source = "\
take_one channel = recv channel % 2
main =
  channel = bounded_chan 1
  send channel 5
  take_one channel";
    let text = listing(
        source,
        |all| Exports::Main(all[0]),
        Target::default,
        Pass::Tasks,
    );
    insta::assert_snapshot!(text);
}

/// `thirds` is called under the `try` and outside it, and only its copy tests the flag.
#[test]
fn unwinding_copies_what_a_try_reaches() {
    let source = "\
third n = ? n % 3 == 0 -> n / 3 : error \"no third\"
thirds [] = []
thirds (n:rest) = third n : thirds rest
main = (thirds [3], try (\\_ -> thirds [4]))";
    let text = listing(
        source,
        |all| Exports::Main(all[0]),
        Target::default,
        Pass::Unwind,
    );
    insta::assert_snapshot!(text);
}

#[test]
fn cycles_become_one_function() {
    let source = "\
is_even n = ? n == 0 -> true : is_odd (n / 2)
is_odd n = ? n == 0 -> false : is_even (n / 2)
rule_parity : Int -> Bool
rule_parity n = is_even n";
    insta::assert_snapshot!(listing(source, rules, || device(Goal::Quick), Pass::Cycles));
}

const HALVES: &str = "\
halves [] = []
halves (x:xs) = x / 2 : halves xs
rule_first : Int -> Int
rule_first n = head (halves [n n])";

#[test]
fn tail_fills_cells_in_a_loop() {
    insta::assert_snapshot!(fast(HALVES, Pass::Tail));
}

#[test]
fn counting_reuses_a_dying_cell() {
    insta::assert_snapshot!(fast(HALVES, Pass::Counting));
}

/// Warming lowers every public function of the library, which the checker then sees.
#[test]
fn a_warmed_lowering_gives_the_same_sites() {
    with_program("main = head [1] / length [2]", |checked, program| {
        let lower = |lowering: Lowering| {
            let lowered = lowering.lower(program, program.main().unwrap(), Default::default());
            let sites = lowered.unwrap().sites.into_iter();
            sites
                .map(|site| checked.sources.slice(site))
                .collect::<Vec<_>>()
        };
        let sites = lower(Lowering::warm());
        assert_eq!(sites, ["head [1]", "head [1] / length [2]"]);
        assert_eq!(sites, lower(Lowering::new()));
    });
}
