//! The errors that a few names and numbers describe in full, and their wording.

use sno_syntax::{Code, Diagnostic, Span};

use super::{Described, counted};

/// Written types and other long text come as excerpts.
pub(crate) enum Problem<'a> {
    Duplicate {
        what: &'a str,
        name: &'a str,
    },
    DuplicateField {
        name: &'a str,
    },
    DuplicateBinding {
        name: &'a str,
    },
    /// One alternative of a pattern binds the name, and `lacking` does not.
    UnevenAlternatives {
        name: &'a str,
        lacking: &'a str,
    },
    AlternativesDiffer {
        name: &'a str,
        first: &'a Described,
        here: &'a Described,
    },
    /// A format that is not for numbers of this type.
    FormatOfNumber {
        format: &'a str,
        ty: &'a Described,
    },
    LoneSignature {
        name: &'a str,
    },
    RecursiveAlias {
        name: &'a str,
        ty: &'a str,
    },
    /// `through` is another value on the cycle.
    CircularValue {
        name: &'a str,
        through: Option<&'a str>,
        is_redefined: bool,
    },
    NumberAndSequence {
        variable: &'a str,
    },
    StrayConstraint {
        variable: &'a str,
        of: &'a str,
    },
    RowVariableReused {
        name: &'a str,
    },
    UnboundTypeVariable {
        name: &'a str,
        declared: &'a str,
    },
    TypeArity {
        name: &'a str,
        wanted: usize,
        given: usize,
    },
    ConstructorArity {
        name: &'a str,
        wanted: usize,
        given: usize,
    },
    ExtraParameters {
        name: &'a str,
        ty: &'a Described,
        allowed: usize,
        given: usize,
    },
    UnevenEquations {
        name: &'a str,
        wanted: usize,
        given: usize,
    },
    ExtraArguments {
        name: &'a str,
        ty: &'a Described,
        extra: &'a str,
        taken: usize,
        given: usize,
    },
    MethodIgnoresParameter {
        name: &'a str,
        variable: &'a str,
        of: &'a str,
    },
    BuiltInTrait {
        of: &'a str,
        ty: &'a str,
    },
    OverlappingImpl {
        of: &'a str,
        ty: &'a str,
    },
    MissingMethod {
        of: &'a str,
        ty: &'a str,
        name: &'a str,
        wanted: &'a Described,
    },
    UndecidedImpl {
        of: &'a str,
    },
    UndecidedJson,
    JsonImpl {
        of: &'a str,
    },
    Undrawable {
        name: &'a str,
        part: &'a Described,
    },
    LinearDropped {
        function: &'a str,
    },
    LinearRepeated {
        function: &'a str,
        name: &'a str,
    },
    LinearUnused {
        function: &'a str,
        name: &'a str,
        is_ever_used: bool,
    },
    HugeType {
        name: &'a str,
    },
}

