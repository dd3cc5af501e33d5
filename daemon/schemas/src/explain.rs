//! From the validator's errors to a short list that names the wrong fields.

use std::cmp::Reverse;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;

use crate::reply::Fault;
use crate::view::is_late;
use crate::wording::{describe, none_of};

const MAX_ERRORS: usize = 100;
const MAX_PATH_BYTES: usize = 1000;
const PATH_BYTES_IN_MESSAGE: usize = 160;

/// A message names further faults of a branch while it stays under this length.
const MESSAGE_BYTES: usize = 200;

type Error<'a> = &'a ValidationError<'a>;

/// One wrong field. Several errors are alternatives, any of which would have done.
struct Cause<'a>(Vec<Error<'a>>);

/// The first errors by path and message, and whether there are more.
pub fn faults(errors: &[ValidationError]) -> (Vec<Fault>, bool) {
    let mut errors: Vec<Error> = errors.iter().collect();
    errors.sort_by_key(|error| path(error));
    let mut faults = Vec::new();
    // Wording costs more than sorting, so it stops when there is enough.
    for same_place in errors.chunk_by(|a, b| path(a) == path(b)) {
        let mut here: Vec<Fault> = same_place.iter().filter_map(|error| fault(error)).collect();
        here.sort();
        here.dedup();
        faults.append(&mut here);
        if faults.len() > MAX_ERRORS {
            break;
        }
    }
    let more = faults.len() > MAX_ERRORS;
    faults.truncate(MAX_ERRORS);
    faults.sort();
    (faults, more)
}

/// An error as a sentence that starts with the place.
pub fn with_path(error: Error) -> String {
    sentence(&causes(error), "")
}

fn fault(error: Error) -> Option<Fault> {
    let causes = Some(causes(error)).filter(|causes| !causes.is_empty())?;
    let mut place = path(error);
    while place.len() > MAX_PATH_BYTES {
        place = parent(place);
    }
    Some(Fault {
        path: if place.is_empty() { "/" } else { place }.to_owned(),
        msg: sentence(&causes, place),
    })
}

fn sentence(causes: &[Cause], place: &str) -> String {
    let mut message = String::new();
    for (index, cause) in causes.iter().enumerate() {
        let part = cause.describe(place);
        if index > 0 && message.len() + part.len() > MESSAGE_BYTES {
            return format!("{message} (and {} more)", causes.len() - index);
        }
        message += if index > 0 { "; " } else { "" };
        message += &part;
    }
    message
}

fn path<'a>(error: Error<'a>) -> &'a str {
    error.instance_path().as_str()
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// What is really wrong, looking through `anyOf` and `oneOf` into the closest branch.
fn causes<'a>(error: Error<'a>) -> Vec<Cause<'a>> {
    sno_budget::checkpoint();
    let late = is_late(error.instance());
    let context = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => context,
        Kind::BacktrackLimitExceeded { .. } => return vec![Cause(vec![error])],
        _ if late => return Vec::new(),
        _ => return vec![Cause(vec![error])],
    };
    let branches = context
        .iter()
        .map(|errors| errors.iter().flat_map(causes).collect::<Vec<_>>());
    if late {
        // The branches cannot be compared, but the deepest fault is the one that failed the rest.
        let deepest = branches
            .flatten()
            .min_by_key(|cause| Reverse(cause.depth()));
        return Vec::from_iter(deepest);
    }
    let found = closest(branches.collect(), path(error));
    if found.is_empty() {
        vec![Cause(vec![error])]
    } else {
        found
    }
}

fn closest<'a>(mut branches: Vec<Vec<Cause<'a>>>, node: &str) -> Vec<Cause<'a>> {
    let is_wrong_kind = |cause: &Cause| cause.path() == node && cause.is_mismatch();
    let is_wrong_tag =
        |cause: &Cause| cause.path() != node && parent(cause.path()) == node && cause.is_tag();
    let distance = |causes: &[Cause]| {
        (
            causes.iter().any(is_wrong_kind),
            causes.iter().filter(|cause| is_wrong_tag(cause)).count(),
            causes.iter().filter(|cause| cause.path() == node).count(),
            causes.len(),
            Reverse(causes.iter().map(Cause::depth).max()),
        )
    };
    let Some(best) = (0..branches.len()).min_by_key(|&index| distance(&branches[index])) else {
        return Vec::new();
    };
    // When even the best branch is of another kind, what helps is the list of all the kinds.
    let wrong = (branches[best].iter().find(|cause| is_wrong_kind(cause)))
        .or_else(|| branches[best].iter().find(|cause| is_wrong_tag(cause)));
    if let Some(place) = wrong.map(Cause::path) {
        let expected: Vec<&Cause> = (branches.iter())
            .filter_map(|causes| expectation_at(causes, place))
            .collect();
        if place == node || expected.len() > 1 {
            let alternatives = expected.iter().flat_map(|cause| &cause.0);
            return vec![Cause(alternatives.copied().collect())];
        }
    }
    let mut causes = branches.swap_remove(best);
    causes.sort_by_key(Cause::path);
    causes
}

/// What a branch wants at `place`. A list of values says more than their type does.
fn expectation_at<'b, 'a>(causes: &'b [Cause<'a>], place: &str) -> Option<&'b Cause<'a>> {
    let here = (causes.iter()).filter(|cause| cause.path() == place && cause.is_mismatch());
    here.min_by_key(|cause| matches!(cause.0[0].kind(), Kind::Type { .. }))
}

impl<'a> Cause<'a> {
    fn path(&self) -> &'a str {
        path(self.0[0])
    }

    fn depth(&self) -> usize {
        self.path().matches('/').count()
    }

    /// Whether the value is of another kind altogether.
    fn is_mismatch(&self) -> bool {
        matches!(
            self.0[0].kind(),
            Kind::Type { .. } | Kind::Constant { .. } | Kind::Enum { .. } | Kind::FalseSchema
        )
    }

    /// Whether the field must have one fixed value, as the field that tells branches apart does.
    fn is_tag(&self) -> bool {
        self.0.iter().all(|error| match error.kind() {
            Kind::Constant { .. } => true,
            Kind::Enum { options } => options.as_array().is_some_and(|all| all.len() == 1),
            _ => false,
        })
    }

    /// Starts with the field's path, unless that is `place`.
    fn describe(&self, place: &str) -> String {
        let (first, path) = (self.0[0], self.path());
        let text = if self.is_mismatch() {
            none_of(self.0.iter().map(|error| error.kind()), first.instance())
        } else {
            describe(first.kind(), first.instance())
        };
        match path.len().saturating_sub(PATH_BYTES_IN_MESSAGE) {
            _ if path == place => text,
            0 => format!("{path}: {text}"),
            excess => format!("...{}: {text}", &path[path.ceil_char_boundary(excess)..]),
        }
    }
}
