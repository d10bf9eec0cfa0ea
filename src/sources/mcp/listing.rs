//! The lists, other than that of tools, that a server keeps.

use super::Change;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Listing {
    Prompts,
    Resources,
    Templates,
}

impl Listing {
    pub fn of(method: &str) -> Option<Self> {
        [Self::Prompts, Self::Resources, Self::Templates]
            .into_iter()
            .find(|listing| listing.method() == method)
    }

    pub fn method(self) -> &'static str {
        match self {
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
        }
    }

    /// The field of the result that holds the items.
    pub fn field(self) -> &'static str {
        match self {
            Self::Prompts => "prompts",
            Self::Resources => "resources",
            Self::Templates => "resourceTemplates",
        }
    }

    /// The field that an item is asked for by.
    pub fn key(self) -> &'static str {
        match self {
            Self::Prompts => "name",
            Self::Resources => "uri",
            Self::Templates => "uriTemplate",
        }
    }

    pub fn change(self) -> Change {
        if self == Self::Prompts { Change::Prompts } else { Change::Resources }
    }

    /// What a server that has this list declares.
    pub fn capability(self) -> &'static str {
        if self == Self::Prompts { "prompts" } else { "resources" }
    }
}
