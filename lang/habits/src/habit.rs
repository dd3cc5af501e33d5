//! The habits, and what to say about each.

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Habit {
    pub message: &'static str,
    pub advice: &'static str,
    /// False for text that a correct program could hold too.
    pub is_certain: bool,
    /// Whether the error adds the word that was found, which the message does not name.
    pub quotes_word: bool,
}

macro_rules! habits {
    (is_certain: $is_certain:literal, quotes_word: $quotes_word:literal; $($name:ident $message:literal $advice:literal;)*) => {$(
        pub(crate) const $name: &Habit = &Habit {
            message: $message,
            advice: $advice,
            is_certain: $is_certain,
            quotes_word: $quotes_word,
        };
    )*};
}

habits! { is_certain: true, quotes_word: false;
    IF "There is no `if`" "A conditional reads `? test -> yes : no`.";
    TERNARY "The `?` comes before the test" "A conditional reads `? test -> yes : no`.";
    ELSE "The other branch starts with `:`" "A conditional reads `? test -> yes : no`, and a further test `: ? test -> ...`.";
    LET "There is no `let`" "A binding is `name = value`, on its own line above the expression that uses it.";
    WHERE "There is no `where`" "Put the bindings in the body, above the expression that uses them.";
    RETURN "There is no `return`" "A block's last expression is its value.";
    DO "There is no `do`" "Indented lines already run in order.";
    FOR "There is no `for` loop" "Use `foldl` to build a value, and `for_each` for effects.";
    WHILE "There is no `while` loop" "Loop with a local function that calls itself.";
    SEMICOLON "A statement does not end in `;`" "Put each statement on its own line.";
    MAIN_CALL "`main` runs without being called" "Remove this call.";
    MATCH "Patterns are matched with `case`" "Write `case value of`, then one indented `pattern -> result` on each line.";
    LAMBDA "A lambda starts with `\\`" "It reads `\\x y -> body`.";
    RANGE "A range is `[from..to]`" "It includes both ends. `range from to step` has a step, and stops before `to`.";
    LOGIC_WORD "`and` and `or` are not operators" "The operators are `&&` and `||`.";
    BANG "`!` is not an operator" "Negate with `not`.";
    EQUALS "`=` does not compare" "Compare with `==` and `!=`.";
    MEMBERSHIP "`in` is not an operator" "Use `elem x xs` on a list, and `str_contains s part` on a string.";
    COMPOSE "Functions are composed with `>>`" "`f >> g` applies `f` first.";
    CONS "Cons is `:`" "It reads `x : xs`, and as a pattern `(x:xs)`.";
    REMAINDER "`mod` declares a module" "The remainder is `a % b`.";
    EXPORT "`export` lists names in parentheses, with no commas" "It reads `export (name Type)`, and the definitions stand on their own lines.";
    EXPORTED "A definition does not start with `export`" "Importers see every name, unless the file has a line `export (name Type)`.";
    USE "`use` takes no commas" "It reads `use Module (a b)`.";
    STEP "There is no `n++` or `n--`, and `--` starts a comment" "Bind the name again on a line of its own, as in `n = n - 1`. Subtract a negative number as `n - (-1)`.";
    CARET "`^` may be a power or an exclusive or" "Write `a ** b` for the one, and `bit_xor a b` for the other.";
    SLASHES "`//` may be a comment or a division" "A comment starts with `--`, and `/` on Ints truncates.";
    MONAD "`<-` takes apart only a Result" "Use `case` on a Maybe, and `[value | x <- xs]` on lists.";
}

