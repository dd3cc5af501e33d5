//! The valid constructs that the tree cannot hold, and what is said about each.

use crate::ast::{ExprKind, Span, Stmt, StmtKind};
use crate::refusal::Refusal;

#[derive(Clone, Copy)]
pub struct Construct {
    name: &'static str,
    hint: &'static str,
}

impl Construct {
    fn refusal(self, keyword: Span) -> Box<Refusal> {
        let message = format!("{} has no translation", self.name);
        Box::new(Refusal::new(keyword, message, self.hint))
    }

    pub fn expr(self, keyword: Span) -> ExprKind {
        ExprKind::Unsupported(self.refusal(keyword))
    }

    pub fn stmt(self, keyword: Span, whole: Span) -> Stmt {
        StmtKind::Unsupported(self.refusal(keyword)).at(whole)
    }
}

const USE_RECORD: &str = "Keep the data in a record, such as `{x = 1, y = 2}`, and write each method as a function that takes it.";
const USE_TRY: &str = "`try (\\_ -> expr)` gives `Ok` of the value or `Err` of the message. Take that apart with `case`.";

macro_rules! constructs {
    ($($id:ident: $name:literal, $hint:expr;)*) => {
        $(pub const $id: Construct = Construct { name: $name, hint: $hint };)*
    };
}

constructs! {
    CLASS: "A class of JavaScript", USE_RECORD;
    SUBCLASS: "A class that inherits", USE_RECORD;
    DECORATED_CLASS: "This decorator of a class", USE_RECORD;
    INNER_CLASS: "A class that is not at the top level", USE_RECORD;
    CLASS_MEMBER: "A class variable, or another statement beside the methods,", USE_RECORD;
    TRY: "A `try` statement of JavaScript", USE_TRY;
    TRY_CLAUSES: "A `try` statement with `finally` or several handlers", USE_TRY;
    TRY_CLASS: "A `try` statement that catches this kind of exception", USE_TRY;
    TRY_BODY: "A `try` statement whose failure cannot be tested for before its first line", USE_TRY;
    TRY_EXCEPTION: "A `try` statement whose handler reads the exception", USE_TRY;
    WITH: "A `with` statement",
        "Bind the value to a name. `file_read` and `file_write` open and close a file themselves.";
    ASYNC: "Asynchronous code",
        "Define `async fn name params = body`, and get its value with `await (name args)`.";
    TOO_DEEP: "Code that is nested or chained this deeply",
        "Give its parts names of their own, or keep the cases in a list or a `Dict`.";
    SURROGATE: "Half of a surrogate pair",
        "A String holds whole characters. Write one by its code point, as in `\"\\u{1f600}\"`.";

    // Python
    BYTES: "A bytes literal",
        "Make `Bytes` with `to_utf8 \"text\"` or `bytes_from_list [0 255]`.";
    COMPLEX: "A complex number",
        "Keep its two parts in a record of Floats, such as `{re = 0.0, im = 1.0}`.";
    HUGE_NUMBER: "A number of more than 128 bits in this base",
        "Write it in decimal, or compute it as a BigInt, as in `big_pow (big 2) 200`.";
    NAMED_CHARACTER: "The escape `\\N`",
        "Write the character itself, or its code point, as in `\"\\u{3bb}\"`.";
    ELLIPSIS: "`...` as a value",
        "Write `()` for no value, or `Nothing` for one that is missing.";
    MATRIX_PRODUCT: "The operator `@`",
        "Multiply lists of rows with a comprehension and `sum`.";
    KEYWORD_ONLY: "A keyword-only parameter",
        "Parameters go by position. To name them, take a record, such as `{width, height}`.";
    KEYWORD_SPREAD: "`**` among parameters or arguments",
        "Pass one record, or a `Dict` if the names vary.";
    SLICE_IN_TUPLE: "A slice in several dimensions",
        "Slice the rows, and then `map` a slice over them.";
    RELATIVE_IMPORT: "A relative import",
        "Write `import \"path.sno\"`, with a path from this file.";
    TYPE_ALIAS: "A `type` statement",
        "Write the alias with Synoema's types, as in `type Row = List Int`.";
    RERAISE: "Raising an exception that is not made on the spot",
        "Fail with `error \"message\"`, or give an `Err`.";
    PATTERN: "This pattern of `match`",
        "Write `case value of`, with arms such as `[x y] -> ...`, `(x:rest) -> ...` or `(a, b) when a > b -> ...`.";

    // JavaScript
    THIS: "`this`",
        "Take the record as a parameter, and give back a changed copy: `{...r, count = 1}`.";
    ACCESSOR: "A getter or a setter",
        "Write a function that takes the record.";
    INSTANCE_OF: "`instanceof`",
        "Declare a data type, such as `Shape = Circle Float | Square Float`, and tell its variants apart with `case`.";
    WRAPPER: "An object that wraps a primitive value",
        "Use the value itself.";
    GENERATOR: "A generator function",
        "Give back a list, such as `[n * n | n <- [1..count]]`.";
    ARGUMENTS: "`arguments`",
        "Take a list as a parameter.";
    OWN_NAME: "A function expression that uses its own name",
        "Define it in a block as `name params = body`, which can call itself.";
    BIG_INT: "A BigInt literal",
        "Write `big 2`. Arithmetic then takes two BigInts.";
    TAGGED_TEMPLATE: "A tagged template",
        "Call a function with a string. `\"\"\"text\"\"\"` is a raw one.";
    ESCAPED_NAME: "An escape in a name",
        "Write the name with letters, digits and `_`.";
    LOGICAL_ASSIGNMENT: "A logical assignment to a computed place",
        "Use `dict_upsert`, or bind a new value with `? test -> yes : no`.";
    PATTERN_DEFAULT: "A default inside a pattern",
        "Keep what may be missing in a `Maybe`, and take it apart with `case`.";
    ARRAY_HOLE: "A hole in an array",
        "Write every element, with `Nothing` for one that is missing.";
    DELETE_VALUE: "The value of `delete`",
        "`dict_delete` gives the dictionary without a key, and `dict_has` says whether it was there.";
    LABEL: "A label",
        "Make the loop a function of its own, which leaves by not calling itself again.";
    FALL_THROUGH: "A case that falls into the next",
        "Write `case value of`, in which just one arm runs. `1 | 2 -> ...` shares an arm.";
    EARLY_BREAK: "A `break` in the middle of a case",
        "Write `case value of`, and choose inside the arm with `? test -> yes : no`.";
    TOP_LEVEL_RETURN: "A `return` outside a function",
        "The last expression of `main` is its value, and `exit` ends a run early.";
    MODULE_FORM: "This form of `import` or `export`",
        "Write `import \"path.sno\"` and `export (name)` at the top level.";
    OBJECT_SCOPE: "A `with` statement",
        "Bind the fields with a pattern, as in `{x, y} = point`.";
    USING: "A `using` declaration",
        "Bind the value to a name, and close it with `fd_close`.";
    JSX: "JSX",
        "Build the text in a string, as in `\"<b>${name}</b>\"`.";
}
