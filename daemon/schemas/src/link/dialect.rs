//! What a meta-schema of the user's own says about the schemas that name it.

use jsonschema::Draft;
use serde_json::Value;

use super::library::declared_draft;
use super::walk::each_subschema;

const VALIDATION: &str = "const dependentRequired enum exclusiveMaximum exclusiveMinimum \
    maxContains maximum maxItems maxLength maxProperties minContains minimum minItems minLength \
    minProperties multipleOf pattern required type uniqueItems";
const APPLICATOR: &str = "additionalItems additionalProperties allOf anyOf contains \
    dependentSchemas else if items not oneOf patternProperties prefixItems properties \
    propertyNames then";
const UNEVALUATED: &str = "unevaluatedItems unevaluatedProperties";

#[derive(Default)]
pub struct Dialect {
    pub draft: Option<Draft>,
    /// The keywords of the vocabularies that it leaves out, which assert nothing.
    absent_keywords: Vec<&'static str>,
}

impl Dialect {
    /// An error names a vocabulary that is required, and that is not known here.
    pub fn of(meta_schema: &Value) -> Result<Dialect, String> {
        let draft = declared_draft(meta_schema);
        let has_vocabularies = draft.unwrap_or_default() > Draft::Draft7;
        let mut absent_keywords = Vec::new();
        if let (true, Some(listed)) = (has_vocabularies, meta_schema["$vocabulary"].as_object()) {
            let mut names = Vec::new();
            for (address, is_required) in listed {
                match standard_name(address) {
                    Some(name) => names.push(name),
                    None if *is_required == true => return Err(address.clone()),
                    None => {}
                }
            }
            let unevaluated = match draft {
                Some(Draft::Draft201909) => "applicator",
                _ => "unevaluated",
            };
            for (name, keywords) in [
                ("validation", VALIDATION),
                ("applicator", APPLICATOR),
                (unevaluated, UNEVALUATED),
            ] {
                if !names.contains(&name) {
                    absent_keywords.extend(keywords.split(' '));
                }
            }
        }
        Ok(Dialect {
            draft,
            absent_keywords,
        })
    }

    /// Makes the schema mean under its plain draft what it meant under this dialect.
    pub fn apply(&self, schema: &mut Value) {
        if !self.absent_keywords.is_empty() {
            each_subschema(schema, &(), &mut |keywords, ()| {
                keywords.retain(|keyword, _| !self.absent_keywords.contains(&keyword.as_str()));
                None
            });
        }
    }
}

fn standard_name(vocabulary: &str) -> Option<&str> {
    let in_a_draft = vocabulary.strip_prefix("https://json-schema.org/draft/")?;
    Some(in_a_draft.split_once("/vocab/")?.1)
}
