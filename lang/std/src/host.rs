//! What a compiled program and its host agree on.

/// The module from which programs import host calls.
pub const IMPORT_MODULE: &str = "sno";
/// The exported linear memory.
pub const MEMORY_EXPORT: &str = "memory";
/// The export that evaluates `main` and passes its shown value to [`HostCall::Finish`].
pub const MAIN_EXPORT: &str = "main";
/// Present when leak checking was asked for. Called after `main`, it gives the bytes still allocated.
pub const LEAKED_BYTES_EXPORT: &str = "leaked_bytes";

/// Offset of a string's length in bytes, a `u32`.
pub const STRING_BYTES_OFFSET: u32 = 8;
/// Offset of a string's length in characters, a `u32`.
pub const STRING_CHARS_OFFSET: u32 = 12;
/// Offset of a string's UTF-8 text.
pub const STRING_TEXT_OFFSET: u32 = 16;

/// Declares every host call once. `host.sno` gives each its type, under the name `host_<import>`.
macro_rules! host_calls {
    ($($variant:ident $import:literal,)*) => {
        /// A function that a program imports.
        ///
        /// An `Int` travels as `i64` and a `String` as the `i32` address of its cell. A `()`
        /// parameter or result is left out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum HostCall { $($variant,)* }

        impl HostCall {
            pub const ALL: &[HostCall] = &[$(HostCall::$variant,)*];

            pub fn import_name(self) -> &'static str {
                match self { $(HostCall::$variant => $import,)* }
            }

            pub fn from_import_name(name: &str) -> Option<HostCall> {
                match name { $($import => Some(HostCall::$variant),)* _ => None }
            }
        }
    };
}

host_calls! {
    Print "print",
    Finish "finish",
    Fail "fail",
    ReplySize "reply_size",
    ReplyCopy "reply_copy",
    Readline "readline",
    ArgCount "arg_count",
    Arg "arg",
    Env "env",
    Sleep "sleep",
    FileRead "file_read",
    FileWrite "file_write",
    FdOpen "fd_open",
    FdOpenWrite "fd_open_write",
    FdReadline "fd_readline",
    FdRead "fd_read",
    FdWrite "fd_write",
    FdClose "fd_close",
    TcpListen "tcp_listen",
    TcpAccept "tcp_accept",
    TcpConnect "tcp_connect",
    FdPopen "fd_popen",
    Draw "draw",
    DrawInt "draw_int",
    Note "note",
}

/// Why a program stopped itself. The order is that of `Failure` in `intrinsics.sno`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    DivisionByZero,
    NoMatch,
    RuntimeError,
    ContractViolation,
    IoError,
    PermissionDenied,
    Deadlock,
    MemoryLimit,
}

impl Failure {
    /// The failure that [`HostCall::Fail`] was given.
    pub fn from_number(number: i64) -> Option<Failure> {
        use Failure::*;
        let all = [
            DivisionByZero,
            NoMatch,
            RuntimeError,
            ContractViolation,
            IoError,
            PermissionDenied,
            Deadlock,
            MemoryLimit,
        ];
        all.into_iter().find(|failure| *failure as i64 == number)
    }
}
