//! Python's built-ins and standard library.

mod console;
mod copies;
mod counters;
mod dicts;
mod endless;
mod folds;
mod heaps;
mod iteration;
mod itertools;
mod lists;
mod matches;
mod math;
mod numbers;
pub(super) mod objects;
mod operators;
mod ordering;
mod patterns;
mod search;
mod sets;
mod streams;
mod strings;
mod text;

use crate::ast::Call;
use crate::emit::{Change, Outcome, Translator, Value};
use crate::types::Sequence;

pub(super) const CHANGING_METHODS: &[&str] = &[
    "add",
    "append",
    "appendleft",
    "clear",
    "discard",
    "extend",
    "extendleft",
    "insert",
    "pop",
    "popitem",
    "popleft",
    "remove",
    "reverse",
    "rotate",
    "setdefault",
    "sort",
    "subtract",
    "update",
    "difference_update",
    "intersection_update",
    "symmetric_difference_update",
    "move_to_end",
    "__missing__",
    "__next__",
    "__put_before__",
];

pub(super) const CHANGING_FUNCTIONS: &[&str] = &[
    "heapq.heapify",
    "heapq.heappush",
    "heapq.heappop",
    "heapq.heapreplace",
    "heapq.heappushpop",
    "bisect.insort",
    "bisect.insort_left",
    "bisect.insort_right",
    "random.shuffle",
];

pub(crate) fn is_builtin(name: &str) -> bool {
    const NAMES: &str = "abs all any bin bool callable chr complex dict divmod enumerate eval filter float format \
        frozenset hash hex id input int isinstance iter len list map max min next oct open ord pow print range repr \
        reversed round set slice sorted str sum tuple type zip";
    NAMES.split(' ').any(|builtin| builtin == name)
}

/// Tells apart the modules of several `from m import *`. One that is not listed may have any name.
pub(crate) fn may_have_member(module: &str, name: &str) -> bool {
    let members = match module {
        "bisect" => "bisect bisect_left bisect_right insort insort_left insort_right",
        "collections" => "ChainMap Counter OrderedDict defaultdict deque namedtuple",
        "copy" => "copy deepcopy",
        "functools" => "cache cmp_to_key lru_cache partial reduce",
        "heapq" => "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
        "itertools" => {
            "accumulate chain combinations combinations_with_replacement compress count cycle dropwhile \
            filterfalse groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest"
        }
        "math" => {
            "acos asin atan atan2 ceil comb copysign cos degrees dist e exp fabs factorial floor fmod fsum gcd \
            hypot inf isclose isfinite isinf isnan isqrt lcm log log10 log2 modf nan perm pi pow prod radians sin \
            sqrt tan tau trunc"
        }
        "string" => {
            "ascii_letters ascii_lowercase ascii_uppercase capwords digits hexdigits octdigits printable \
            punctuation whitespace"
        }
        _ => return true,
    };
    members.split(' ').any(|member| member == name)
}

/// Modules that have no translation, and what does their work here.
const OTHER_WAYS: &[(&str, &str)] = &[
    (
        "random",
        "Make a generator with `random_new`, and pass it to `random_int`, `random_choice` or `shuffle`.",
    ),
    ("time", "Use `now_ms`, `monotonic_ms` and `sleep`."),
    (
        "Date",
        "There are no dates. Count days with Ints. `now_ms` gives the time as `Date.now()` does.",
    ),
    (
        "datetime",
        "There are no dates. Count days with Ints. `now_ms` gives the time.",
    ),
    ("calendar", "There are no dates. Count days with Ints."),
    (
        "json",
        "Use `to_json` and `from_json`, or `json_parse` for JSON of no fixed shape.",
    ),
    (
        "os",
        "Use `env`, `list_dir`, `file_exists` and `file_read`.",
    ),
    ("open", "Use `file_read`, `file_lines` and `file_write`."),
    (
        "fractions",
        "There are no fractions. Keep a pair of Ints, and reduce it with `gcd`.",
    ),
    (
        "decimal",
        "There are no decimals. Count in the smallest unit with an Int or a BigInt.",
    ),
    (
        "cmath",
        "There are no complex numbers. Keep a pair of Floats.",
    ),
    (
        "complex",
        "There are no complex numbers. Keep a pair of Floats.",
    ),
    ("array", "Use an `Array`, which `array_from_list` makes."),
    (
        "numpy",
        "Use an `Array` or a list, with `map`, `zip_with` and `sum`.",
    ),
    (
        "eval",
        "A program cannot run text. Parse it, and compute the result with `case`.",
    ),
];

/// The hint for a name that has no translation.
pub(super) fn other_way(name: &str) -> Option<&'static str> {
    let module = name.split('.').next()?;
    let found = OTHER_WAYS.iter().find(|way| way.0 == module);
    found.map(|way| way.1)
}

type Family = fn(&mut Translator, &str, &Call) -> Option<Outcome>;

const FAMILIES: &[Family] = &[
    console::function,
    iteration::function,
    numbers::function,
    ordering::function,
    search::function,
    sets::function,
    dicts::function,
    counters::function,
    math::function,
    itertools::function,
    heaps::function,
    copies::function,
    objects::function,
];

impl Translator<'_> {
    pub(super) fn python_constant(&mut self, name: &str) -> Option<Outcome> {
        math::constant(name).map(Ok)
    }

    pub(super) fn python_function(&mut self, name: &str, call: &Call) -> Option<Outcome> {
        if let Some(outcome) = FAMILIES.iter().find_map(|family| family(self, name, call)) {
            return Some(outcome);
        }
        Some(match name {
            "functools.reduce" => folds::reduce(self, call),
            "collections.deque" => iteration::copied(self, "deque", Sequence::Deque, call),

            _ => Ok(self.expr(&operators::spelled_out(name, call)?)),
        })
    }

    pub(super) fn python_method(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome> {
        if let Some(operation) = operators::special_method(name, call) {
            return Some(Ok(self.expr(&operation)));
        }
        lists::method(self, receiver, name, call)
            .or_else(|| sets::method(self, receiver, name, call))
            .or_else(|| dicts::method(self, receiver, name, call))
            .or_else(|| numbers::method(self, receiver, name, call))
    }

    pub(super) fn python_change(
        &mut self,
        receiver: &Value,
        name: &str,
        call: &Call,
    ) -> Option<Outcome<Change>> {
        heaps::change(self, receiver, name, call)
            .or_else(|| lists::change(self, receiver, name, call))
            .or_else(|| sets::change(self, receiver, name, call))
            .or_else(|| dicts::change(self, receiver, name, call))
    }
}
