//! Every name that ties the library to the compiler or to a host, listed once with its type.
//!
//! Whoever gives a primitive its meaning matches with no default arm, so a new row does not compile
//! until it has its cases. The tests hold the rows against the signatures in `sno/`.

#[cfg(test)]
mod tests;

use crate::host::IMPORT_MODULE;

macro_rules! table {
    ($(
        $(#[$meta:meta])*
        enum $table:ident { $($variant:ident $name:literal: $signature:literal,)* }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $table { $($variant,)* }

        impl $table {
            pub const ALL: &[$table] = &[$($table::$variant,)*];

            pub fn named(name: &str) -> Option<$table> {
                match name { $($name => Some($table::$variant),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $($table::$variant => $name,)* }
            }

            /// Its type, as the library writes it.
            pub fn signature(self) -> &'static str {
                match self { $($table::$variant => $signature,)* }
            }
        }
    )*};
}

macro_rules! host_calls {
    ($($variant:ident $name:literal: $signature:literal on $hosts:ident,)*) => {
        /// A function that a program imports. The library declares it as `host_<name>`.
        ///
        /// An `Int` travels as `i64` and a `String` as the `i32` address of its cell. A `()`
        /// parameter or result is left out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum HostCall { $($variant,)* System(SystemCall) }

        impl HostCall {
            /// The calls that an engine answers.
            pub const ALL: &[HostCall] = &[$(HostCall::$variant,)*];

            pub fn from_import_name(name: &str) -> Option<HostCall> {
                match name { $($name => Some(HostCall::$variant),)* _ => None }
            }

            pub fn import_name(self) -> &'static str {
                match self { $(HostCall::$variant => $name,)* HostCall::System(call) => call.name() }
            }

            /// Its type, as the library writes it. A board gives no status for a mode or a write.
            pub fn signature(self) -> &'static str {
                match self {
                    $(HostCall::$variant => $signature,)*
                    HostCall::System(call) => call.signature(),
                }
            }

            pub fn hosts(self) -> Hosts {
                match self { $(HostCall::$variant => Hosts::$hosts,)* HostCall::System(_) => Hosts::Systems }
            }
        }
    };
}

host_calls! {
    Print "print": "String -> ()" on Systems,
    Put "put": "Int -> String -> ()" on Systems,
    Quit "quit": "Int -> ()" on Systems,
    Finish "finish": "String -> ()" on Systems,
    FinishInt "finish_int": "Int -> ()" on Engines,
    FinishErr "finish_err": "String -> ()" on Systems,
    Fail "fail": "Int -> Int -> String -> ()" on Systems,
    ReplySize "reply_size": "() -> Int" on Systems,
    ReplyCopy "reply_copy": "String -> ()" on Systems,
    ArgCount "arg_count": "() -> Int" on Systems,
    Arg "arg": "Int -> ()" on Systems,
    Env "env": "String -> Int" on Systems,
    Sleep "sleep": "Int -> ()" on Boards,
    Clock "clock": "Int -> Int" on Systems,
    FileWrite "file_write": "String -> String -> Int -> Int" on Systems,
    FileExists "file_exists": "String -> Int" on Systems,
    ListDir "list_dir": "String -> Int" on Systems,
    FdOpen "fd_open": "String -> Int -> Int" on Systems,
    FdSize "fd_size": "Int -> Int" on Systems,
    FdRead "fd_read": "Int -> String -> Int -> Int -> Int" on Systems,
    FdWrite "fd_write": "Int -> String -> Int -> Int" on Systems,
    FdClose "fd_close": "Int -> Int" on Systems,
    FdSettle "fd_settle": "Int -> Int" on Systems,
    ReadLimit "read_limit": "() -> Int" on Systems,
    WaitClock "wait_clock": "() -> Int" on Systems,
    Poll "poll": "Int -> Int" on Systems,
    Ready "ready": "Int -> Int" on Systems,
    TcpListen "tcp_listen": "String -> Int -> Int" on Linux,
    TcpAccept "tcp_accept": "Int -> Int" on Linux,
    TcpConnect "tcp_connect": "String -> Int -> Int -> Int" on Linux,
    TlsConnect "tls_connect": "String -> Int -> Int -> Int" on Linux,
    TcpPort "tcp_port": "Int -> Int" on Linux,
    TcpShutdown "tcp_shutdown": "Int -> Int" on Linux,
    FdPopen "fd_popen": "String -> Int" on Linux,
    PmapBegin "pmap_begin": "String -> String -> String -> ()" on Engines,
    PmapNext "pmap_next": "String -> Int" on Engines,
    PmapEnd "pmap_end": "String -> Int" on Engines,
    PmapElements "pmap_elements": "() -> Int" on Engines,
    PmapCount "pmap_count": "() -> Int" on Engines,
    PmapDeliver "pmap_deliver": "String -> String -> ()" on Engines,
    Draw "draw": "Int -> Int -> Int" on Engines,
    DrawInt "draw_int": "() -> Int" on Engines,
    Note "note": "String -> String -> ()" on Engines,
    NoteDifference "note_difference": "String -> String -> ()" on Engines,
    Trace "trace": "Int -> Int -> Int -> Int" on Engines,
    TraceArgument "trace_argument": "String -> ()" on Engines,
    GpioOpen "gpio_open": "String -> Int" on Boards,
    GpioMode "gpio_mode": "Int -> Int -> Int" on Boards,
    GpioRead "gpio_read": "Int -> Int" on Boards,
    GpioWrite "gpio_write": "Int -> Int -> Int" on Boards,
    GpioLog "gpio_log": "String -> Int" on Boards,
    GpioGuard "gpio_guard": "Int -> Int" on Boards,
    GpioSafe "gpio_safe": "Int -> Int -> Int" on Boards,
}

