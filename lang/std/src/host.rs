//! What a compiled program and its host agree on.

pub use crate::shared::{Failure, PIN_COUNT};

/// The module from which programs import host calls.
pub const IMPORT_MODULE: &str = "sno";
/// The exported linear memory.
pub const MEMORY_EXPORT: &str = "memory";
/// The export that evaluates `main` and passes its shown value to [`HostCall::Finish`].
pub const MAIN_EXPORT: &str = "main";
/// Present when leak checking was asked for. Called after `main`, it gives the bytes still allocated.
pub const LEAKED_BYTES_EXPORT: &str = "leaked_bytes";

/// In machine code, this export is called before `main` with what the process was started with.
pub const PREPARE_EXPORT: &str = "prepare";
/// A Linux executable's handler of segmentation faults, and of the signals that stop it.
pub const FAULT_EXPORT: &str = "fault";
/// A [`SystemCall`] whose name starts so is that function of the C library.
pub const LIBC_PREFIX: &str = "libc_";

/// Said once by a program that finds no real pins, and was not told to simulate them.
pub const SIMULATED_PINS_NOTE: &str =
    "note: there is no GPIO chip here, so the pins are simulated. SNO_GPIO=sim hides this note\n";

/// Offset of a string's length in bytes, a `u32`.
pub const STRING_BYTES_OFFSET: u32 = 8;
/// Offset of a string's length in characters, a `u32`.
pub const STRING_CHARS_OFFSET: u32 = 12;
/// Offset of a string's UTF-8 text.
pub const STRING_TEXT_OFFSET: u32 = 16;

/// Declares every call once. The library gives each its type, under the name `host_<import>`.
macro_rules! host_calls {
    ($($variant:ident $import:literal,)* ; $($system:ident $primitive:literal,)*) => {
        /// A function that a program imports.
        ///
        /// An `Int` travels as `i64` and a `String` as the `i32` address of its cell. A `()`
        /// parameter or result is left out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum HostCall { $($variant,)* System(SystemCall) }

        /// What a program with no engine asks of its system. The files of `sno/system` write the
        /// host calls over these.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum SystemCall { $($system,)* }

        impl HostCall {
            /// The calls that an engine answers.
            pub const ALL: &[HostCall] = &[$(HostCall::$variant,)*];

            pub fn import_name(self) -> &'static str {
                match self {
                    $(HostCall::$variant => $import,)*
                    $(HostCall::System(SystemCall::$system) => $primitive,)*
                }
            }

            pub fn from_import_name(name: &str) -> Option<HostCall> {
                match name { $($import => Some(HostCall::$variant),)* _ => None }
            }
        }

        impl SystemCall {
            pub fn named(name: &str) -> Option<SystemCall> {
                match name { $($primitive => Some(SystemCall::$system),)* _ => None }
            }
        }
    };
}

host_calls! {
    Print "print",
    Finish "finish",
    FinishInt "finish_int",
    FinishErr "finish_err",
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
    GpioOpen "gpio_open",
    GpioMode "gpio_mode",
    GpioRead "gpio_read",
    GpioWrite "gpio_write",
    GpioLog "gpio_log",
    GpioGuard "gpio_guard",
    GpioSafe "gpio_safe",
    ;
    Syscall "syscall",
    FaultHandler "fault_handler",
    MemoryBase "memory_base",
    PeekByte "peek_byte",
    PeekWord "peek_word",
    LibcRead "libc_read",
    LibcWrite "libc_write",
    LibcOpen "libc_open",
    LibcCreat "libc_creat",
    LibcClose "libc_close",
    LibcExit "libc_exit",
    LibcIsatty "libc_isatty",
    LibcNanosleep "libc_nanosleep",
    LibcErrno "libc_errno",
    WasiFdRead "wasi_fd_read",
    WasiFdWrite "wasi_fd_write",
    WasiFdClose "wasi_fd_close",
    WasiFdFdstatGet "wasi_fd_fdstat_get",
    WasiFdPrestatGet "wasi_fd_prestat_get",
    WasiFdPrestatDirName "wasi_fd_prestat_dir_name",
    WasiPathOpen "wasi_path_open",
    WasiProcExit "wasi_proc_exit",
    WasiPollOneoff "wasi_poll_oneoff",
    WasiArgsSizesGet "wasi_args_sizes_get",
    WasiArgsGet "wasi_args_get",
    WasiEnvironSizesGet "wasi_environ_sizes_get",
    WasiEnvironGet "wasi_environ_get",
}

impl HostCall {
    /// The module and the name under which WebAssembly imports it.
    pub fn wasm_import(self) -> (&'static str, &'static str) {
        let name = self.import_name();
        match name.strip_prefix("wasi_") {
            Some(name) => ("wasi_snapshot_preview1", name),
            None => (IMPORT_MODULE, name),
        }
    }
}
