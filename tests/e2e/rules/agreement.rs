//! The thirty examples give the same results and traps wherever they run.

use std::fs::File;

use sno_rules::{Example, examples};
use sno_tests::Fixture;

use crate::board::{Board, make};
use crate::{ENGINE, in_node, run, sno, tool};

const EXTREMES: [i64; 5] = [i64::MIN, -1, 0, 1 << 32, i64::MAX];

/// One row, as `sno simulate` ran it.
struct Call {
    rule: String,
    /// Each parameter's name and value.
    args: Vec<(String, String)>,
    /// The result, or `trap`.
    outcome: String,
}

impl Call {
    fn line(&self, with_prev: bool) -> String {
        let args = self
            .args
            .iter()
            .filter(|(name, _)| with_prev || name != "prev");
        args.fold(self.rule.clone(), |line, (_, value)| line + " " + value)
    }
}

/// The sample readings, and then the first of them with each Int in turn at each extreme.
fn readings(example: &Example) -> String {
    let first: Vec<&str> = example
        .readings
        .lines()
        .nth(1)
        .unwrap()
        .split(',')
        .collect();
    let mut readings = example.readings.to_owned();
    for column in (1..first.len() - 1).filter(|column| first[*column].parse::<i64>().is_ok()) {
        for extreme in EXTREMES.map(|number| number.to_string()) {
            let mut row = first.clone();
            row[column] = &extreme;
            readings += &(row.join(",") + "\n");
        }
    }
    readings
}

fn simulate(fixture: &Fixture, example: &Example) -> Vec<Call> {
    fixture.write("example.sno", example.source);
    fixture.write("readings.csv", readings(example));
    let ended = sno(fixture, "simulate example.sno --input readings.csv").succeeded();
    assert!(
        ended.stderr.contains(&format!(" rows on {ENGINE},")),
        "{}",
        ended.stderr
    );
    let (header, rows) = ended.stdout.split_once('\n').unwrap();
    let names: Vec<&str> = header
        .split(',')
        .skip(1)
        .take_while(|name| *name != "result")
        .collect();
    let call = |row: &str| {
        let mut cells = row.split(',').skip(1).map(str::to_owned);
        let args = names
            .iter()
            .map(|name| (*name).to_owned())
            .zip(&mut cells)
            .collect();
        let outcome = cells.next().filter(|result| !result.is_empty());
        assert!(
            outcome.is_some() || row.contains("precondition violated"),
            "{row}"
        );
        Call {
            rule: format!("rule_{}", example.name),
            args,
            outcome: outcome.unwrap_or("trap".to_owned()),
        }
    };
    let calls: Vec<Call> = rows.lines().map(call).collect();
    for (call, row) in calls.iter().zip(example.readings.lines().skip(1)) {
        assert_eq!(
            Some(&*call.outcome),
            row.rsplit(',').next(),
            "{}",
            call.line(true)
        );
    }
    calls
}

fn joined(examples: &[Example]) -> String {
    examples
        .iter()
        .map(|example| format!("{}\n", example.source))
        .collect()
}

#[track_caller]
fn assert_agrees(place: &str, calls: &[&Call], outcomes: &[String]) {
    assert_eq!(outcomes.len(), calls.len(), "{place}");
    for (call, outcome) in calls.iter().zip(outcomes) {
        assert_eq!(*outcome, call.outcome, "{} on {place}", call.line(true));
    }
}

/// A `main` that makes the calls on its standard input.
fn dispatcher(simulated: &[Vec<Call>]) -> String {
    let equation = |calls: &Vec<Call>| {
        let Call { rule, args, .. } = &calls[0];
        let argument = |(name, value): &(String, String)| match value.parse::<i64>() {
            Ok(_) => format!(" (unwrap (parse_int {name}))"),
            Err(_) => format!(" ({name} == \"true\")"),
        };
        let names: Vec<&str> = args.iter().map(|(name, _)| &**name).collect();
        let args: String = args.iter().map(argument).collect();
        format!(
            "answer [\"{rule}\" {}] = show ({rule}{args})\n",
            names.join(" ")
        )
    };
    let equations: String = simulated.iter().map(equation).collect();
    equations
        + "answer _ = error \"no such rule\"\n\
           serve \"\" = \"end\"\n\
           serve line = print (answer (str_split line \" \")); serve readline\n\
           main = serve readline\n"
}

