//! A resource's operations, whether or not its settings let them be tools.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Definition, Gist, ResourceSpec, Snapshot};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    /// What it is called as a tool.
    pub name: String,
    #[serde(flatten)]
    gist: Gist,
    /// The resource's `include`, `exclude` and `readOnly` let it be a tool.
    selected: bool,
    /// It is selected only where `include` gives its exact name.
    opt_in: bool,
}

impl Candidate {
    /// One that has not been imported yet.
    pub fn new(resource: &ResourceSpec, definition: &Definition, name: String) -> Self {
        Self::of(definition, resource.selects(definition, &name, true), name)
    }

    fn of(definition: &Definition, selected: bool, name: String) -> Self {
        Self { name, gist: definition.gist(), selected, opt_in: definition.opt_in }
    }
}

impl Snapshot {
    /// Those of the latest import, by name.
    pub fn candidates(&self, resource_id: &str) -> Vec<Candidate> {
        let mut all = Vec::new();
        for (tools, selected) in [(&self.tools, true), (&self.left_out, false)] {
            let own = tools.iter().filter(|(resource, tool)| resource.id == resource_id && tool.imported);
            all.extend(own.map(|(_, tool)| Candidate::of(&tool.definition, selected, tool.name.clone())));
        }
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }
}