impl Problem<'_> {
    pub fn at(&self, span: Span) -> Diagnostic {
        let (message, hint) = self.words();
        Diagnostic::error(self.code(), span, message, hint)
    }

    fn code(&self) -> Code {
        use Problem::*;
        match self {
            DuplicateBinding { .. } | UnevenAlternatives { .. } | AlternativesDiffer { .. } => {
                Code::PatternMismatch
            }
            FormatOfNumber { .. } => Code::TypeMismatch,
            LoneSignature { .. } => Code::UnboundVariable,
            RecursiveAlias { .. } => Code::InfiniteType,
            StrayConstraint { .. } | UnboundTypeVariable { .. } => Code::UnboundType,
            TypeArity { .. }
            | ConstructorArity { .. }
            | ExtraParameters { .. }
            | UnevenEquations { .. }
            | ExtraArguments { .. } => Code::ArityMismatch,
            LinearDropped { .. } | LinearUnused { .. } => Code::LinearUnused,
            LinearRepeated { .. } => Code::LinearDuplicate,
            HugeType { .. } => Code::TooComplex,
            _ => Code::TypeError,
        }
    }

    /// The message and the hint.
    fn words(&self) -> (String, String) {
        use Problem::*;
        let rename = |name| format!("Rename one `{name}`, or remove it.");
        let or_plain_arrow =
            |function| format!("or write `->` for `-o` in the type of {function}.");
        match *self {
            Duplicate { what, name } => (
                format!("The {what} `{name}` is defined twice"),
                rename(name),
            ),
            DuplicateField { name } => (format!("The field `{name}` is given twice"), rename(name)),
            DuplicateBinding { name } => (
                format!("`{name}` is bound twice in one pattern"),
                format!(
                    "Give the second its own name, and compare the two in the body, as in \
                     `? {name} == {name}2 -> ... : ...`."
                ),
            ),
            UnevenAlternatives { name, lacking } => (
                format!("The alternative `{lacking}` does not bind `{name}`, and another does"),
                format!(
                    "Every alternative binds the same names. Write `_` for `{name}`, or give each \
                     an arm of its own. A guard reads `pattern when test -> result`."
                ),
            ),
            AlternativesDiffer { name, first, here } => (
                format!("`{name}` is {here} here, but {first} in the first alternative"),
                format!(
                    "A name has one type in every alternative. Write `_` for `{name}`, or give \
                     each an arm of its own."
                ),
            ),
            FormatOfNumber { format, ty } => (
                format!("The format `{format}` does not fit {ty}"),
                "For decimals, end it in `f`, as in `.2f`. To treat the number as text, `show` it \
                 first."
                    .to_owned(),
            ),
            LoneSignature { name } => (
                format!("`{name}` has a signature but no definition"),
                format!(
                    "Add an equation such as `{name} x = ...` below it, with the name spelt the \
                     same."
                ),
            ),
            RecursiveAlias { name, ty } => (
                format!("The alias {name} contains itself"),
                format!(
                    "Only a data type can be recursive. Give it a constructor, as in \
                     `{name} = Mk{name} {ty}`."
                ),
            ),
            CircularValue {
                name,
                through,
                is_redefined,
            } => (
                match through {
                    Some(other) => {
                        format!("The value of `{name}` depends on itself, through `{other}`")
                    }
                    None => format!("The value of `{name}` depends on itself"),
                },
                if is_redefined {
                    format!(
                        "A top-level value is defined once, and never changes. Give the later \
                         `{name}` a new name, or move both into a block."
                    )
                } else {
                    format!(
                        "Values are computed strictly, so `{name}` would never finish. Give it a \
                         parameter and a case that stops, or a new name."
                    )
                },
            ),
            NumberAndSequence { variable } => (
                format!("No type is both a number and a sequence, as `{variable}` would be"),
                format!("Keep only one of `Num {variable}` and `Seq {variable}`."),
            ),
            StrayConstraint { variable, of } => (
                format!("`{variable}` is not a type variable of this signature"),
                format!(
                    "A constraint names a variable of the type before the `?`, as in \
                     `a -> Int ? {of} a`."
                ),
            ),
            RowVariableReused { name } => (
                format!("The type variable `{name}` stands for two kinds of thing"),
                format!(
                    "After `|`, `{name}` means the other fields of a record. Only a signature may \
                     use it so, and always after the same labels. Rename one `{name}`."
                ),
            ),
            UnboundTypeVariable { name, declared } => (
                format!("Undefined type variable: {name}"),
                format!(
                    "Make it a parameter, as in `{declared} {name} = ...`, or write a type, which \
                     starts in upper case."
                ),
            ),
            TypeArity {
                name,
                wanted,
                given,
            } => {
                let letters = ('a'..='z').take(wanted);
                let example: String = letters.flat_map(|letter| [' ', letter]).collect();
                let wanted = counted(wanted, "argument");
                (
                    format!("The type {name} takes {wanted}, but is given {given}"),
                    format!(
                        "Write it as `{name}{example}`. A type with arguments needs parentheses \
                         inside another, as in `List (Maybe Int)`."
                    ),
                )
            }
            ConstructorArity {
                name,
                wanted,
                given,
            } => {
                let (fields, example) = (counted(wanted, "field"), " _".repeat(wanted.min(20)));
                (
                    format!(
                        "The constructor {name} has {fields}, but this pattern gives it {given}"
                    ),
                    format!("Write one pattern for each field, as in `({name}{example})`."),
                )
            }
            ExtraParameters {
                name,
                ty,
                allowed,
                given,
            } => {
                let given = counted(given, "parameter");
                (
                    format!("`{name}` has {given}, but its type {ty} allows {allowed}"),
                    format!(
                        "Give `{name}` one `->` for each parameter, or remove some. A pattern such \
                         as `(x:xs)` needs its parentheses."
                    ),
                )
            }
            UnevenEquations {
                name,
                wanted,
                given,
            } => {
                let [these, those] = [given, wanted].map(|count| counted(count, "parameter"));
                (
                    format!("This equation of `{name}` has {these}, but another has {wanted}"),
                    format!(
                        "Give every equation of `{name}` {those}, with `_` for one that it ignores."
                    ),
                )
            }
            ExtraArguments {
                name,
                ty,
                extra,
                taken,
                given,
            } => {
                let taken = counted(taken, "argument");
                (
                    format!("`{name}` takes {taken}, but is given {given}"),
                    format!(
                        "Its type is {ty}, so `{extra}` is one too many. An argument that is \
                         itself a call needs parentheses, as in `{name} (f x)`."
                    ),
                )
            }
            MethodIgnoresParameter { name, variable, of } => (
                format!("The method `{name}` has no signature that mentions `{variable}`"),
                format!(
                    "Only `{variable}` can tell which impl of {of} is meant. Declare it as in \
                     `{name} : {variable} -> Int`."
                ),
            ),
            BuiltInTrait { of, ty } => (
                format!("{of} is built in, and cannot be implemented for {ty}"),
                format!(
                    "Operators cannot be given new types. Write plain functions for {ty}, or a \
                     trait of your own."
                ),
            ),
            OverlappingImpl { of, ty } => (
                format!("There is already an impl of {of} for {ty}"),
                format!(
                    "Keep one `impl {of} {ty}`. For a second behaviour, wrap the value in a data \
                     type of its own."
                ),
            ),
            MissingMethod {
                of,
                ty,
                name,
                wanted,
            } => (
                format!("The impl of {of} for {ty} lacks the method `{name}`"),
                format!("Define `{name}` in it, indented, with the type {wanted}."),
            ),
            UndecidedImpl { of } => (
                format!("Cannot tell which impl of {of} is meant"),
                format!(
                    "Nothing here decides the type, and Int has no `impl {of}`. Bind the value to \
                     a name and give that a signature, as in `value : String`."
                ),
            ),
            UndecidedJson => (
                "Cannot tell which type `from_json` is to read".to_owned(),
                "Nothing decides the type, or a part of it. Bind the result to a name with a \
                 signature, as in `ages : Result (List Int) String`. For any JSON at all, use \
                 `json_parse`."
                    .to_owned(),
            ),
            JsonImpl { of } => (
                format!("{of} is built in, and takes no impl"),
                "Data has it by its structure, so remove the impl. For another form, turn the \
                 value into a record or a JsonValue first."
                    .to_owned(),
            ),
            Undrawable { name, part } => (
                format!("Values of {part} cannot be drawn for `{name}`"),
                format!(
                    "Draw plain data, such as Ints and lists, and make the {part} from it inside \
                     the property."
                ),
            ),
            LinearDropped { function } => (
                format!("The linear parameter of {function} is dropped"),
                format!(
                    "Name the parameter and use it exactly once, {}",
                    or_plain_arrow(function)
                ),
            ),
            LinearRepeated { function, name } => (
                format!("The linear parameter `{name}` is used more than once"),
                format!(
                    "Use `{name}` exactly once on each path, and not in a function that may be \
                     called again, {}",
                    or_plain_arrow(function)
                ),
            ),
            LinearUnused {
                function,
                name,
                is_ever_used,
            } => (
                if is_ever_used {
                    format!("The linear parameter `{name}` is not used on every path")
                } else {
                    format!("The linear parameter `{name}` is never used")
                },
                format!(
                    "Use `{name}` once in every branch, {}",
                    or_plain_arrow(function)
                ),
            ),
            HugeType { name } => (
                format!("The types in `{name}` are too large"),
                format!(
                    "A type in `{name}` doubles again and again, or nests thousands deep. Use a \
                     list or a recursive data type in place of nested tuples and functions."
                ),
            ),
        }
    }
}