/// A trap ends the executable, so it is started again on the calls that are left.
fn natively(fixture: &Fixture, arch: &str, lines: &[String]) -> Vec<String> {
    sno(
        fixture,
        &format!("build --native main.sno -o {arch} --target {arch}-linux"),
    )
    .succeeded();
    let (path, mut outcomes) = (fixture.root().join(arch), Vec::new());
    loop {
        let mut command = tool(fixture, path.to_str().unwrap());
        if arch != std::env::consts::ARCH {
            command = tool(fixture, &format!("qemu-{arch}"));
            command.arg(&path);
        }
        let input = fixture.write("calls.txt", lines[outcomes.len()..].join("\n"));
        let ended = run(command.stdin(File::open(input).unwrap()));
        outcomes.extend(ended.stdout.lines().map(str::to_owned));
        if outcomes.pop_if(|last| last == "end").is_some() {
            return outcomes;
        }
        assert!(ended.stderr.contains("precondition violated"), "{ended:?}");
        outcomes.push("trap".to_owned());
    }
}

fn on_board(board: &mut Board, call: &Call) -> String {
    let reply = board.ask(&call.line(false));
    match reply.strip_prefix("ok ") {
        None if reply.ends_with("[trap] unreachable executed") => "trap".to_owned(),
        result => result.unwrap_or(&reply).to_owned(),
    }
}

#[test]
fn all_thirty_agree_in_simulation_node_native_code_and_on_both_cores() {
    let fixture = Fixture::new();
    let simulated: Vec<Vec<Call>> = examples()
        .iter()
        .map(|each| simulate(&fixture, each))
        .collect();
    let calls: Vec<&Call> = simulated.iter().flatten().collect();
    let lines: Vec<String> = calls.iter().map(|call| call.line(true)).collect();
    let traps = calls.iter().filter(|call| call.outcome == "trap").count();
    println!("{} calls, of which {traps} trap", calls.len());
    assert!(simulated.len() == 30 && calls.len() > 500 && traps > 100);

    fixture.write("all.sno", joined(examples()));
    sno(&fixture, "wasm all.sno --tier 0").succeeded();
    assert_agrees("Node", &calls, &in_node(&fixture, "all.wasm", &lines));

    fixture.write("main.sno", joined(examples()) + &dispatcher(&simulated));
    for arch in ["x86_64", "aarch64"] {
        assert_agrees(arch, &calls, &natively(&fixture, arch, &lines));
    }

    // Each image holds the five rules of one vertical, and is linked for 64 KiB and 16 KiB.
    for (five, simulated) in examples().chunks(5).zip(simulated.chunks(5)) {
        let calls: Vec<&Call> = simulated.iter().flatten().collect();
        fixture.write("five.sno", joined(five));
        for (target, machine) in [("stm32f0", "microbit"), ("stm32f1", "mps2-an385")] {
            let written = sno(
                &fixture,
                &format!("firmware five.sno --target {target} -o fw"),
            )
            .succeeded();
            assert_eq!(written.stderr, "");
            let flash = make(&fixture, machine);
            let mut board = Board::start(&fixture, machine, machine);
            let outcomes: Vec<_> = calls
                .iter()
                .map(|call| on_board(&mut board, call))
                .collect();
            assert_agrees(machine, &calls, &outcomes);
            let ram = (16 << 10) - board.unused_ram();
            println!(
                "{} on {machine}: {flash} bytes of flash, {ram} of RAM",
                five[0].vertical
            );
            assert!(flash < 64 << 10 && ram < 12 << 10);
        }
    }
}

#[test]
fn all_thirty_are_proved() {
    let fixture = Fixture::new();
    for example in examples() {
        fixture.write("example.sno", example.source);
        let ended = sno(&fixture, "verify example.sno --timeout 600").succeeded();
        let name = format!("rule_{}", example.name);
        let is_proved = |line: &str| line.contains(&name) && line.contains("proved");
        assert!(
            ended.stdout.lines().any(is_proved) && ended.stderr.is_empty(),
            "{ended:#?}"
        );
    }
}
