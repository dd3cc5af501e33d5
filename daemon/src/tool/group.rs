//! Tools and resources that are listed together.

use sno_config::ToolGroup;

use super::{Call, Client, Resource, ResourceText, Tool};
use crate::Shared;

pub struct Group {
    pub name: ToolGroup,
    pub tools: Vec<Tool>,
    pub resources: Option<Resources>,
    /// Completes "Listed when ...", for the reference page.
    pub condition: Option<&'static str>,
    listed: fn(&Shared, &Client) -> bool,
}

/// The resources of a group. They are listed when its tools are, and can always be read.
pub struct Resources {
    /// Templates, such as `x://errors/{code}`, go in the same list.
    pub list: fn(&Call) -> Vec<Resource>,
    /// Gives `None` for a URI that the group does not have.
    pub read: fn(&Call, &str) -> Option<ResourceText>,
}

impl Group {
    pub fn new(name: ToolGroup, tools: Vec<Tool>) -> Self {
        Self {
            name,
            tools,
            resources: None,
            condition: None,
            listed: |_, _| true,
        }
    }

    /// Lists the group only when `listed` holds. Its tools can be called even when it does not,
    /// so each handler must then say what is missing.
    pub fn listed_when(
        mut self,
        condition: &'static str,
        listed: fn(&Shared, &Client) -> bool,
    ) -> Self {
        self.condition = Some(condition);
        self.listed = listed;
        self
    }

    pub fn with_resources(mut self, resources: Resources) -> Self {
        self.resources = Some(resources);
        self
    }

    pub fn is_listed(&self, shared: &Shared, client: &Client) -> bool {
        let chosen = client
            .settings
            .tools
            .as_ref()
            .is_none_or(|groups| groups.contains(&self.name));
        chosen && (self.listed)(shared, client)
    }
}