table! {
    /// An operation that the lowering expands in place.
    enum Intrinsic {
        Fail "fail": "Failure -> String -> a",
        TraceCallers "trace_callers": "() -> Int",
        TraceFrom "trace_from": "Int -> ()",
        FailAgain "fail_again": "Int -> Int -> String -> a",
        CatchFailure "catch_failure": "(() -> a) -> Maybe a",
        FailureNumbered "failure_numbered": "Int -> Failure",
        IntAnd "int_and": "Int -> Int -> Int",
        IntOr "int_or": "Int -> Int -> Int",
        IntXor "int_xor": "Int -> Int -> Int",
        IntShiftLeft "int_shift_left": "Int -> Int -> Int",
        IntShiftRight "int_shift_right": "Int -> Int -> Int",
        IntShiftRightUnsigned "int_shift_right_unsigned": "Int -> Int -> Int",
        IntLeadingZeros "int_leading_zeros": "Int -> Int",
        IntLessUnsigned "int_less_unsigned": "Int -> Int -> Bool",
        IntDivideUnsigned "int_divide_unsigned": "Int -> Int -> Int",
        IntRemainderUnsigned "int_remainder_unsigned": "Int -> Int -> Int",
        IntToFloat "int_to_float": "Int -> Float",
        FloatDivide "float_divide": "Float -> Float -> Float",
        FloatSqrt "float_sqrt": "Float -> Float",
        FloatAbs "float_abs": "Float -> Float",
        FloatFloor "float_floor": "Float -> Float",
        FloatCeil "float_ceil": "Float -> Float",
        FloatTrunc "float_trunc": "Float -> Float",
        FloatToInt "float_to_int": "Float -> Int",
        FloatToBits "float_to_bits": "Float -> Int",
        FloatFromBits "float_from_bits": "Int -> Float",
        CharToCode "char_to_code": "Char -> Int",
        CharFromCode "char_from_code": "Int -> Char",
        PairFirst "pair_first": "a -> b",
        PairSecond "pair_second": "a -> b",
        JsonFormOfParts "json_form_of_parts": "List a -> JsonForm",
        JsonWriteParts "json_write_parts": "String -> a -> String",
        JsonReadParts "json_read_parts": "String -> Int -> Int -> Reading a",
        SourceOfParts "source_of_parts": "String -> Bool -> a -> String",
        Load8 "load8": "a -> Int -> Int",
        Load32 "load32": "a -> Int -> Int",
        Load64 "load64": "a -> Int -> Int",
        Store8 "store8": "a -> Int -> Int -> ()",
        Store32 "store32": "a -> Int -> Int -> ()",
        Store64 "store64": "a -> Int -> Int -> ()",
        CopyMemory "copy_memory": "a -> Int -> b -> Int -> Int -> ()",
        MemoryPages "memory_pages": "() -> Int",
        MemoryGrow "memory_grow": "Int -> Int",
        StringAt "string_at": "Int -> String",
        AddressOf "address_of": "a -> Int",
        IsUnique "is_unique": "a -> Bool",
        Own "own": "a -> a",
        Rarely "rarely": "() -> ()",
        MergesMemory "merges_memory": "() -> Bool",
        MakesArrays "makes_arrays": "() -> Bool",
        ArrayAt "array_at": "Int -> Array a",
        ElementBytes "element_bytes": "Array a -> Int",
        ElementsAreCells "elements_are_cells": "Array a -> Bool",
        ElementGet "element_get": "Int -> Array a -> a",
        ElementTake "element_take": "Int -> Array a -> a",
        ElementPut "element_put": "Int -> a -> Array a -> ()",
        KeyParts "key_parts": "s -> k -> s",
        RefNew "ref_new": "a -> Ref a",
        RefGet "ref_get": "Ref a -> a",
        RefSwap "ref_swap": "Ref a -> a -> a",
        Suspend "suspend": "(Suspended a -> ()) -> a",
        StartTask "start_task": "(() -> ()) -> ()",
        ResumeTask "resume_task": "Suspended a -> a -> ()",
        SameCell "same_cell": "a -> b",
        HasEffects "has_effects": "(a -> b) -> Bool",
        ValuesUsed "values_used": "(a -> b) -> String",
        PmapWatched "pmap_watched": "(a -> b) -> List a -> List b",
        BoardGpioMode "board_gpio_mode": "Int -> String -> ()",
        BoardGpioRead "board_gpio_read": "Int -> Int",
        BoardGpioWrite "board_gpio_write": "Int -> Int -> ()",
    }

    /// What a program with no engine imports from its system, as `host_<name>`. The files of
    /// `sno/system` write the host calls over these.
    #[derive(serde::Serialize, serde::Deserialize)]
    enum SystemCall {
        Syscall "syscall": "Int -> Int -> a -> b -> c -> d -> e -> f -> Int",
        FaultHandler "fault_handler": "() -> Int",
        MemoryBase "memory_base": "() -> Int",
        PeekByte "peek_byte": "Int -> Int",
        PeekWord "peek_word": "Int -> Int",
        LibcRead "libc_read": "Int -> Int -> Int -> Int",
        LibcWrite "libc_write": "Int -> Int -> Int -> Int",
        LibcOpen "libc_open": "String -> Int -> Int",
        LibcCreat "libc_creat": "String -> Int -> Int",
        LibcClose "libc_close": "Int -> Int",
        LibcExit "libc_exit": "Int -> ()",
        LibcIsatty "libc_isatty": "Int -> Int",
        LibcNanosleep "libc_nanosleep": "String -> Int -> Int",
        LibcClockGettime "libc_clock_gettime": "Int -> String -> Int",
        LibcLseek "libc_lseek": "Int -> Int -> Int -> Int",
        LibcAccess "libc_access": "String -> Int -> Int",
        LibcOpendir "libc_opendir": "String -> Int",
        LibcReaddir "libc_readdir": "Int -> Int",
        LibcClosedir "libc_closedir": "Int -> Int",
        LibcNameOffset "libc_name_offset": "() -> Int",
        LibcErrno "libc_errno": "() -> Int",
        WasiFdRead "wasi_fd_read": "Char -> Char -> Char -> Char -> Char",
        WasiFdWrite "wasi_fd_write": "Char -> Char -> Char -> Char -> Char",
        WasiFdClose "wasi_fd_close": "Char -> Char",
        WasiFdFdstatGet "wasi_fd_fdstat_get": "Char -> Char -> Char",
        WasiFdPrestatGet "wasi_fd_prestat_get": "Char -> Char -> Char",
        WasiFdPrestatDirName "wasi_fd_prestat_dir_name": "Char -> Char -> Char -> Char",
        WasiPathOpen "wasi_path_open": "Char -> Char -> Char -> Char -> Char -> Int -> Int -> Char -> Char -> Char",
        WasiPathFilestatGet "wasi_path_filestat_get": "Char -> Char -> Char -> Char -> Char -> Char",
        WasiFdFilestatGet "wasi_fd_filestat_get": "Char -> Char -> Char",
        WasiFdReaddir "wasi_fd_readdir": "Char -> Char -> Char -> Int -> Char -> Char",
        WasiClockTimeGet "wasi_clock_time_get": "Char -> Int -> Char -> Char",
        WasiProcExit "wasi_proc_exit": "Char -> ()",
        WasiPollOneoff "wasi_poll_oneoff": "Char -> Char -> Char -> Char -> Char",
        WasiArgsSizesGet "wasi_args_sizes_get": "Char -> Char -> Char",
        WasiArgsGet "wasi_args_get": "Char -> Char -> Char",
        WasiEnvironSizesGet "wasi_environ_sizes_get": "Char -> Char -> Char",
        WasiEnvironGet "wasi_environ_get": "Char -> Char -> Char",
    }

    /// What every system writes in the library, for the shared files to call as `host_<name>`.
    enum SystemFn {
        Read "read": "Int -> Int -> Int -> Int",
        Write "write": "Int -> Int -> Int -> Int",
        Open "open": "String -> Int -> Int",
        Close "close": "Int -> Int",
        Exit "exit": "Int -> ()",
        IsTerminal "is_terminal": "() -> Bool",
        Pause "pause": "Int -> ()",
        Arguments "arguments": "() -> List String",
        Environment "environment": "() -> List String",
        FolderNames "folder_names": "String -> Result (List String) Int",
        LineClaim "line_claim": "Int -> Int -> Int",
        LineRead "line_read": "Int -> Int",
        LineWrite "line_write": "Int -> Int -> Int",
        CatchSignals "catch_signals": "() -> ()",
        MakePinsSafe "make_pins_safe": "() -> ()",
    }

    /// A text that the compiler words for a program with no engine, as `host_text_<name>`.
    enum SystemText {
        Hints "hints": "() -> String",
        MemoryLimit "memory_limit": "() -> String",
        StackOverflow "stack_overflow": "() -> String",
        OutputClosed "output_closed": "() -> String",
        SimulatedPins "simulated_pins": "() -> String",
    }

    /// A function with equations that the lowering or the verifier calls, replaces or recognises.
    enum LibraryFn {
        // Memory
        Allocate "allocate": "Int -> Int",
        Refill "refill": "Int -> Int",
        RefillOne "refill_one": "Int -> Int",
        Release "release": "Int -> ()",
        DropReference "drop_reference": "Int -> ()",
        ResetHeap "reset_heap": "() -> ()",
        AllocatedBytes "allocated_bytes": "() -> Int",
        CopyBytewise "copy_bytewise": "a -> Int -> b -> Int -> Int -> ()",
        OutOfMemory "out_of_memory": "() -> ()",
        // Arrays, heaps and dictionaries
        ArrayLen "array_len": "Array a -> Int",
        ArrayGet "array_get": "Int -> Array a -> a",
        ArrayRead "array_read": "Int -> Array a -> a",
        ArraySet "array_set": "Int -> a -> Array a -> Array a",
        ArrayWrite "array_write": "Int -> a -> Array a -> Array a",
        ArrayUpdate "array_update": "Int -> (a -> a) -> Array a -> Array a",
        ArrayChange "array_change": "Int -> (a -> a) -> Array a -> Array a",
        ArraySwap "array_swap": "Int -> Int -> Array a -> Array a",
        ArrayExchange "array_exchange": "Int -> Int -> Array a -> Array a",
        ArrayVacated "array_vacated": "Int -> Array a -> Array a",
        ArrayIndexFailure "array_index_failure": "Int -> Int -> ()",
        ArrayPush "array_push": "a -> Array a -> Array a",
        ArrayShorten "array_shorten": "Array a -> Array a",
        HeapPush "heap_push": "a -> Heap a -> Heap a",
        HeapDropLeast "heap_drop_least": "Array a -> Array a",
        DictGet "dict_get": "k -> v -> Dict k v -> v",
        DictLookup "dict_lookup": "k -> Dict k v -> Maybe v",
        DictVacated "dict_vacated": "k -> Dict k v -> Dict k v",
        DictInsert "dict_insert": "k -> v -> Dict k v -> Dict k v",
        DictDelete "dict_delete": "k -> Dict k v -> Dict k v",
        KeyNumber "key_number": "s -> Int -> s ? KeySink s",
        KeyFloat "key_float": "s -> Float -> s ? KeySink s",
        KeyText "key_text": "s -> String -> s ? KeySink s",
        KeyOpaque "key_opaque": "s -> s ? KeySink s",
        // Operators and literals
        Precedes "precedes": "a -> a -> Bool",
        IntPower "int_power": "Int -> Int -> Int",
        PowerProduct "power_product": "Int -> Int -> Int",
        FloatPower "float_power": "Float -> Float -> Float",
        ListRange "list_range": "Int -> Int -> List Int",
        ListAppend "list_append": "List a -> List a -> List a",
        Reverse "reverse": "List a -> List a",
        OffsetOf "offset_of": "String -> Int -> Int",
        OffsetByWalking "offset_by_walking": "String -> Int -> Int",
        StrEqual "str_equal": "String -> String -> Bool",
        StrCompare "str_compare": "String -> String -> Int",
        StrAppend "str_append": "String -> String -> String",
        AppendInt "append_int": "String -> Int -> String",
        AppendFloat "append_float": "String -> Float -> String",
        AppendChar "append_char": "String -> Char -> String",
        FormatInt "format_int": "Int -> Char -> Int -> Char -> Char -> Bool -> Char -> Int -> Char -> String",
        FormatFloat "format_float": "Float -> Char -> Int -> Char -> Char -> Bool -> Char -> Int -> Char -> String",
        FormatBig "format_big": "BigInt -> Char -> Int -> Char -> Char -> Bool -> Char -> Int -> Char -> String",
        FormatText "format_text": "String -> Char -> Int -> Char -> Char -> Bool -> Char -> Int -> Char -> String",
        Print "print": "a -> ()",
        Error "error": "String -> a",
        // BigInt
        BigAdd "big_add": "BigInt -> BigInt -> BigInt",
        BigSubtract "big_subtract": "BigInt -> BigInt -> BigInt",
        BigMultiply "big_multiply": "BigInt -> BigInt -> BigInt",
        BigDivide "big_divide": "BigInt -> BigInt -> BigInt",
        BigRemainder "big_remainder": "BigInt -> BigInt -> BigInt",
        BigNegate "big_negate": "BigInt -> BigInt",
        BigPow "big_pow": "BigInt -> Int -> BigInt",
        BigPowBig "big_pow_big": "BigInt -> BigInt -> BigInt",
        Product "product": "List a -> a ? Num a",
        BigProduct "big_product": "List BigInt -> BigInt",
        JsonWithoutBig "json_without_big": "JsonValue -> JsonValue",
        // Records and data types as JSON and as source
        JsonFormOf "json_form_of": "List a -> JsonForm",
        JsonAppend "json_append": "String -> a -> String ? ToJson a",
        JsonReadValue "json_read_value": "String -> Int -> Int -> Reading a ? FromJson a",
        JsonReadElement "json_read_element": "Int -> Int -> String -> Int -> Int -> Reading a ? FromJson a",
        JsonReadFields "json_read_fields": "List String -> (Int -> Int -> Reading ()) -> String -> Int -> Int -> Reading ()",
        JsonReadTag "json_read_tag": "List String -> List String -> String -> Int -> Int -> Reading Int",
        JsonEndVariant "json_end_variant": "String -> String -> Reading a -> Reading a",
        JsonOrAbsent "json_or_absent": "String -> Reading a -> Reading a ? FromJson a",
        AppendSource "append_source": "String -> Bool -> a -> String",
        AppendIf "append_if": "String -> Bool -> String -> String",
        // What can be fused into one loop
        Map "map": "(a -> b) -> List a -> List b",
        Filter "filter": "(a -> Bool) -> List a -> List a",
        Sum "sum": "List a -> a ? Num a",
        Length "length": "a -> Int",
        Foldl "foldl": "(b -> a -> b) -> b -> List a -> b",
        Fold "fold": "(b -> a -> b) -> b -> List a -> b",
        ForEach "for_each": "(a -> b) -> List a -> ()",
        Any "any": "(a -> Bool) -> List a -> Bool",
        All "all": "(a -> Bool) -> List a -> Bool",
        OverflowMark "overflow_mark": "() -> Ref Bool",
        AddMarking "add_marking": "Ref Bool -> Int -> Int -> Int",
        IsMarked "is_marked": "Ref Bool -> Bool",
        // Tasks
        Recv "recv": "Chan a -> a",
        Sleep "sleep": "Int -> ()",
        IoWait "io_wait": "Int -> Int -> Bool",
        IoChanged "io_changed": "Int -> ()",
        TaskSleep "task_sleep": "Int -> ()",
        TaskIoWait "task_io_wait": "Int -> Int -> Bool",
        TaskIoChanged "task_io_changed": "Int -> ()",
        TaskSpawn "task_spawn": "(() -> ()) -> ()",
        RunMainTask "run_main_task": "(() -> ()) -> ()",
        ValueReady "value_ready": "() -> ()",
        ValueWait "value_wait": "() -> ()",
        // Traces
        FiberNew "fiber_new": "(() -> ()) -> Fiber",
        TracedFiber "traced_fiber": "(() -> ()) -> Fiber",
        BriefString "brief_string": "String -> String -> String",
        BriefChar "brief_char": "String -> Char -> String",
        BriefIsFull "brief_is_full": "String -> Bool",
        // Catching failures
        NoteCaught "note_caught": "Int -> Int -> String -> ()",
        RaiseLastCaught "raise_last_caught": "() -> ()",
        RaiseUnheard "raise_unheard": "() -> ()",
        WatchDescriptor "watch_descriptor": "Fd -> ()",
        ForgetDescriptor "forget_descriptor": "Int -> ()",
        Park "park": "() -> ()",
        CaughtPark "caught_park": "() -> ()",
        Deadlock "deadlock": "() -> ()",
        CaughtDeadlock "caught_deadlock": "() -> ()",
        TaskScope "task_scope": "(() -> a) -> a",
        CaughtScope "caught_scope": "(() -> a) -> a",
        TaskAsync "task_async": "(() -> a) -> Task a",
        CaughtAsync "caught_async": "(() -> a) -> Task a",
        CaughtSpawn "caught_spawn": "(() -> ()) -> ()",
        // `pmap`
        PmapAsTasks "pmap_as_tasks": "(a -> b) -> List a -> List b",
        PmapShared "pmap_shared": "(a -> b) -> List a -> List b",
        PmapAll "pmap_all": "(a -> b) -> List a -> List b",
        PmapCellBytes "pmap_cell_bytes": "Int -> Int",
        PmapNewCell "pmap_new_cell": "Int -> Int -> Int",
        AddDuty "add_duty": "Maybe Duties -> (TryState -> Bool) -> ()",
        PassDuties "pass_duties": "TryState -> Maybe Duties -> List (TryState -> Bool) -> ()",
        // Pins
        GpioMode "gpio_mode": "Int -> String -> ()",
        GpioRead "gpio_read": "Int -> Int",
        GpioWrite "gpio_write": "Int -> Int -> ()",
        IsOutputMode "is_output_mode": "String -> Bool",
        GuardPins "guard_pins": "Int -> ()",
        StartSafePin "start_safe_pin": "Int -> Int -> ()",
        // Systems
        SystemStart "system_start": "() -> ()",
        LinuxPrepare "linux_prepare": "Int -> Int",
        LinuxFault "linux_fault": "Int -> Int -> ()",
        LibcPrepare "libc_prepare": "Int -> Int -> ()",
    }
}

