//! The host calls, written once for both engines.

mod draws;
mod guard;
mod memory;
mod pins;
mod world;

use std::io;
use std::sync::{Arc, Mutex};

use sno_std::host::HostCall;

use crate::console::read_line;
use crate::{Access, Console, Ending, Failure, Imports, Input, Job, Note, Stop, Transcript};
use draws::Drawer;
use guard::lock;
pub use guard::with_safe_pins;
use memory::Memory;
use pins::Pins;
use world::{Refusal, World};

/// The longest message of a failure or a note. Programs choose their own, of any length.
const MAX_MESSAGE_BYTES: usize = 2000;
const MAX_NOTES: usize = 64;
/// What one call costs towards [`Host::work`], beside the bytes that it moves.
const CALL_WORK: usize = 64;

/// Gives `$bind!` the WebAssembly signature of a host call, as `(parameters) result`.
macro_rules! with_signature {
    ($call:expr, $bind:ident) => {{
        use sno_std::host::HostCall::*;
        match $call {
            Print | Finish | FinishErr | ReplyCopy => $bind!((a: i32) ()),
            Fail => $bind!((a: i64, b: i64, c: i32) ()),
            ReplySize | Readline | ArgCount | DrawInt | System(_) => $bind!(() i64),
            FinishInt | Arg | Sleep => $bind!((a: i64) ()),
            Env | FileRead | FdOpen | FdOpenWrite | FdPopen | GpioOpen | GpioLog => $bind!((a: i32) i64),
            FileWrite => $bind!((a: i32, b: i32) i64),
            FdReadline | FdClose | TcpListen | TcpAccept | GpioRead | GpioGuard => $bind!((a: i64) i64),
            FdRead | Draw | GpioMode | GpioWrite | GpioSafe => $bind!((a: i64, b: i64) i64),
            FdWrite => $bind!((a: i64, b: i32) i64),
            TcpConnect => $bind!((a: i32, b: i64) i64),
            Note => $bind!((a: i32, b: i32) ()),
        }
    }};
}
pub(crate) use with_signature;

/// The result of a host call as WebAssembly sees it.
pub(crate) trait Returned {
    fn from_number(number: i64) -> Self;
}

impl Returned for () {
    fn from_number(_: i64) {}
}

impl Returned for i64 {
    fn from_number(number: i64) -> i64 {
        number
    }
}

/// Whether a run that makes this call can be thrown away and started again unnoticed.
pub(crate) fn is_repeatable(call: HostCall, job: &Job) -> bool {
    use HostCall::*;
    match call {
        Print | Finish | FinishInt | Fail | ReplySize | ReplyCopy | ArgCount | Arg | Env => true,
        FinishErr | Draw | DrawInt | Note => true,
        Readline => matches!(job.input, Input::Text(_)),
        Sleep | FileRead | FileWrite | FdOpen | FdOpenWrite | FdReadline | FdRead | FdWrite => {
            false
        }
        FdClose | TcpListen | TcpAccept | TcpConnect | FdPopen => false,
        GpioOpen | GpioMode | GpioRead | GpioWrite | GpioLog | GpioGuard | GpioSafe => false,
        System(_) => false,
    }
}

/// The state of one run, outside the program's memory.
pub struct Host<C> {
    job: Job,
    console: C,
    world: World,
    /// Shared with the thread that waits for a signal.
    pins: Arc<Mutex<Pins>>,
    drawer: Drawer,
    reply: String,
    input_read: usize,
    output_left: usize,
    notes_left: usize,
    /// Roughly the bytes that calls have moved, which an interpreter's fuel does not count.
    work: usize,
    max_work: usize,
    skips_sleep: bool,
    /// The shown value of `main`, once the program has handed it over.
    value: Option<String>,
    gave_err: bool,
}

impl Host<Transcript> {
    /// For a function that is tried on many inputs. No time passes in `sleep`.
    pub fn for_trial(job: &Job) -> Host<Transcript> {
        let mut host =
            Host::new(job, Transcript::default()).moving_at_most(job.limits.memory_bytes);
        host.skips_sleep = true;
        host
    }
}

impl<C: Console> Imports for Host<C> {
    fn call(&mut self, call: HostCall, args: &[i64], memory: &mut [u8]) -> Result<i64, Stop> {
        if self.work > self.max_work {
            return Err(Stop::Timeout);
        }
        self.work += CALL_WORK;
        self.answer(call, args, Memory(memory))
    }
}

