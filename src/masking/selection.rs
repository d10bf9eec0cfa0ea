//! What a masker is asked to hide.

use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use super::detectors::{Category, DETECTORS, Set};
use super::placeholder;
use crate::error::{Error, Result};

/// Of `patterns`, of `fields` and of `except_fields`.
const MAX_ENTRIES: usize = 256;
const MAX_COMPILED_PATTERN_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// Names of categories and of detectors.
    pub detect: Vec<String>,
    pub patterns: Vec<Pattern>,
    /// JSON fields that are hidden whatever they hold: `name`, `customer.*.street` or `$.owner`.
    pub fields: Vec<String>,
    /// JSON fields that are left alone, written like `fields`.
    pub except_fields: Vec<String>,
}

/// A team's own detector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// Shown in the placeholder and in the counts.
    pub name: String,
    pub regex: String,
}

impl Selection {
    pub(super) fn validate(&self) -> Result<()> {
        if self.detect.is_empty() && self.patterns.is_empty() && self.fields.is_empty() {
            return Err(Error::field(
                "detect",
                "Nothing would be hidden. Name a detector, pattern or field.",
            ));
        }
        let lists = [
            ("patterns", self.patterns.len()),
            ("fields", self.fields.len()),
            ("exceptFields", self.except_fields.len()),
        ];
        match lists.into_iter().find(|&(_, length)| length > MAX_ENTRIES) {
            Some((list, _)) => Err(Error::field(list, format!("List at most {MAX_ENTRIES} entries."))),
            None => Ok(()),
        }
    }

    pub(super) fn detectors(&self) -> Result<Set> {
        self.detect.iter().try_fold(Set::EMPTY, |chosen, written| {
            let name = written.trim().to_ascii_lowercase();
            let named = match name.parse::<Category>() {
                Ok(category) => Set::matching(|detector| detector.categories.contains(&category)),
                Err(_) => Set::matching(|detector| detector.name == name),
            };
            if named.is_empty() { Err(unknown_detector(&name)) } else { Ok(chosen | named) }
        })
    }
}

fn unknown_detector(name: &str) -> Error {
    let categories = Category::ALL.iter().map(|category| category.as_str());
    let known = categories.chain(DETECTORS.iter().map(|detector| detector.name));
    let likeness = |known: &&str| (strsim::jaro_winkler(name, known) * 1000.0) as u32;
    let nearest = known.max_by_key(likeness).unwrap_or_default();
    Error::field(
        "detect",
        format!("There is no category or detector \"{name}\". The nearest is \"{nearest}\"."),
    )
}

impl Pattern {
    pub(super) fn compile(&self) -> Result<Regex> {
        let refusal =
            |cause: &str| Error::field("patterns", format!("The pattern \"{}\" {cause}", self.name));
        if !placeholder::is_name(&self.name) {
            let most = placeholder::MAX_NAME_BYTES;
            return Err(refusal(&format!("needs a name of 1 to {most} letters, digits, `_` or `-`.")));
        }
        let regex = RegexBuilder::new(&self.regex).size_limit(MAX_COMPILED_PATTERN_BYTES).build();
        match regex.map_err(|error| refusal(&format!("is not a valid regular expression: {error}")))? {
            regex if regex.is_match("") => Err(refusal("matches empty text. Make it require a character.")),
            regex => Ok(regex),
        }
    }
}