/// Who answers a host call. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hosts {
    Engines,
    Linux,
    Systems,
    Boards,
}

/// A signature without equations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Intrinsic(Intrinsic),
    Host(HostCall),
    SystemFn(SystemFn),
    SystemText(SystemText),
}

/// What a program runs on when it has no engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SystemKind {
    Linux,
    Libc,
    Wasi,
}

impl Primitive {
    /// By the name of its declaration.
    pub fn named(name: &str) -> Option<Primitive> {
        let Some(name) = name.strip_prefix("host_") else {
            return Intrinsic::named(name).map(Primitive::Intrinsic);
        };
        if let Some(topic) = name.strip_prefix("text_") {
            return SystemText::named(topic).map(Primitive::SystemText);
        }
        if let Some(function) = SystemFn::named(name) {
            return Some(Primitive::SystemFn(function));
        }
        let system_call = SystemCall::named(name).map(HostCall::System);
        let call = HostCall::from_import_name(name).or(system_call)?;
        Some(Primitive::Host(call))
    }
}

impl HostCall {
    /// Whether a function that makes this call still counts as having no effects.
    pub fn is_unseen(self) -> bool {
        use HostCall::*;
        let is_of_helper = matches!(self, PmapElements | PmapCount | PmapDeliver);
        let is_of_trace = matches!(self, Trace | TraceArgument);
        is_of_helper || is_of_trace || matches!(self, Fail | PmapBegin | PmapNext | PmapEnd)
    }