/// What a program says with [`HostCall::Fail`].
pub fn read_failure(args: &[i64], memory: &mut [u8]) -> Stop {
    let message = match Memory(memory).text(args[2]) {
        Ok(text) => shortened(text),
        Err(damaged) => return damaged,
    };
    match Failure::from_number(args[0]) {
        Some(failure) => Stop::Failed {
            failure,
            site: args[1] as u32,
            message,
        },
        None => Stop::Internal(format!("failure {}: {message}", args[0])),
    }
}

impl<C: Console> Host<C> {
    pub(crate) fn new(job: &Job, console: C) -> Host<C> {
        Host {
            job: job.clone(),
            console,
            world: World::default(),
            pins: Arc::default(),
            drawer: Drawer::new(job.draws.clone()),
            reply: String::new(),
            input_read: 0,
            output_left: job.limits.output_bytes,
            notes_left: MAX_NOTES,
            work: 0,
            max_work: usize::MAX,
            skips_sleep: false,
            value: None,
            gave_err: false,
        }
    }

    /// Calls run out of time once they have moved about so many bytes.
    pub(crate) fn moving_at_most(mut self, bytes: usize) -> Host<C> {
        self.max_work = bytes;
        self
    }

    /// `engine` is how the engine ended: with the leaked bytes, or stopped.
    pub(crate) fn end(self, engine: Result<Option<u64>, Stop>) -> (Ending, C) {
        let (result, leaked_bytes) = match (engine, self.value) {
            (Err(stop), _) => (Err(stop), None),
            (Ok(leaked_bytes), Some(value)) => (Ok(value), leaked_bytes),
            (Ok(_), None) => (
                Err(Stop::Internal("the program gave no value".into())),
                None,
            ),
        };
        let mut pins = lock(&self.pins);
        if result.is_err() || self.gave_err {
            pins.make_safe();
        }
        let choices = self.drawer.into_choices();
        let ending = Ending {
            result,
            gave_err: self.gave_err,
            leaked_bytes,
            choices,
            started_processes: self.world.started_processes,
            lacked_pins: pins.lacks_chip_untold,
        };
        (ending, self.console)
    }

    /// A call that is refused gives the negated number of a [`Failure`], with the message as the reply.
    fn answer(&mut self, call: HostCall, args: &[i64], mut memory: Memory) -> Result<i64, Stop> {
        let text = |index: usize| memory.text(args[index]);
        let silent = |number| (number, String::new());
        let done = |()| 0;
        let (job, world) = (&self.job, &mut self.world);
        let max_bytes = job.limits.read_bytes;
        let answer = match call {
            HostCall::Print => return self.print(memory.bytes(args[0])?).map(done),
            HostCall::Finish => return self.finish(text(0)?).map(done),
            HostCall::FinishInt => return self.finish(&args[0].to_string()).map(done),
            HostCall::FinishErr => {
                self.finish(text(0)?)?;
                self.gave_err = true;
                return Ok(0);
            }
            HostCall::Fail => return Err(read_failure(args, memory.0)),
            HostCall::ReplySize => return Ok(self.reply.len() as i64),
            HostCall::ReplyCopy => {
                self.work += self.reply.len();
                return memory.fill(args[0], &self.reply).map(done);
            }
            HostCall::ArgCount => return Ok(self.job.args.len() as i64),
            HostCall::Arg => {
                let arg = job.args.get(args[0] as usize);
                Ok((0, arg.cloned().unwrap_or_default()))
            }
            HostCall::Env => return Ok(self.env(text(0)?)),
            HostCall::Sleep => {
                if !self.skips_sleep {
                    world::sleep(args[0]);
                }
                return Ok(0);
            }
            HostCall::Draw => return Ok(self.drawer.choice(args[0], args[1])),
            HostCall::DrawInt => return Ok(self.drawer.int()),
            HostCall::Note => {
                self.note(text(0)?, text(1)?);
                return Ok(0);
            }
            HostCall::Readline => self.read_line().map(line_reply),
            HostCall::FileRead => world::read_file(job, text(0)?).map(|text| (0, text)),
            HostCall::FileWrite => world.write_file(job, text(0)?, text(1)?).map(silent),
            HostCall::FdOpen => world.open(job, text(0)?).map(silent),
            HostCall::FdOpenWrite => world.create(job, text(0)?).map(silent),
            HostCall::FdReadline => world.read_line(args[0], max_bytes).map(line_reply),
            HostCall::FdRead => world
                .read(args[0], args[1], max_bytes)
                .map(|bytes| (bytes.len() as i64, lossy(bytes))),
            HostCall::FdWrite => world.write(job, args[0], text(1)?).map(silent),
            HostCall::FdClose => world.close(args[0]).map(|()| silent(0)),
            HostCall::TcpListen => world.listen(job, args[0]).map(silent),
            HostCall::TcpAccept => world.accept(job, args[0]).map(silent),
            HostCall::TcpConnect => world.connect(job, text(0)?, args[1]).map(silent),
            HostCall::FdPopen => world.start_process(job, text(0)?).map(silent),
            HostCall::GpioOpen => lock(&self.pins).open(job, text(0)?).map(silent),
            HostCall::GpioMode => lock(&self.pins).set_mode(args[0], args[1]).map(silent),
            HostCall::GpioRead => lock(&self.pins).read(args[0]).map(silent),
            HostCall::GpioWrite => lock(&self.pins)
                .write(world, job, args[0], args[1])
                .map(silent),
            HostCall::GpioLog => lock(&self.pins).open_log(job, text(0)?).map(silent),
            HostCall::GpioGuard => pins::guard(&self.pins, args[0] != 0).map(silent),
            HostCall::GpioSafe => lock(&self.pins).declare_safe(args[0], args[1]).map(silent),
            HostCall::System(_) => {
                return Err(Stop::Internal(format!("an engine has no {call:?}")));
            }
        };
        let (number, reply) = match answer {
            Ok(answer) => answer,
            Err(Refusal(failure, message)) => (-(failure as i64), message),
        };
        self.reply = reply;
        Ok(number)
    }

