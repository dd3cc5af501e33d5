//! Matches whose arms have guards, and patterns that nest alternatives at random.

use crate::generator::*;
use crate::reference::{Stop, Value};

/// An arm binds at most one name, so that its alternatives can put that anywhere.
enum Pattern {
    Any,
    Name,
    Int(i64),
    Bool(bool),
    Empty,
    Cons(Box<[Pattern; 2]>),
    /// A constructor's position and name, and its fields.
    Variant(u8, &'static str, Vec<Pattern>),
    Tuple(Vec<Pattern>),
    Either(Vec<Pattern>),
}

impl Pattern {
    fn text(&self, name: usize) -> String {
        let all = |parts: &[Pattern], between: &str| {
            Vec::from_iter(parts.iter().map(|part| part.text(name))).join(between)
        };
        match self {
            Pattern::Any => "_".to_owned(),
            Pattern::Name => format!("v{name}"),
            Pattern::Int(number) => format!("({number})"),
            Pattern::Bool(truth) => truth.to_string(),
            Pattern::Empty => "[]".to_owned(),
            Pattern::Cons(parts) => format!("({})", all(&parts[..], ":")),
            Pattern::Variant(_, constructor, fields) => {
                format!("({constructor} {})", all(fields, " "))
            }
            Pattern::Tuple(parts) => format!("({})", all(parts, ", ")),
            Pattern::Either(options) => format!("({})", all(options, " | ")),
        }
    }

    /// Each alternative sets `bound` anew, so one that fails leaves no trace.
    fn matches(&self, value: &Value, bound: &mut Option<Value>) -> bool {
        let mut all = |parts: &[Pattern], values: &[Value]| {
            parts
                .iter()
                .zip(values)
                .all(|(part, value)| part.matches(value, bound))
        };
        match self {
            Pattern::Any => true,
            Pattern::Name => {
                *bound = Some(value.clone());
                true
            }
            Pattern::Int(number) => value.int() == *number,
            Pattern::Bool(truth) => value.is_true() == *truth,
            Pattern::Empty => value.parts().is_empty(),
            Pattern::Cons(parts) => match value.parts().split_first() {
                Some((head, rest)) => all(&parts[..], &[head.clone(), Value::List(rest.into())]),
                None => false,
            },
            Pattern::Variant(wanted, _, fields) => {
                matches!(value, Value::Variant(index, ..) if index == wanted)
                    && all(fields, &value.parts())
            }
            Pattern::Tuple(parts) => all(parts, &value.parts()),
            Pattern::Either(options) => options.iter().any(|option| option.matches(value, bound)),
        }
    }
}

/// The types of the parts that a pattern can take a value apart into.
fn parts_of(ty: &Type) -> Vec<Type> {
    match ty {
        Type::List(item) => vec![(**item).clone(), ty.clone()],
        Type::Maybe(item) => vec![(**item).clone()],
        Type::Tree(item) => vec![ty.clone(), (**item).clone(), ty.clone()],
        Type::Record(pair) if pair.len() == 2 => pair.to_vec(),
        Type::Tuple(parts) => parts.to_vec(),
        _ => Vec::new(),
    }
}

fn holds(ty: &Type, wanted: &Type) -> bool {
    ty == wanted
        || parts_of(ty)
            .iter()
            .any(|part| part != ty && holds(part, wanted))
}

impl Generator {
    /// A pattern of `ty`. It binds one name if `named` is given, which `ty` must hold.
    fn pattern(&mut self, ty: &Type, named: Option<&Type>, depth: usize) -> Pattern {
        if depth > 0 && self.below(3) == 0 {
            let count = 2 + self.below(2);
            return Pattern::Either(
                (0..count)
                    .map(|_| self.pattern(ty, named, depth - 1))
                    .collect(),
            );
        }
        let parts = parts_of(ty);
        let can_hold = |place: &usize| {
            named.is_some_and(|named| holds(&parts[*place], named))
                && (depth > 0 || parts[*place] != *ty)
        };
        let holder = self.pick(&Vec::from_iter((0..parts.len()).filter(can_hold)));
        let stops = depth == 0 || self.below(4) == 0;
        match (named, ty) {
            (Some(named), _) if named == ty && (stops || holder.is_none()) => return Pattern::Name,
            (Some(_), _) => {}
            (None, Type::Int) if self.below(4) > 0 => {
                return Pattern::Int(self.below(4) as i64 - 1);
            }
            (None, Type::Bool) if self.below(4) > 0 => return Pattern::Bool(self.below(2) == 0),
            (None, _) if stops || parts.is_empty() => return Pattern::Any,
            (None, _) if self.below(3) > 0 => {}
            (None, Type::List(_)) => return Pattern::Empty,
            (None, Type::Maybe(_)) => return Pattern::Variant(1, "Nothing", Vec::new()),
            (None, Type::Tree(_)) => return Pattern::Variant(0, "Leaf", Vec::new()),
            (None, _) => {}
        }
        let mut inner = Vec::new();
        for (place, part) in parts.iter().enumerate() {
            let named = if holder == Some(place) { named } else { None };
            inner.push(self.pattern(part, named, depth.saturating_sub(1)));
        }
        match ty {
            Type::List(_) => Pattern::Cons(Box::new([inner.remove(0), inner.remove(0)])),
            Type::Maybe(_) => Pattern::Variant(0, "Just", inner),
            Type::Tree(_) => Pattern::Variant(1, "Fork", inner),
            _ => Pattern::Tuple(inner),
        }
    }

    pub fn guarded_case(&mut self, ty: &Type, depth: usize) -> Piece {
        let matched = self.any_type(2);
        let subject = self.expr(&matched, depth.min(2));
        let count = 2 + self.below(3);
        let (mut arms, mut lines) = (Vec::new(), Vec::new());
        for position in 1..=count {
            let mut named = matched.clone();
            while self.below(3) > 0
                && let Some(part) = self.pick(&parts_of(&named))
            {
                named = part;
            }
            let is_bound = self.below(3) > 0;
            let named = if is_bound { vec![named] } else { Vec::new() };
            let takes_rest = position == count && self.below(20) > 0;
            let (pattern, named) = if takes_rest {
                (Pattern::Name, vec![matched.clone()])
            } else {
                (self.pattern(&matched, named.first(), 3), named)
            };
            let is_guarded = !takes_rest && self.below(2) == 0;
            let (names, (guard, body)) = self.under(&named, |this, _| {
                let guard = is_guarded.then(|| this.expr(&Type::Bool, depth.min(2)));
                (guard, this.block(ty, depth.min(2)))
            });
            let mut head = pattern.text(names.first().copied().unwrap_or_default());
            if matches!(pattern, Pattern::Either(_)) {
                head = head[1..head.len() - 1].to_owned();
            }
            if let Some(guard) = &guard {
                head = format!("{head} when {}", guard.text.replace('\n', "\n    "));
            }
            lines.push(format!("{head} ->{}", indented(&body.text)));
            arms.push((pattern, names, guard, body));
        }
        let text = format!("(case {} of{})", subject.text, indented(&lines.join("\n")));
        piece(text, move |machine, env| {
            let value = (subject.meaning)(machine, env)?;
            for (pattern, names, guard, body) in &arms {
                let mut bound = None;
                if !pattern.matches(&value, &mut bound) {
                    continue;
                }
                let env = env.with_all(names, bound.as_slice());
                if let Some(guard) = guard
                    && !(guard.meaning)(machine, &env)?.is_true()
                {
                    continue;
                }
                return (body.meaning)(machine, &env);
            }
            Err(Stop::Failed("NoMatch"))
        })
    }
}