    /// The module and the name under which WebAssembly imports it.
    pub fn wasm_import(self) -> (&'static str, &'static str) {
        let name = self.import_name();
        match name.strip_prefix("wasi_") {
            Some(name) => ("wasi_snapshot_preview1", name),
            None => (IMPORT_MODULE, name),
        }
    }
}

impl SystemKind {
    pub const ALL: &[SystemKind] = &[SystemKind::Linux, SystemKind::Libc, SystemKind::Wasi];

    pub fn answers(self, call: HostCall) -> bool {
        match self {
            SystemKind::Linux => call.hosts() >= Hosts::Linux,
            SystemKind::Libc | SystemKind::Wasi => call.hosts() >= Hosts::Systems,
        }
    }

    /// The library functions that may serve a [`HostCall`] or a [`SystemFn`] of this name: the
    /// system's own, and then the one that all share.
    pub fn candidates(self, name: &str) -> [String; 2] {
        let own = match self {
            SystemKind::Linux => "linux",
            SystemKind::Libc => "libc",
            SystemKind::Wasi => "wasi",
        };
        [format!("{own}_{name}"), format!("system_{name}")]
    }

    /// What is exported as [`PREPARE_EXPORT`](crate::host::PREPARE_EXPORT).
    pub fn prepare(self) -> Option<LibraryFn> {
        match self {
            SystemKind::Linux => Some(LibraryFn::LinuxPrepare),
            SystemKind::Libc => Some(LibraryFn::LibcPrepare),
            SystemKind::Wasi => None,
        }
    }

    /// What is exported as [`FAULT_EXPORT`](crate::host::FAULT_EXPORT).
    pub fn fault_handler(self) -> Option<LibraryFn> {
        match self {
            SystemKind::Linux => Some(LibraryFn::LinuxFault),
            SystemKind::Libc | SystemKind::Wasi => None,
        }
    }
}