    fn print(&mut self, text: &[u8]) -> Result<(), Stop> {
        let closed = |_: io::Error| Stop::OutputClosed;
        self.work += text.len();
        if text.len() >= self.output_left {
            let fitting = text[..self.output_left].utf8_chunks().next();
            let fitting = fitting.map_or("", |chunk| chunk.valid());
            self.console.write(fitting.as_bytes()).map_err(closed)?;
            return Err(Stop::OutputLimit);
        }
        self.output_left -= text.len() + 1;
        self.console.write(text).map_err(closed)?;
        self.console.write(b"\n").map_err(closed)
    }

    fn finish(&mut self, value: &str) -> Result<(), Stop> {
        if value.len() > self.output_left {
            // Printing it shows how the value starts, and reports the limit.
            return self.print(value.as_bytes());
        }
        self.value = Some(value.to_owned());
        Ok(())
    }

    fn env(&mut self, name: &str) -> i64 {
        self.work += name.len();
        let given = self.job.env.iter().rfind(|(key, _)| key == name);
        let inherited = || match self.job.access {
            Access::Full => std::env::var_os(name).map(|value| value.to_string_lossy().into()),
            Access::Sandboxed(_) => None,
        };
        let value = given.map(|(_, value)| value.clone()).or_else(inherited);
        let is_set = value.is_some();
        self.reply = value.unwrap_or_default();
        is_set.into()
    }

    fn read_line(&mut self) -> Result<Vec<u8>, Refusal> {
        let max_bytes = self.job.limits.read_bytes;
        let line = match &self.job.input {
            Input::Text(text) => read_line(&mut &text.as_bytes()[self.input_read..], max_bytes),
            Input::Inherited => self.console.read_line(max_bytes),
        };
        let line = line.map_err(|error| Refusal::io("read standard input", &error))?;
        self.input_read += line.len();
        Ok(line)
    }

    fn note(&mut self, label: &str, text: &str) {
        self.drawer.start_next_input();
        if let Some(left) = self.notes_left.checked_sub(1) {
            self.notes_left = left;
            self.console.note(Note {
                label: shortened(label),
                text: shortened(text),
            });
        }
    }
}

fn line_reply(mut line: Vec<u8>) -> (i64, String) {
    let found = !line.is_empty();
    if line.pop_if(|byte| *byte == b'\n').is_some() {
        line.pop_if(|byte| *byte == b'\r');
    }
    (found.into(), lossy(line))
}

fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn shortened(text: &str) -> String {
    let kept = text.floor_char_boundary(MAX_MESSAGE_BYTES);
    match text.len() - kept {
        0 => text.to_owned(),
        cut => format!("{} ... ({cut} more bytes)", &text[..kept]),
    }
}

#[cfg(test)]
mod tests {
    use super::HostCall;

    #[test]
    fn calls_are_bound_at_the_types_of_the_table() {
        macro_rules! types {
            (($($name:ident: $param:ty),*) $result:ty) => {
                vec![$(stringify!($param),)* stringify!($result)]
            };
        }
        for &call in HostCall::ALL {
            let carried = |ty| match ty {
                "Int" => "i64",
                "String" => "i32",
                other => other,
            };
            let mut expected: Vec<&str> = call.signature().split(" -> ").map(carried).collect();
            let result = expected.pop().unwrap();
            expected.retain(|param| *param != "()");
            expected.push(result);
            assert_eq!(with_signature!(call, types), expected, "{call:?}");
        }
    }
}
