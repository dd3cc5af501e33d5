//! The six ways of running a program: two engines and an executable, each with and without the
//! optimiser.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use sno_config::{Home, Settings};
use sno_exec::{Console, Ending, FuelLimit, Job, Limits, MachineCode, Stop, Transcript};
use sno_lower::{Lowering, Options};
use sno_toolchain::{Emit, Mode, NativeTarget, Reach, Subject, Target, Toolchain};

use crate::program::Sample;

/// `source` holds all of `samples`.
pub fn compare(lowering: &Lowering, source: &str, samples: &[Sample]) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let toolchain = Toolchain::in_process(&Settings::defaults(Home::at(folder.path())));
    let checked = toolchain.check(&Subject::text(source), Mode::Program, &Reach::NoFiles);
    let program = checked
        .program()
        .ok_or_else(|| format!("{:#?}", checked.reports()[0]))?;
    for (optimise, emit) in [(false, Emit::PlainExe), (true, Emit::Exe)] {
        let options = Options {
            optimise,
            check_leaks: true,
        };
        let lowered = lowering
            .lower(program, program.main().unwrap(), options)
            .map_err(|error| error.message)?;
        sno_ir::check(&lowered.module).map_err(|error| format!("ill-formed IR: {error:?}"))?;
        let wasm = sno_wasm::emit(&lowered.module);
        let machine_code = MachineCode::compile(&wasm, &Limits::default()).unwrap();

        let target = Target::Native {
            name: "main.sno".to_owned(),
            machine: NativeTarget::host(),
            emit,
        };
        let built = toolchain.build(&checked, target, &());
        let built = built.map_err(|error| format!("{error:?}"))?;
        let executable = folder.path().join(format!("{emit:?}"));
        std::fs::write(&executable, &built.bytes).unwrap();
        std::fs::set_permissions(&executable, PermissionsExt::from_mode(0o700)).unwrap();

        for sample in samples {
            let blame = |way| move |how| format!("{} {way}, {options:?}: {how}", sample.seed);
            let job = Job {
                args: vec![sample.seed.to_string()],
                ..Job::default()
            };
            let (ending, transcript) = sno_exec::interpret(&wasm, &job, FuelLimit::Full);
            judge(sample, ending.unwrap(), &transcript).map_err(blame("interpreted"))?;

            let console = Shared::default();
            let ending = machine_code.run(&job, console.clone());
            judge(sample, ending, &console.0.lock().unwrap()).map_err(blame("as machine code"))?;

            execute(&executable, sample).map_err(blame("as an executable"))?;
        }
    }
    Ok(())
}

fn execute(path: &Path, sample: &Sample) -> Result<(), String> {
    let output = Command::new(path)
        .arg(sample.seed.to_string())
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    let is_right = match &sample.result {
        Ok(value) => output.status.success() && stdout == format!("{}{value}\n", sample.printed),
        Err(kind) => {
            output.status.code() == Some(1)
                && stdout == sample.printed
                && stderr.replace('_', "").contains(&kind.to_lowercase())
        }
    };
    if is_right {
        Ok(())
    } else {
        Err(format!(
            "expected {:?}, found {}:\n{stdout}{stderr}",
            sample.result, output.status
        ))
    }
}

fn judge(sample: &Sample, ending: Ending, transcript: &Transcript) -> Result<(), String> {
    let result = match ending.result {
        Ok(_) if ending.leaked_bytes != Some(0) => {
            return Err(format!("it leaked {:?}", ending.leaked_bytes));
        }
        Ok(value) => Ok(value),
        Err(Stop::Failed { failure, .. }) => {
            Err(format!("{:?}", sno_toolchain::failure_code(failure)))
        }
        Err(other) => Err(format!("{other:?}")),
    };
    let (found, expected) = (
        (transcript.text(), result),
        (
            sample.printed.clone(),
            sample.result.clone().map_err(str::to_owned),
        ),
    );
    if found == expected {
        Ok(())
    } else {
        Err(format!("expected {expected:?}, found {found:?}"))
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Transcript>>);

impl Console for Shared {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.0.lock().unwrap().write(bytes)
    }
}