habits! { is_certain: true, quotes_word: true;
    GUARDS "An equation has no guards" "Test in the body, with `? test -> yes : no`, or in a `case`, with `pattern when test -> result`.";
    GUARD_WORD "A guard starts with `when`" "The arm reads `pattern when test -> result`.";
    DEF "A function needs no keyword" "A definition reads `name a b = body`.";
    ASSIGNMENT "Values cannot be changed" "Bind the name again, as in `n = n + 1`.";
    ANNOTATION "A type cannot be written here" "Types are inferred. A signature has a line of its own, `name : Int -> Int`, and an expression takes a type as `(value : Int)`.";
    RAISE "There are no exceptions" "Fail with `error \"why\"`, which `try` can catch, or give an `Err`.";
    SCRIPT "The top level holds only definitions" "What should run belongs in `main = ...`.";
    HEADER "The library needs no import, and a file no header" "Remove this line.";
    CONSTANT "A value's name starts in lower case" "Upper-case names are for types and constructors.";
    SECTION "An operator cannot be given only one side" "Use a lambda, such as `\\x -> x + 1`.";
    BARE_CONS "A cons pattern needs parentheses" "The pattern reads `(x:xs)`.";
    LIST_SEPARATOR "A list has no commas or semicolons" "Separate elements with spaces, and put any that is not a name or a literal in parentheses.";
    LIST_ELEMENT "This list element needs parentheses" "Each element is a name, a literal or something in brackets.";
    COMPREHENSION "This is not how a comprehension is written" "It reads `[x * 2 | x <- xs, x > 0]`.";
    RECORD "This is not how a record is written" "It reads `{x = 1, y = 2}`, and an update `{...r, x = 5}`.";
    DICTIONARY "There is no literal for a map" "Use a record for fixed fields, and `map_from_list` or `dict_from_list` for keys and values.";
    BARE_TUPLE "A tuple needs parentheses" "It reads `(a, b)`.";
    SLICE "There are no slices" "Use `take` and `drop` on a list, and `str_slice s from to` on a string.";
    KEYWORD_ARGUMENT "Arguments have no names" "Pass them in order, separated by spaces.";
    FORMAT "A value is put into a string with `${value}`" "Any string may hold one, with a format if need be: `${x:.2f}`, `${n:>8}`.";
    DOLLAR "There is no operator for applying a function" "Use parentheses, or `x |> f`.";
    INFIX "A name cannot stand between its arguments" "Put the function first. The remainder is `%`, and `/` on Ints truncates.";
    OPERATOR "This is another language's operator" "Here `++` joins, `**` raises, `!=` differs, `/` divides and `index i xs` reads a position.";
    DOUBLE_COLON "A signature takes one colon" "It reads `name : Int -> Int`.";
    CONSTRAINT "Constraints come after the type" "A signature reads `name : a -> a ? Num a`, and need not mention `Show`, `Eq` or `Ord`.";
    TYPE "This is not how a type is written" "Types look like `Int`, `List a`, `(a, b)`, `{x : Int}` and `Result a e`.";
    DATA "This is not how a type is declared" "A data type reads `Shape = Dot | Box Float Float`, and a record `type Pos = {x : Int}`.";
    TRAIT "Classes are traits" "Write `trait Name a` or `impl Name Type`, and indent the methods under it.";
    ALIAS "A pattern cannot also be named as a whole" "Name its parts, and build the whole again from them.";
    RESERVED "A reserved word cannot be a name" "Choose another name.";
    TEMPLATE "A string takes double quotes" "Any string may hold `${value}`.";
    NOT_EQUAL "Unknown operator: /=" "Write `!=` in place of `/=`.";
    CLASS "There are no classes" "Keep the data in a record such as `{x = 1}`, and write functions that take it.";
    DEFAULT "A parameter has no default" "Pass every argument, or define a second function that supplies this one.";
    TRY "`try` is a function, and there is no `catch`" "`try (\\_ -> expr)` gives `Ok value` or `Err message`. Take it apart with `case` or `name <- result`.";
    SHARED_CHANGE "Values cannot be changed" "Pass the value in as a parameter, and give the new one back as the result.";
    FALL_THROUGH "An equation has no guards" "Make the equations the arms of a `case`, where `pattern when test -> result` goes on with the next if the test fails.";
    ELEMENT_CHANGE "An element cannot be changed" "Keep the elements in an array, and bind the name again: `xs = array_set i x xs`. For a map, `m = map_insert key x m`.";
    BITS "There are no bit operators" "Use `bit_and`, `bit_or`, `bit_xor`, `shift_left` and `shift_right`, which work on 64 bits.";
    SORT "Sorting gives a new list, and JavaScript's sorts numbers as text" "Write `sort xs` to order by value, or `sort_by key xs`, where `show` as the key orders as text.";
    TEXT_METHOD "This method has no exact translation here" "`str_replace text old new` replaces every occurrence, `str_split text separator` splits, and `chars text` gives the characters.";
    IDENTITY "Values have no identity" "`==` and `!=` compare contents.";
    CALLBACK "A function gets the element alone, with no position" "Pair each element with its position first: `enumerate xs` gives `(position, element)`.";
    ENDLESS "Lists are finite" "Give the recursion a case that stops, or write `[from..to]`.";
    LAZY_ARGUMENT "An argument is evaluated before the call, even if it is not needed" "Put `error` in a branch of a conditional or a `case`.";
    LAZY "A binding is evaluated even where it is not needed" "Move it into the branch that needs it.";
    SHADOWING "Here this name would mean another definition" "A function sees itself, its equations are tried in order, and a block's names end with it. Give each definition a name of its own.";
    REPEATED "A translation would make this call twice" "Bind its result first, as in `value = f x`.";
    NAMESAKE "The library's function of this name gives another result" "Its `permutations` are sorted by position. If that will do, write the file in Synoema.";
    PAIR_OR_LIST "In OCaml, commas in a list make one tuple" "Write `[1 2]` for two elements, and `[(1, 2)]` for one pair.";
    MUTUAL "Local definitions cannot call each other" "Move them to the top level, where order is free.";
}

habits! { is_certain: false, quotes_word: false;
    CALL "Arguments are not put in one pair of parentheses" "A call reads `f a b`, since `(a, b)` is a single pair.";
    INDEX "Square brackets do not read a position" "Use `index i xs`, which counts from 0.";
    METHOD "Values have no methods" "Call the library's function with the value as an argument.";
    ACCESSOR "A record has no constructor or accessor functions" "Build it with `{x = 1}`, and read it with `r.x`.";
    ORDER "A binding is used above its definition" "Bindings run in order.";
    RECURSIVE_LAMBDA "Only a binding with parameters can call itself" "Put the lambda's parameters before the `=`.";
    CHAIN "Comparisons do not chain" "Join them with `&&`.";
    DIVISION "`/` on two Ints truncates" "Write `to_float a / to_float b` for a fraction, and `a / b` for a whole quotient.";
    ROUNDING "Rounding gives a Float, and `round` takes a half away from zero" "Make an Int of it with `to_int`.";
    SIGNED_POWER "A sign before a power needs parentheses" "Write `-(x ** y)` or `(-x) ** y`.";
    MAIN_UNIT "`main` takes no parameter" "It reads `main = ...`.";
    FOREIGN_TYPE "This type belongs to another language" "Effects have no type of their own, and a failure is `Result value error`.";
}
