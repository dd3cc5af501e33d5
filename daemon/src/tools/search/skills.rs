//! The built-in knowledge as resources: the skills, and whatever else a hit's `source` names.

use sno_rag::knowledge;

use crate::tool::{Call, Resource, ResourceText, Resources};

pub const RESOURCES: Resources = Resources {
    list,
    read: |_, uri| knowledge::read(uri).map(ResourceText::markdown),
};

fn list(_: &Call) -> Vec<Resource> {
    let resource = |path: &str, description: &str| {
        Resource::markdown(format!("synoema://{path}"), path, description)
    };
    let skills = knowledge::pages("skills").map(|(name, text)| {
        let description = knowledge::front_matter(text, "description");
        resource(&format!("skills/{name}"), description.unwrap_or_default())
    });
    let template = resource("skills/{name}", "A guide to one kind of job");
    skills.chain([template]).collect()
}
