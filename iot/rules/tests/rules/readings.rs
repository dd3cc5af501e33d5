//! Recorded readings, as people and programs save them.

use sno_rules::{Plot, Simulation, Tier};

use crate::{Built, with_stack};

const RULE: &str = "\
rule_water : Bool -> Float -> Int -> Bool -> Bool
  requires litres >= 0
rule_water prev soil_moisture litres raining =
  not raining && litres > 100 && soil_moisture < (? prev -> 40.0 : 25.5)
";

const PLAIN: &str = "\
time,soil_moisture,litres,raining
0.5,25.5,1500,false
1,25.25,1500,false
1.5,39,-1,false
2,39,1200,false
2.5,39,1200,true
";

const DECISIONS: &str = "\
time,prev,soil_moisture,litres,raining,result,error
0.5,false,25.5,1500,false,false,
1,false,25.25,1500,false,true,
1.5,true,39.0,-1,false,,\"contract_violation: rule_water: precondition violated: litres >= 0, \
with prev = true, soil_moisture = 39.0, litres = -1, raining = false\"
2,true,39.0,1200,false,true,
2.5,true,39.0,1200,true,false,
";

fn simulate(readings: impl AsRef<[u8]>) -> Result<String, String> {
    let table = Built::new(RULE, Tier::Floats).simulate(readings);
    table.map_err(|error| format!("{} {}", error.message, error.llm_hint))
}

#[test]
fn every_way_of_saving_them_reads_the_same() {
    let german = PLAIN
        .replace(',', ";")
        .replace('.', ",")
        .replace("false", "FALSCH");
    let tabs = PLAIN.replace(',', "\t").replace('\n', "\r\n");
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let (header, rows) = PLAIN.split_once('\n').unwrap();
    let texts = [
        PLAIN.to_owned(),
        format!("\u{feff}{}", PLAIN.trim_end()),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace('\n', ",,\n,,,,,\n\n"),
        PLAIN.replace(',', " , ").to_uppercase(),
        PLAIN
            .replace("1500", "\"1,500\"")
            .replace("false", "0")
            .replace("true", "Yes"),
        format!("Litres\n\"Field 7; north, upper\",,\n\n{PLAIN}# end of the log\n"),
        format!("Time (h),Soil Moisture [%],Litres,Raining?\n{rows}"),
        PLAIN.replace("2,39", &format!("{header}\n2,39")),
        format!(
            "sep=;\n{}",
            german.replace("1500", "1.500,00").replace("1200", "1.200")
        ),
        tabs.clone(),
    ];
    let latin1 = [b"Zeit \xb0C;;\n", german.as_bytes()].concat();
    let others = [latin1, utf16(&format!("\u{feff}{tabs}")), utf16(&tabs)];
    with_stack(|| {
        for bytes in texts.map(String::into_bytes).into_iter().chain(others) {
            let shown = String::from_utf8_lossy(&bytes);
            assert_eq!(simulate(&bytes).as_deref(), Ok(DECISIONS), "{shown}");
        }
        let one_column = Built::new("rule_r x = x + 1.0", Tier::Floats).simulate("x\n1,5\n2\n");
        assert_eq!(one_column.unwrap(), "x,result,error\n1.5,2.5,\n2.0,3.0,\n");
    });
}

#[test]
fn a_file_that_cannot_be_read_names_the_cause() {
    let cases = [
        (String::new(), "empty"),
        ("PK\x03\x04".to_owned(), "Save the sheet as CSV"),
        (PLAIN.replace("litres", "liters"), "no column called litres"),
        (
            PLAIN.replace("time", "Litres").replace("litres", "LITRES"),
            "Columns 1 and 3",
        ),
        (
            PLAIN.replace("1.5,", "\"1.5,"),
            "after line 3 has a quote that is never closed",
        ),
        (
            PLAIN.replace("raining", "raining,\"note"),
            "header has a quote that is never closed",
        ),
        (
            PLAIN.replace("raining", &format!("raining{}", ",note".repeat(20_000))),
            "longer than 64 KiB",
        ),
        (
            format!("{PLAIN}\"{}", PLAIN.repeat(20_000)),
            "after line 6 is longer than 1 MiB",
        ),
    ];
    with_stack(|| {
        for (readings, cause) in cases {
            let error = simulate(readings).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    });
}

#[test]
fn a_row_that_cannot_be_read_names_the_cause_and_the_rest_go_on() {
    let cases = [
        (
            "3,n/a,1200,true",
            "soil_moisture is `n/a`, which is not a number",
        ),
        ("3,39,12.5,true", "not the whole number"),
        ("3,39,1200,maybe", "not true, false"),
        ("3,39", "litres is empty"),
        ("Total,78,2400,1", "a summary"),
        ("3,39,5,1200,true", "5 cells and the header has 4"),
        ("3,39,\"1,200\",true", "decimals or thousands"),
    ];
    with_stack(|| {
        let built = Built::new(RULE, Tier::Floats);
        for (row, cause) in cases {
            let readings =
                format!("Log\r\n\r\ntime,soil_moisture,litres,raining\r\n\r\n{row}\r\n4,9,200,no");
            let rule = &built.device.rules[0];
            let simulation = Simulation::new(&built.device, rule, readings.as_bytes());
            let mut simulation = simulation.unwrap();
            let error = simulation.step().unwrap().unwrap().result.unwrap_err();
            assert!(
                error.starts_with("bad_reading") && error.contains(cause),
                "{error}"
            );
            assert!(simulation.step().unwrap().unwrap().result.is_ok());
            assert_eq!(simulation.totals.first_unreadable.unwrap().0, 5);
        }
    });
}

#[test]
fn text_stays_text_and_a_long_plot_keeps_its_one_spike() {
    let row = |n| format!("=SUM(<b>&),{}\n", if n == 31_337 { 900 } else { n % 7 });
    let readings = format!("time,x\n{}", (0..50_000).map(row).collect::<String>());
    with_stack(|| {
        let built = Built::new("rule_r x = x > 100", Tier::Integers);
        let table = built.simulate(&readings[..20]).unwrap();
        assert_eq!(table, "time,x,result,error\n'=SUM(<b>&),0,false,\n");

        let rule = &built.device.rules[0];
        let simulation = Simulation::new(&built.device, rule, readings.as_bytes());
        let (mut simulation, mut plot) = (simulation.unwrap(), Plot::new(rule));
        while let Some(decision) = simulation.step().unwrap() {
            plot.add(&decision);
        }
        let svg = plot.to_string();
        assert!(svg.len() < 64 << 10 && svg.contains(">900<") && svg.contains("50000 rows"));
        assert!(svg.contains("=SUM(&lt;b&gt;&amp;)") && !svg.contains("<b>"));
        let decisions = svg
            .lines()
            .find(|line| line.contains("class=\"result\""))
            .unwrap();
        assert_eq!(decisions.matches("V188.0").count(), 1, "one rise to true");
    });
}
