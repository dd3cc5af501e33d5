//! Tells a name that nothing defines from one of the language's own that has no translation.

use crate::ast::Language;
use crate::emit::{Outcome, Stop, Translator};
use crate::refusal::Refusal;

/// Those that `is_python_builtin` leaves out.
const PYTHON: &str = "aiter anext ascii breakpoint bytearray bytes classmethod compile delattr dir exec exit \
    getattr globals hasattr help issubclass locals memoryview object property quit setattr staticmethod super \
    vars Ellipsis Exception NotImplemented StopIteration";

const COMMON_IN_PYTHON: &str = "False None True abs divmod enumerate filter float isinstance len list max min print \
    range reversed round sorted sum tuple";

const JAVASCRIPT: &str = "Array ArrayBuffer BigInt Boolean Buffer Date Function Infinity Intl JSON Map Math NaN Number \
    Object Promise Proxy Reflect RegExp Set String Symbol WeakMap WeakSet alert arguments atob btoa console \
    decodeURI decodeURIComponent document encodeURI encodeURIComponent escape eval exports fetch global globalThis \
    isFinite isNaN module parseFloat parseInt performance process prompt require setInterval setTimeout \
    structuredClone unescape window";

/// Whether the language, or a module of it, may define this global name.
pub(crate) fn is_provided(language: Language, name: &str) -> bool {
    let is_python = language == Language::Python;
    let listed = if is_python { PYTHON } else { JAVASCRIPT };
    let is_class = name.starts_with(char::is_uppercase);
    listed.split(' ').any(|known| known == name)
        || is_python && (super::is_python_builtin(name) || name.starts_with("__"))
        || name.contains('.')
        || is_class && (name.ends_with("Error") || name.ends_with("Array"))
}

impl Translator<'_> {
    pub(super) fn check_provided(&self, name: &str) -> Outcome<()> {
        if is_provided(self.program.language, name) {
            return Ok(());
        }
        let near = sno_types::nearest(name, self.visible_names().into_iter());
        let hint = match &near {
            Some(near) if near.is_plain => format!("Write `{}` in place of `{name}`.", near.name),
            Some(near) => format!("Did you mean `{}`? Otherwise define it.", near.name),
            None => "Nothing in this program defines it. Define it, or mend its spelling.".into(),
        };
        let plain = near.filter(|near| near.is_plain);
        Err(Stop::Refused(Refusal {
            is_undefined: true,
            respelling: plain.map(|near| Box::new((name.into(), near.name.into()))),
            ..Refusal::new(self.frame.span, format!("Undefined variable: {name}"), hint)
        }))
    }

    /// The names that may have been meant in the expression that is being written.
    fn visible_names(&self) -> Vec<&str> {
        let program = self.program;
        let is_around = |id| program.function(id).statement.contains(self.frame.span);
        let variables = program.variables.iter();
        let variables =
            variables.filter(|it| it.owner.is_none_or(is_around) && !it.is_undeclared());
        let provided = if self.is_python() {
            COMMON_IN_PYTHON
        } else {
            JAVASCRIPT
        };
        let mut names: Vec<&str> = provided.split(' ').collect();
        names.extend(variables.map(|it| &*it.name));
        names.extend(program.functions.iter().map(|it| &*it.name));
        names
    }
}
