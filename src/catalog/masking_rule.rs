//! Masking rules: which kinds of sensitive data are hidden in which tools' results.

use aws_lc_rs::hmac;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selector::selects_by_its_fields;
use super::{Pattern, Selects};
use crate::condition::Condition;
use crate::error::Result;
use crate::masking::{self, Masker, Selection, Style};
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Sealer, text_enum};

text_enum! {
    #[derive(Default)]
    pub enum MaskStyle {
        #[default]
        Redact = "redact",
        LastFour = "last_four",
        /// Equal values get equal stand-ins.
        Pseudonym = "pseudonym",
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name"]))]
pub struct MaskingRule {
    pub name: String,
    pub description: String,
    /// Tool names, with `*` wildcards.
    pub tools: Vec<Pattern>,
    /// Resource names. These cover an MCP server's prompts and resources too.
    pub resources: Vec<Pattern>,
    /// Narrows the choice to tools with these HTTP methods.
    pub methods: Vec<String>,
    /// A CEL condition. Without one, or if it cannot be evaluated, the rule applies.
    pub when: Option<Condition>,
    /// Categories such as `pci`, or detectors such as `email`.
    pub detect: Vec<String>,
    pub patterns: Vec<masking::Pattern>,
    /// JSON fields that are hidden whatever they hold: `name`, `customer.*.street` or `$.owner`.
    pub fields: Vec<String>,
    /// JSON fields that this rule leaves alone.
    #[serde(alias = "except_fields")]
    pub except_fields: Vec<String>,
    pub style: MaskStyle,
}

selects_by_its_fields!(MaskingRule);

impl MaskingRule {
    /// Pseudonyms are the same across one tenant's rules, and differ between tenants' own.
    pub fn masker(&self, sealer: &Sealer, tenant: &str) -> Result<Masker> {
        let style = match self.style {
            MaskStyle::Redact => Style::Redact,
            MaskStyle::LastFour => Style::LastFour,
            MaskStyle::Pseudonym => {
                Style::pseudonym(hmac::sign(&sealer.signing_key("pseudonyms"), tenant.as_bytes()).as_ref())
            }
        };
        Masker::new(&self.selection(), style)
    }

    fn selection(&self) -> Selection {
        let Self { detect, patterns, fields, except_fields, .. } = self.clone();
        Selection { detect, patterns, fields, except_fields }
    }
}

impl Entry for MaskingRule {
    const NOUN: &str = "masking rule";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        self.selector().validate()?;
        self.when.iter().try_for_each(Condition::validate)?;
        Masker::new(&self.selection(), Style::Redact).map(drop)
    }
}

/// A masking rule made ready for results.
pub struct Mask {
    pub rule: Stored<MaskingRule>,
    pub masker: Masker,
}
