//! The host calls, written once for both engines.

mod clock;
mod descriptor;
mod draws;
mod files;
mod guard;
mod memory;
mod network;
mod pins;
mod refusal;
mod tracer;
mod world;

use std::io::Read;
use std::sync::{Arc, Mutex};

use sno_std::host::{HostCall, OpenMode, STANDARD_ERROR, STANDARD_INPUT};

use crate::{
    Access, Console, Difference, Ending, Failure, Imports, Input, Job, Note, Stop, Transcript,
};
use draws::Drawer;
pub(crate) use guard::lock;
pub use guard::with_safe_pins;
use memory::Memory;
use pins::Pins;
use refusal::{Answer, Refusal};
use tracer::Tracer;
use world::{World, status};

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
            ReplySize | ArgCount | ReadLimit | WaitClock | DrawInt | System(_) => $bind!(() i64),
            FinishInt | Quit | Arg | Sleep => $bind!((a: i64) ()),
            Put => $bind!((a: i64, b: i32) ()),
            Env | FileExists | ListDir | FdPopen | GpioOpen | GpioLog => $bind!((a: i32) i64),
            FileWrite => $bind!((a: i32, b: i32, c: i64) i64),
            Clock | FdSize | FdClose | FdSettle | Poll | Ready => $bind!((a: i64) i64),
            TcpAccept | TcpPort | TcpShutdown | GpioRead | GpioGuard => $bind!((a: i64) i64),
            Draw | GpioMode | GpioWrite | GpioSafe => $bind!((a: i64, b: i64) i64),
            FdRead => $bind!((a: i64, b: i32, c: i64, d: i64) i64),
            FdWrite => $bind!((a: i64, b: i32, c: i64) i64),
            FdOpen | TcpListen => $bind!((a: i32, b: i64) i64),
            TcpConnect | TlsConnect => $bind!((a: i32, b: i64, c: i64) i64),
            Note | NoteDifference | PmapDeliver => $bind!((a: i32, b: i32) ()),
            PmapBegin => $bind!((a: i32, b: i32, c: i32) ()),
            PmapNext | PmapEnd => $bind!((a: i32) i64),
            PmapElements | PmapCount => $bind!(() i64),
            Trace => $bind!((a: i64, b: i64, c: i64) i64),
            TraceArgument => $bind!((a: i32) ()),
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
        FinishErr | Draw | DrawInt | Note | NoteDifference => true,
        Put | Quit => true,
        // While nothing can be opened, these serve standard input alone.
        FdSize | FdRead | FdClose | FdSettle | ReadLimit | WaitClock | Poll | Ready => {
            matches!(job.input, Input::Text(_))
        }
        Sleep | Clock | FileWrite | FileExists | ListDir | FdOpen | FdWrite | FdPopen => false,
        TcpListen | TcpAccept | TcpConnect | TlsConnect | TcpPort | TcpShutdown => false,
        GpioOpen | GpioMode | GpioRead | GpioWrite | GpioLog | GpioGuard | GpioSafe => false,
        PmapBegin | PmapNext | PmapEnd | PmapElements | PmapCount | PmapDeliver => true,
        System(_) => false,
        Trace | TraceArgument => true,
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
    tracer: Option<Tracer>,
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
        if let Some(tracer) = &mut self.tracer {
            match call {
                HostCall::Trace => return tracer.note(args[0], args[1], args[2]),
                HostCall::TraceArgument => {
                    let text = shortened(Memory(memory).text(args[0])?);
                    let label = tracer.calls.to_string();
                    self.console.note(Note { label, text });
                    return Ok(0);
                }
                HostCall::Print | HostCall::Put | HostCall::Sleep => return Ok(0),
                _ if !is_repeatable(call, &self.job) => return Err(Stop::Cancelled),
                _ => {}
            }
        }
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
            tracer: job.tracing.clone().map(Tracer::new),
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
        if !matches!(result, Ok(_) | Err(Stop::Exited(0))) || self.gave_err {
            pins.make_safe();
        }
        let choices = self.drawer.into_choices();
        let ending = Ending {
            result,
            gave_err: self.gave_err,
            leaked_bytes,
            choices,
            helped_elements: 0,
            left_work_running: self.world.leaves_work_running(),
            lacked_pins: pins.lacks_chip_untold,
            stacks: Vec::from_iter(self.tracer.map(Tracer::into_stack)),
        };
        (ending, self.console)
    }

    /// A call that is refused gives the negated number of a [`Failure`], with the message as the reply.
    fn answer(&mut self, call: HostCall, args: &[i64], mut memory: Memory) -> Result<i64, Stop> {
        let text = |index: usize| memory.text(args[index]);
        let silent = |number| (number, String::new());
        let done = |()| 0;
        let (job, world) = (&self.job, &mut self.world);
        let answer = match call {
            HostCall::Print => return self.print(memory.bytes(args[0])?).map(done),
            HostCall::Put => return self.put(args[0], memory.bytes(args[1])?).map(done),
            HostCall::Quit => return Err(Stop::Exited(args[0] as u8)),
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
            HostCall::Env => self.env(text(0)?),
            HostCall::Sleep => {
                if !self.skips_sleep {
                    clock::sleep(args[0]);
                }
                return Ok(0);
            }
            HostCall::Draw => return Ok(self.drawer.choice(args[0], args[1])),
            HostCall::DrawInt => return Ok(self.drawer.int()),
            HostCall::Note => {
                self.note(text(0)?, text(1)?);
                return Ok(0);
            }
            HostCall::NoteDifference => {
                let (got, expected) = (text(0)?, text(1)?);
                self.work += got.len().min(expected.len());
                if let Some(difference) = Difference::of_sources(got, expected) {
                    for (label, text) in difference.notes() {
                        self.note(label, text);
                    }
                }
                return Ok(0);
            }
            HostCall::Clock if args[0] == 0 => return Ok(clock::since_1970()),
            HostCall::Clock | HostCall::WaitClock => return Ok(clock::monotonic()),
            HostCall::ReadLimit => return Ok(job.limits.read_bytes as i64),
            HostCall::Poll => return Ok(world.poll(args[0])),
            HostCall::Ready => return Ok(world.ready(args[0])),
            HostCall::FileWrite => world
                .write_file(job, text(0)?, memory.bytes(args[1])?, args[2] != 0)
                .map(silent),
            HostCall::FileExists => files::exists(job, text(0)?).map(|found| silent(found.into())),
            HostCall::ListDir => files::list(job, text(0)?).map(|names| (0, names)),
            HostCall::FdOpen => world
                .open(job, text(0)?, OpenMode::from_number(args[1]))
                .map(silent),
            HostCall::FdSize => return Ok(world.get(args[0]).map_or(0, |it| it.size() as i64)),
            HostCall::FdRead => self
                .read(args[0], memory.room(args[1], args[2], args[3])?)
                .map(silent),
            HostCall::FdWrite => {
                let rest = memory.bytes(args[1])?.get(args[2] as usize..);
                let written = world.write(job, args[0], rest.unwrap_or_default());
                written.map(silent)
            }
            HostCall::FdClose => world.close(args[0]).map(silent),
            HostCall::FdSettle => world.settle(args[0]).map(silent),
            HostCall::TcpListen => world.listen(job, text(0)?, args[1]).map(silent),
            HostCall::TcpAccept => world.accept(job, args[0]).map(silent),
            HostCall::TcpConnect | HostCall::TlsConnect => {
                let uses_tls = call == HostCall::TlsConnect;
                let started = world.connect(job, text(0)?, args[1], args[2], uses_tls);
                started.map(silent)
            }
            HostCall::TcpPort => {
                let socket = world.get(args[0]);
                socket.and_then(|it| status(|| it.port())).map(silent)
            }
            HostCall::TcpShutdown => {
                let socket = world.get(args[0]);
                let finished = socket.and_then(|it| status(|| it.finish_writing().map(|()| 0)));
                finished.map(silent)
            }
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
            // Only machine code has helpers. Elsewhere, all the elements stay where they are.
            HostCall::PmapBegin | HostCall::PmapEnd => return Ok(0),
            HostCall::PmapNext => return Ok(i64::MAX),
            HostCall::PmapElements | HostCall::PmapCount | HostCall::PmapDeliver => {
                return Err(Stop::Internal(format!("only a helper has {call:?}")));
            }
            HostCall::System(_) | HostCall::Trace | HostCall::TraceArgument => {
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
        self.put(1, text)?;
        self.put(1, b"\n")
    }

    /// Both streams share the limit.
    fn put(&mut self, stream: i64, text: &[u8]) -> Result<(), Stop> {
        self.work += text.len();
        let mut fitting = text;
        if text.len() > self.output_left {
            let start = text[..self.output_left].utf8_chunks().next();
            fitting = start.map_or("", |chunk| chunk.valid()).as_bytes();
        }
        let written = match stream {
            STANDARD_ERROR => self.console.write_error(fitting),
            _ => self.console.write(fitting),
        };
        written.map_err(|_| Stop::OutputClosed)?;
        let left = self.output_left.checked_sub(text.len());
        self.output_left = left.ok_or(Stop::OutputLimit)?;
        Ok(())
    }

    fn finish(&mut self, value: &str) -> Result<(), Stop> {
        if value.len() > self.output_left {
            // Printing it shows how the value starts, and reports the limit.
            return self.print(value.as_bytes());
        }
        self.value = Some(value.to_owned());
        Ok(())
    }

    fn env(&mut self, name: &str) -> Answer<(i64, String)> {
        self.work += name.len();
        if let Some((_, value)) = self.job.env.iter().rfind(|(key, _)| key == name) {
            return Ok((1, value.clone()));
        }
        let inherited = match self.job.access {
            Access::Full => std::env::var_os(name),
            Access::Sandboxed(_) => None,
        };
        match inherited.map(std::ffi::OsString::into_string) {
            None => Ok((0, String::new())),
            Some(Ok(value)) => Ok((1, value)),
            Some(Err(_)) => Err(Refusal(
                Failure::NotUtf8,
                format!("The variable {name} is not UTF-8 text"),
            )),
        }
    }

    fn read(&mut self, number: i64, buffer: &mut [u8]) -> Answer {
        let count = match &self.job.input {
            _ if number != STANDARD_INPUT => self.world.read(number, buffer)?,
            Input::Inherited => self.world.read_input(&self.console, buffer)?,
            Input::Text(text) => {
                let mut rest = &text.as_bytes()[self.input_read..];
                let count = status(|| rest.read(buffer))?;
                self.input_read += count as usize;
                count
            }
        };
        self.work += count.max(0) as usize;
        Ok(count)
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
