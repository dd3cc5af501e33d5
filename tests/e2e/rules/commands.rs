//! `sno wasm` and `sno simulate`.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::process::Stdio;

use sno_tests::Fixture;

use crate::{ENGINE, FROST, in_node, run, sno, tool};

const LAMP: &str = "\
--- safe: pin 5 = 1
rule_lamp : Int -> ()
  requires milliseconds >= 0
rule_lamp milliseconds =
  gpio_mode 5 \"out\"
  gpio_write 5 (1 - gpio_read 2)
  sleep milliseconds
";

#[test]
fn a_module_has_scalar_exports_board_imports_and_the_same_bytes_each_time() {
    let fixture = Fixture::new();
    let scale =
        "rule_scale : Float -> Bool -> () -> Float\nrule_scale x on _ = ? on -> x * 1.5 : x\n";
    fixture.write("src/a.sno", format!("{FROST}{LAMP}{scale}"));
    sno(&fixture, "wasm src/a.sno").succeeded();
    sno(&fixture, "wasm src/a.sno --target ESP32 -o b.wasm").succeeded();
    let read = |name| fs::read(fixture.root().join(name)).unwrap();
    assert_eq!(read("a.wasm"), read("b.wasm"));

    let calls = [
        "rule_frost_alarm 2",
        "rule_frost_alarm -60",
        "rule_scale 3.0 true",
        "rule_lamp 20",
    ];
    let replies = in_node(&fixture, "a.wasm", &calls.map(str::to_owned)).join("; ");
    assert_eq!(
        replies,
        "true; trap; 4.5; gpio_mode 5 1; gpio_read 2; gpio_write 5 0; sleep 20; ()"
    );
    let text = run(tool(&fixture, "wasm2wat").arg("a.wasm")).printed();
    assert!(
        !text.contains("memory") && !text.contains("table"),
        "{text}"
    );
}

#[test]
fn the_board_decides_what_a_rule_may_use() {
    let fixture = Fixture::new();
    fixture.write("float.sno", "rule_warm t =\n  to_float t > 20.5\n");
    fixture.write("print.sno", "rule_loud t =\n  print (t + 1)\n");
    let tiers = [
        "rp2040 stm32f0 stm32f1",
        "esp32 stm32 nrf5340 arduino",
        "rpi jetson beaglebone",
    ];
    for (tier, boards) in tiers.into_iter().enumerate() {
        for (board, (file, needed)) in boards
            .split(' ')
            .flat_map(|b| [(b, ("float", 1)), (b, ("print", 2))])
        {
            let ended = sno(
                &fixture,
                &format!("--errors json wasm {file}.sno --target {board} -o {board}{file}"),
            );
            assert_eq!(
                fixture.root().join(format!("{board}{file}")).exists(),
                tier >= needed
            );
            if tier < needed {
                let error = ended.report(1);
                assert!(
                    error["code"] == "unsupported_target" && error["span"]["line"] == 2,
                    "{error}"
                );
            }
        }
    }
    let unknown = sno(&fixture, "wasm float.sno --target uno");
    assert!(unknown.status == 2 && unknown.stderr.contains("nrf5340"));
    for wrong in ["--target rp2040 --tier 1", "-o float.sno"] {
        let ended = sno(&fixture, &format!("--errors json wasm float.sno {wrong}"));
        assert_eq!(ended.report(2)["code"], "bad_argument");
    }
}

#[test]
fn a_file_with_main_and_no_rule_is_a_wasi_command() {
    let fixture = Fixture::new();
    fixture.write("hello.sno", "main = print \"hello\"; 6 * 7\n");
    sno(&fixture, "wasm hello.sno").succeeded();
    let script = "const wasi = new (require('node:wasi').WASI)({version: 'preview1'});
        const code = new WebAssembly.Module(require('node:fs').readFileSync('hello.wasm'));
        wasi.start(new WebAssembly.Instance(code, wasi.getImportObject()));";
    assert_eq!(
        run(tool(&fixture, "node").args(["-e", script])).printed(),
        "hello\n42\n"
    );
    let for_a_board = sno(&fixture, "--errors json wasm hello.sno --target esp32");
    assert_eq!(for_a_board.report(1)["code"], "unsupported_target");
}

