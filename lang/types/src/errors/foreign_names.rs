//! Other languages' names for what ours does differently, so that no renaming would be right.

use super::near_names::fold;

pub(super) struct Advice {
    /// In lower case and without `_`, with spaces between.
    names: &'static str,
    /// The library's function for the job, if one does all of it.
    pub function: Option<&'static str>,
    pub text: &'static str,
}

pub(super) fn advice(name: &str) -> Option<&'static Advice> {
    let folded = fold(name);
    let is_listed = |advice: &&Advice| advice.names.split(' ').any(|it| it == folded);
    ADVICE.iter().find(is_listed)
}

const ADVICE: &[Advice] = &[
    Advice {
        names: "now time currenttime getcurrenttime gettime timenow timems timens timestamp \
                currenttimemillis millis unixtime epoch gettimeofday getposixtime utcnow systemtime",
        function: Some("now_ms"),
        text: "`now_ms ()` gives the time, in milliseconds since 1970.",
    },
    Advice {
        names: "date datetime today strftime gmtime localtime",
        function: None,
        text: "`now_ms ()` gives the time, which `time_parts` takes apart and `format_time` writes.",
    },
    Advice {
        names: "clock monotonic perfcounter performance instant nanotime hrtime getcputime elapsed timeit",
        function: Some("monotonic_ms"),
        text: "To time something, subtract two values of `monotonic_ms ()`.",
    },
    Advice {
        names: "random rand randint randrange randomr randomio randomrio getrandom srand mkstdgen \
                newstdgen threadrng uniform choice",
        function: None,
        text: "Random values come from a generator: `random_int low high (random_new seed)` gives \
               an Int and the next generator. There are `random_float` and `random_choice` too.",
    },
    Advice {
        names: "stderr eprintf ewrite eputs perror printerr printerror printstderr prerrstring \
                hputstrln hputstr hprint fprintf warn logerror trace traceshow dbg",
        function: Some("eprint"),
        text: "`eprint value` writes a line to standard error.",
    },
    Advice {
        names: "console stdout echo putchar putstr printint printstring printnewline",
        function: None,
        text: "`print` ends the line, `write` does not, and `eprint` writes to standard error.",
    },
    Advice {
        names: "printf sprintf sprint format fmt",
        function: None,
        text: "A string holds its own formats, as in `print \"${n:>4} ${x:.2f}\"`.",
    },
    Advice {
        names: "input rawinput prompt gets scanf readln readint getchar stdin readlines readstdin \
                getcontents interact scanner",
        function: None,
        text: "`readline` is the next line of input, and `stdin_lines ()` all that are left.",
    },
    Advice {
        names: "quit abort halt die exitwith exitfailure exitsuccess sysexit",
        function: Some("exit"),
        text: "`exit status` ends the program, with 0 for success.",
    },
    Advice {
        names: "delay wait pause usleep msleep sleepms nanosleep threaddelay settimeout",
        function: Some("sleep"),
        text: "`sleep n` waits for n milliseconds.",
    },
    Advice {
        names: "getenv lookupenv environ envvar envget getenvironment",
        function: Some("env"),
        text: "`env name` gives a variable's value or \"\", and `env_or name default` a default.",
    },
    Advice {
        names: "argv argc getargs arguments",
        function: Some("args"),
        text: "`args` lists the program's arguments, without its name.",
    },
    Advice {
        names: "sys os process system unix",
        function: None,
        text: "The library has `args`, `env name`, `exit status`, `eprint value` and `fd_popen command`.",
    },
    Advice {
        names: "exec popen shell subprocess runcommand readprocess callcommand",
        function: Some("fd_popen"),
        text: "`fd_read_all (fd_popen command)` runs a shell command and gives its output.",
    },
    Advice {
        names: "open fopen openfile readfile readfilesync readtostring writefile writefilesync appendfile fs",
        function: None,
        text: "Files are used by `file_read path`, `file_lines path`, `file_write path text` and \
               `file_append path text`.",
    },
    Advice {
        names: "raise throw",
        function: Some("error"),
        text: "`error message` fails, and `Err reason` is a failure that the caller can match.",
    },
    Advice {
        names: "null undefined",
        function: None,
        text: "An absent value is `Nothing`, and an empty list `[]`.",
    },
    Advice {
        names: "iterate cycle repeat",
        function: None,
        text: "Lists are finite: use `replicate n x`, or a recursion that stops.",
    },
];
