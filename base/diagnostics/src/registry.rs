//! Every code that a reply, a report or a command can carry.
//!
//! The comment of each is what `sno explain` and `docs/errors.md` say of it, and its first sentence
//! stands alone in the list of codes. A name is part of the protocol, and never changes.

use crate::code::codes;

codes! {
    /// A number is malformed or out of range. An Int has 64 bits, a Float has digits on both sides
    /// of its point, and a name cannot start with a digit.
    InvalidNumber "invalid_number" Text Easy,
    /// A string, a character or a `{-` comment is never closed. A string ends on the line where it
    /// starts: write `\n` for a line break, or put the text between `"""` and `"""`.
    UnterminatedString "unterminated_string" Text Trivial,
    /// A backslash in a string or a character starts none of `\n \r \t \0 \\ \" \' \$ \u{1F600}`.
    UnknownEscape "unknown_escape" Text Trivial,
    /// A character cannot stand in code: a curly quote, a no-break space, another language's
    /// comment mark, a Markdown fence, or bytes that are not UTF-8.
    UnexpectedChar "unexpected_char" Text Trivial,
    /// A word or symbol stands where the grammar has no place for it. Most often it is a habit from
    /// another language, such as `if`, `let`, `def` or commas in a list. As a warning, it marks a
    /// misspelt test marker, such as `--@ run-pas`.
    UnexpectedToken "unexpected_token" Text Easy,
    /// A value is missing: after an operator or `=`, or at the end of a block whose last line is a
    /// binding.
    ExpectedExpression "expected_expression" Text Easy,
    /// A line's indent matches no block above it. The lines of one block start in one column, right
    /// of the line that opens it.
    Indentation "indentation" Text Easy,
    /// A minus stands before the base of `**`. Write `-(x ** y)` to negate the power, or `(-x) **
    /// y` to raise the negative number.
    AmbiguousPower "ambiguous_power" Text Easy,

    /// Nothing defines this name or constructor. It may be misspelt, belong to another language's
    /// library, or be used above its binding in a block.
    UnboundVariable "unbound_variable" Types Easy,
    /// Nothing defines this type or trait. The built-in types are `Int`, `Float`, `Bool`, `Char`,
    /// `String`, `()`, `List a`, `Maybe a`, `Result a e` and `Map k v`. As a warning, it marks a
    /// trait other than `Show`, `Eq` and `Ord` in a `derive`.
    UnboundType "unbound_type" Types Easy,
    /// A name is used that has two meanings, and neither is nearer: two imports define it, two
    /// `use` lines bring it, or an import's own import defines one of the library's. A `use` that
    /// lists the name picks one. `import "a.sno" as A` makes a module of a file, and the library is
    /// the module `Prelude`.
    AmbiguousName "ambiguous_name" Types Easy,
    /// An imported file has the name, but its `export` line does not list it. List it there, or use
    /// what the file does export.
    HiddenName "hidden_name" Types Easy,
    /// An `export` line lists a name that its file neither declares nor imports, or stands inside a
    /// `mod`.
    BadExport "bad_export" Types Easy,
    /// A value has another type than its place needs. Nothing converts by itself: use `to_float`
    /// and `to_int` between numbers, and `show` for a String.
    TypeMismatch "type_mismatch" Types Medium,
    /// `_` stands where a value belongs. The error gives the type that is needed there, and the
    /// names in scope that have it.
    TypedHole "typed_hole" Types Easy,
    /// A value would have to contain itself, as when one name is used both as a list and as an
    /// element of that list.
    InfiniteType "infinite_type" Types Hard,
    /// A function or constructor is given more arguments than it takes, a pattern has the wrong
    /// number of fields, or the equations of one function differ in their number of parameters.
    ArityMismatch "arity_mismatch" Types Easy,
    /// A pattern cannot match a value of the type that it is tried on.
    PatternMismatch "pattern_mismatch" Types Medium,
    /// The types agree in shape but break another rule: functions are compared, a trait has no
    /// `impl` for a type, or a value depends on itself.
    TypeError "type_error" Types Medium,
    /// Records are ordered, by `<`, `sort`, `maximum` or as the keys of a map, but the program
    /// writes their fields in two orders. Write one order everywhere, or sort by a key.
    AmbiguousOrder "ambiguous_order" Types Easy,
    /// Nothing reads a `Result`, so its `Err` would go unseen. It is a line of a block, the left
    /// side of `;`, or what `spawn`, `for_each` or a like function drops. `_ <- ` before it leaves
    /// the block with an `Err`, and `_ = ` ignores one.
    DroppedResult "dropped_result" Types Easy,
    /// A literal that `regex_test` or a like function is given is not a valid pattern. The syntax is
    /// Python's, without back-references and look-around. Between plain quotes, each `\` is doubled.
    InvalidRegex "invalid_regex" Types Easy,
    /// A parameter typed with the linear arrow `-o` is not used on some path.
    LinearUnused "linear_unused" Types Medium,
    /// A parameter typed with the linear arrow `-o` is used more than once on some path, or in a
    /// function that may be called more than once.
    LinearDuplicate "linear_duplicate" Types Medium,
    /// A file imports itself, directly or through others. Move what both need into a third file, or
    /// join them.
    ImportCycle "import_cycle" Types Medium,
    /// An import names no file or installed package. A path ends in `.sno` and starts at the
    /// importing file. The library needs no import.
    ImportNotFound "import_not_found" Types Easy,
    /// A run evaluates `main`, and the program has none. Checking and testing need no `main`.
    MissingMain "missing_main" Types Easy,

    /// The equations or arms miss some values, which the warning lists. Meeting one at run time is
    /// `no_match`.
    NonExhaustive "non_exhaustive" Warning Easy,
    /// The equations or arms above this one already match all that it matches. They are tried from
    /// the top, so special cases come first.
    UnreachableEquation "unreachable_equation" Warning Easy,
    /// A line of a block, or the left side of `;`, gives a value other than `()` that nothing
    /// reads. Values never change, so a new one must be bound to a name. `_ = ` drops one on
    /// purpose.
    DroppedValue "dropped_value" Warning Easy,
    /// `|>`, `>>` and `map` supply a function's last argument, but `str_split`, `str_replace`,
    /// `str_contains`, `str_starts_with`, `str_ends_with`, `env_or` and the shifts take their
    /// subject first.
    SwappedArguments "swapped_arguments" Warning Easy,

    /// The right side of `/` or `%` is zero. That is an error for Floats too.
    DivisionByZero "division_by_zero" Run Medium,
    /// The result of Int arithmetic does not fit in 64 bits, or `to_int` was given `NaN` or too
    /// large a Float. `wrapping_add`, `wrapping_sub` and `wrapping_mul` wrap instead.
    IntegerOverflow "integer_overflow" Run Medium,
    /// No equation or arm matches the value. The check warns of this with `non_exhaustive`.
    NoMatch "no_match" Run Medium,
    /// The program called `error`, or gave a library function what it cannot take: `head []`, a
    /// position outside a list, or an `Err` to `unwrap`.
    RuntimeError "runtime_error" Run Medium,
    /// A `requires` clause is false for the arguments, which is the caller's fault, or an `ensures`
    /// clause is false for the result, which is the function's. Keep the contract.
    ContractViolation "contract_violation" Run Medium,
    /// A file, a socket or a process could not be opened, read or written.
    IoError "io_error" Run Medium,
    /// Every task is waiting, so none can go on. Each `recv` needs a `send` that can still run.
    Deadlock "deadlock" Run Hard,

    /// The run passed its deadline. Most often a recursion steps over its base case.
    Timeout "timeout" Limit Hard,
    /// The program holds more memory than it may. Lists are strict, so `[1..n]` builds every
    /// element, unless it goes straight into a fold.
    MemoryLimit "memory_limit" Limit Hard,
    /// A recursion that is not a tail call went too deep. A million calls fit, so most often it has
    /// no base case.
    StackOverflow "stack_overflow" Limit Hard,
    /// The program printed more than it may, its final value included.
    OutputLimit "output_limit" Limit Medium,
    /// The program is beyond a budget of the compiler: the size of its text, its nesting, the size
    /// or number of its types, or the memory that one call may use.
    TooComplex "too_complex" Limit Hard,
    /// The process that ran the program was killed: by a signal, by the system for lack of memory,
    /// or because its client had more than its share of the workers' memory. The same program may
    /// well pass when it is run again.
    WorkerKilled "worker_killed" Limit Easy,
    /// The sandbox refused a file outside the project, a hidden file, a private key, a write, the
    /// network or a process. In `config.toml`, `[sandbox] open` names the hidden files and keys to
    /// use, and `allow` grants the last three. Plain `sno run` has no sandbox.
    PermissionDenied "permission_denied" Limit Hard,
    /// The target lacks something that the program uses, as a device lacks files, or this compiler
    /// has no such target.
    UnsupportedTarget "unsupported_target" Limit Hard,
    /// A rule's `safe:` line is misspelt or cannot be read, or a rule uses a top-level value that
    /// reads a pin. If the message starts with `Internal error`, the fault is the compiler's, and
    /// writing the last change another way may avoid it.
    CompileError "compile_error" Limit Hard,

    /// `main` gave an `Err`, or `exit` a status other than 0. The tools that run it fail, and still give the output and the value.
    /// `feedback_loop` succeeds if that `Err` is what it was told to expect.
    MainFailed "main_failed" Outcome Easy,
    /// A test of the program fails. Mend the code that it tests, and keep the test.
    TestFailed "test_failed" Outcome Easy,
    /// The program runs, but its output is not what `feedback_loop` was told to expect.
    WrongOutput "wrong_output" Outcome Easy,
    /// `sno test` found no test to run. The files hold none, or the filter matches none.
    NoTests "no_tests" Outcome Easy,
    /// The verifier could try no input of a function, so nothing is known of it. Allow more time,
    /// and keep files and the network out of it.
    Untested "untested" Outcome Easy,

    /// An argument or a flag is missing, malformed or at odds with another. The hint says what to
    /// give.
    BadArgument "bad_argument" Call Easy,
    /// A setting has a value that cannot be used, in `config.toml` or in the environment.
    BadSetting "bad_setting" Call Easy,
    /// The call needs a project, and no folder is taken as one. Name it with `--root` or
    /// `SNO_PROJECT_ROOT`.
    NoProjectRoot "no_project_root" Call Easy,
    /// A recipe that extends the compiler was asked for in a project that is not snod's source.
    NotASnodCheckout "not_a_snod_checkout" Call Easy,
    /// The name or the place given to a rename can mean several symbols. The hint gives the place
    /// of each.
    AmbiguousSymbol "ambiguous_symbol" Call Easy,
    /// A rename's new name is a reserved word, is no name, or is of the wrong kind, as a lower-case
    /// one is for a type.
    BadNewName "bad_new_name" Call Easy,
    /// The symbol cannot be renamed: it belongs to the library, a package or another project, is a
    /// record's label, or has a name that the language looks for, such as `main`.
    NotRenamable "not_renamable" Call Easy,
    /// After the rename, the new name would clash with another, or some name would mean something
    /// else. No file is changed.
    RenameClash "rename_clash" Call Easy,
    /// A rename might miss a use, since a file cannot be read or has a syntax error around the name.
    /// No file is changed.
    RenameIncomplete "rename_incomplete" Call Easy,
    /// The Sounio compiler was not found. Set `SOUC_BIN`, or put `souc` on the `PATH`.
    SoucNotFound "souc_not_found" Call Easy,
    /// The work was given up, because its caller cancelled it or left.
    Cancelled "cancelled" Call Easy,
    /// A tool's result tells of a failure and has no code of its own. Only the daemon's status and
    /// log show this code.
    Failed "failed" Call Easy,
    /// A fault in snod itself ended the call. Other calls still work.
    InternalError "internal_error" Call Easy,

    /// What was named does not exist: a file, a folder, a rule, a package, a model, a schema or an
    /// error code.
    NotFound "not_found" Path Easy,
    /// The path names a folder, a FIFO, a device or a socket, where a regular file is needed.
    NotAFile "not_a_file" Path Easy,
    /// The path leads out of the project root, by `..`, by a symbolic link or by being absolute.
    PathOutsideRoot "path_outside_root" Path Easy,
    /// The file is larger than a tool reads. The message gives the limit.
    FileTooLarge "file_too_large" Path Easy,
    /// Something else has that name or version, and is not replaced unasked.
    AlreadyExists "already_exists" Path Easy,
    /// A newer release wrote this package, registry, pack or index. It is left as it is: upgrade to
    /// read it.
    NewerFormat "newer_format" Path Easy,
    /// A package, a model or a pack could not be fetched. Check the address and the network.
    DownloadFailed "download_failed" Path Easy,
    /// What arrived does not have the SHA-256 that was promised, and is not installed.
    ChecksumMismatch "checksum_mismatch" Path Easy,

    /// A package's name is not at most 64 of `a-z`, `0-9`, `-` and `_`, starting with a letter or a
    /// digit.
    BadPackageName "bad_package_name" Package Easy,
    /// A version is none of `1.2.3`, a series such as `1.2`, and a range such as `^1.2`.
    BadVersion "bad_version" Package Easy,
    /// A `sno.toml` is not TOML, or a value in it is missing or of the wrong kind.
    BadManifest "bad_manifest" Package Easy,
    /// The folder or archive lacks `lib.sno` or `sno.toml`.
    NotAPackage "not_a_package" Package Easy,
    /// The package does not check, its dependencies go round in a circle, or its installed copy is
    /// damaged.
    BadPackage "bad_package" Package Easy,
    /// The package holds a link, a device, one path twice, or a path that leaves its folder.
    BadPackagePath "bad_package_path" Package Easy,
    /// The file is not a whole `.tar.gz` archive.
    BadArchive "bad_archive" Package Easy,
    /// A package, its archive, a manifest or a registry's index is beyond its limit, which the
    /// message gives.
    TooLarge "too_large" Package Easy,
    /// A download has no SHA-256 to be held to. Pass its author's with `--sha256`.
    ChecksumMissing "checksum_missing" Package Easy,
    /// The package, or one that it imports, uses a capability that its `sno.toml` does not declare.
    UndeclaredCapability "undeclared_capability" Package Easy,
    /// Another installed package depends on the one to be removed. Remove that first, or pass
    /// `--force`.
    StillNeeded "still_needed" Package Easy,
    /// The registry's index cannot be read. Check `packages.registry` or `SNO_REGISTRY`.
    RegistryUnavailable "registry_unavailable" Package Easy,
    /// The registry's index, or its entry for a package, is malformed.
    BadRegistry "bad_registry" Package Easy,
    /// Something in a package looks wrong, such as an unknown key in its `sno.toml`. The command
    /// goes on.
    PackageWarning "package_warning" Package Easy,

    /// No embedding model or pack is installed, so there is none to update. Run `sno rag install`.
    RagIndexMissing "rag_index_missing" Search Easy,
    /// The folder or download is not an embedding model of a kind that can be run.
    BadModel "bad_model" Search Easy,
    /// A pack of search entries is malformed, damaged or too large.
    BadPack "bad_pack" Search Easy,
    /// The installed model or pack cannot be used. Install it again, or remove it.
    BadInstall "bad_install" Search Easy,
    /// One call's time or memory ran out before the whole project was indexed. The next search goes
    /// on from there.
    Unfinished "unfinished" Search Easy,

    /// No language model is set up. Set `ANTHROPIC_API_KEY`, or name a server with `--url` or
    /// `llm.url`.
    LlmNotSetUp "llm_not_set_up" Model Easy,
    /// The back end is `anthropic`, and `ANTHROPIC_API_KEY` is not set.
    LlmKeyMissing "llm_key_missing" Model Easy,
    /// The model's server refused the key, with HTTP 401 or 403.
    LlmKeyRefused "llm_key_refused" Model Easy,
    /// No connection to the model's server could be made.
    LlmUnreachable "llm_unreachable" Model Easy,
    /// The model's server did not answer within `llm.request_timeout_sec`.
    LlmTimeout "llm_timeout" Model Easy,
    /// The model's server is limiting the rate of requests, with HTTP 429.
    LlmRateLimited "llm_rate_limited" Model Easy,
    /// The model's server refused the request. Most often the model's name is wrong, or its context
    /// is too small.
    LlmRequestRefused "llm_request_refused" Model Easy,
    /// The model's server failed or is busy, with HTTP 408 or 5xx.
    LlmServerError "llm_server_error" Model Easy,
    /// The model ran out of tokens, or the connection ended early. A cut reply is never used.
    LlmReplyCut "llm_reply_cut" Model Easy,
    /// The server's answer is not a model's reply. The address or the back end may be wrong.
    LlmBadReply "llm_bad_reply" Model Easy,
    /// The model declined to answer.
    LlmDeclined "llm_declined" Model Easy,

    /// The mock, which reads only plain comparisons, does not understand the sentence. Reword it,
    /// or set up a model.
    PromptNotUnderstood "prompt_not_understood" Rule Easy,
    /// The model's reply holds no function whose name starts with `rule_`.
    NoRule "no_rule" Rule Easy,
    /// The CSV file of readings cannot be used as it is: it lacks a column that the rule needs, or
    /// has rows that cannot be read.
    BadReadings "bad_readings" Rule Easy,
    /// One row of the readings cannot be read. This code starts that row's `error`, and the other
    /// rows still run.
    BadReading "bad_reading" Rule Easy,

    /// The asset or the request is not valid. `errors` names each wrong field.
    ValidationFailed "validation_failed" Schema Easy,
    /// A limit came before a verdict, so the asset may be valid or not.
    ValidationTooSlow "validation_too_slow" Schema Easy,
    /// The file is not JSON. `line` and `column` give the place.
    ParseError "parse_error" Schema Easy,
    /// The method is unknown or turned off, or the request is beyond a limit. `detail` says which.
    Unsupported "unsupported" Schema Easy,
    /// The back end refused the asset, or could not be reached. `status` and `detail` give its
    /// answer.
    BackendError "backend_error" Schema Easy,

    /// `sno`, `snod` or `synoema-mcp` is neither installed nor beside the running program. Run
    /// `./install.sh`.
    NotInstalled "not_installed" Installation Easy,
    /// A program that is to be installed does not start, or is not of the same build as the others.
    BadProgram "bad_program" Installation Easy,
    /// Building the programs from a checkout failed. Cargo's output says why.
    BuildFailed "build_failed" Installation Easy,
    /// A client's or a service's file of settings cannot be understood, and is left as it is.
    BadFile "bad_file" Installation Easy,
    /// A command of systemd or launchd failed. The message has its words.
    ServiceFailed "service_failed" Installation Easy,
}