#[test]
fn a_simulation_prints_each_decision_and_draws_them() {
    let fixture = Fixture::new();
    fixture.write(
        "a.sno",
        format!("{FROST}rule_total prev celsius = prev + celsius\n"),
    );
    fixture.write(
        "log.csv",
        "Garden\n\nTime;Celsius (°C)\n06:00;4,0\n06:10;-127\n06:40;2\n",
    );
    let ended = sno(
        &fixture,
        "simulate a.sno --input log.csv --rule rule_frost_alarm --plot a.svg",
    )
    .succeeded();
    let expected = "time,celsius,result,error\n06:00,4,false,\n06:10,-127,,\"contract_violation: \
        rule_frost_alarm: precondition violated: celsius > -60, with celsius = -127\"\n06:40,2,true,\n";
    assert_eq!(ended.stdout, expected);
    assert_eq!(
        ended.stderr,
        format!("rule_frost_alarm: 3 rows on {ENGINE}, 1 trapped\n")
    );

    // The trapped row lasts half of the hour that the plot spans.
    let script = "import xml.etree.ElementTree as t\n\
                  print([e.get('width') for e in t.parse('a.svg').iter() if e.get('class') == 'failure'])";
    assert_eq!(
        run(tool(&fixture, "python3").args(["-c", script])).printed(),
        "['420.0']\n"
    );

    let ended = sno(
        &fixture,
        "simulate a.sno --input log.csv --rule total --prev -5",
    )
    .succeeded();
    assert!(
        ended.stdout.ends_with("06:40,-128,2,-126,\n"),
        "{}",
        ended.stdout
    );
    for (wrong, code) in [
        ("--input log.csv", "bad_argument"),
        ("--input log.csv --rule frost", "not_found"),
        ("--input none.csv --rule total", "not_found"),
        ("--input log.csv --rule total --prev true", "bad_argument"),
        (
            "--input log.csv --rule total --plot ./log.csv",
            "bad_argument",
        ),
    ] {
        let ended = sno(&fixture, &format!("--errors json simulate a.sno {wrong}"));
        assert_eq!(ended.report(2)["code"], code, "{wrong}");
    }

    fixture.write("gap.csv", "celsius\n1\nn/a\n2\n");
    let ended = sno(
        &fixture,
        "--errors json simulate a.sno --input gap.csv --rule total",
    );
    assert!(
        ended.report(1)["message"]
            .as_str()
            .unwrap()
            .starts_with("gap.csv, line 3")
    );
    assert!(ended.stdout.ends_with("1,2,3,\n"), "{}", ended.stdout);
}

#[test]
fn a_simulation_has_pins_and_knows_a_boards_memory() {
    let fixture = Fixture::new();
    fixture.write("lamp.sno", LAMP);
    fixture.write("lamp.csv", "milliseconds,GPIO 2\n9000000,0\n5,1\n-1,1\n");
    let table = sno(&fixture, "simulate lamp.sno --input lamp.csv").printed();
    let start =
        "milliseconds,result,pins,error\n9000000,(),5=1,\n5,(),5=0,\n-1,,5=1,\"contract_violation";
    assert!(table.starts_with(start), "{table}");

    fixture.write("hoard.sno", "rule_hoard n = length (reverse [1..n])\n");
    fixture.write("hoard.csv", "n\n300\n");
    let on = |board| {
        sno(
            &fixture,
            &format!("--errors json simulate hoard.sno -i hoard.csv --target {board}"),
        )
    };
    assert_eq!(on("rp2040").report(0)["code"], "memory_limit");
    assert_eq!(on("esp32").succeeded().stderr, "");
}

#[test]
fn readings_stream_in_constant_memory() {
    let fixture = Fixture::new();
    fixture.write("frost.sno", FROST);
    let mut command = fixture.command("sno");
    command.args("simulate frost.sno --input - --plot frost.svg".split(' '));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let counter = std::thread::spawn(|| BufReader::new(output).lines().count());
    let row = |n| format!("{n},{},{}\n", n % 100 - 60, "note ".repeat(20));
    let rows: String = (0..50_000).map(row).collect();
    // A pipe holds little, so nearly all has been read by the time that the write returns.
    let mut peak_kib_after = |text: &str| -> io::Result<u64> {
        input.write_all(text.as_bytes())?;
        let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .unwrap();
        Ok(peak.trim().trim_end_matches(" kB").parse().unwrap())
    };
    let early = peak_kib_after(&format!("time,celsius,note\n{rows}")).unwrap();
    let late = peak_kib_after(&rows.repeat(5)).unwrap();
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(counter.join().unwrap(), 1 + 300_000);
    assert!(late < early + 4096, "{early} KiB grew to {late} KiB");
}
