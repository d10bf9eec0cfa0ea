//! Skills: instructions for models, written as `SKILL.md` documents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry};

const MAX_DESCRIPTION_CHARS: usize = 2048;
const MAX_INSTRUCTION_BYTES: usize = 256 * 1024;

/// Instructions that agents, steps and assistants can be given.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name", "description", "instructions"]))]
pub struct Skill {
    pub name: String,
    /// What it is for and when to use it. A model decides by this whether to load it.
    pub description: String,
    /// Markdown: the body of `SKILL.md`.
    pub instructions: String,
}

/// Other keys, such as `license` and `allowed-tools`, are for other programs.
#[derive(Default, Deserialize)]
struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
}

impl FrontMatter {
    fn parse(yaml: &str) -> Self {
        // People write `description: Use when: ...`, which is not YAML, and which other agents take.
        let on_its_line = |key: &str| {
            let mut pairs = yaml.lines().filter_map(|line| line.split_once(':'));
            pairs.find(|(found, _)| found.eq_ignore_ascii_case(key)).map(|(_, value)| value.to_owned())
        };
        let Self { name, description } = serde_saphyr::from_str(yaml).unwrap_or_default();
        Self {
            name: name.or_else(|| on_its_line("name")),
            description: description.or_else(|| on_its_line("description")),
        }
    }
}

impl Skill {
    /// Reads a `SKILL.md`. What it lacks stays empty, for [`Entry::validate`] to ask for.
    pub fn from_document(document: &str) -> Self {
        let document = document.trim_start_matches('\u{feff}').trim();
        let lines: Vec<&str> = document.lines().collect();
        let is_fence = |line: &&str| line.trim_end() == "---";
        let (front, body) = match lines.split_first() {
            Some((first, rest)) if is_fence(first) => match rest.iter().position(is_fence) {
                Some(end) => (FrontMatter::parse(&rest[..end].join("\n")), &rest[end + 1..]),
                None => (FrontMatter::default(), &lines[..]),
            },
            _ => (FrontMatter::default(), &lines[..]),
        };
        let tidy = |text: Option<String>| text.unwrap_or_default().trim().to_owned();
        Self {
            name: tidy(front.name),
            description: tidy(front.description),
            instructions: tidy(Some(body.join("\n"))),
        }
    }
}

impl Entry for Skill {
    const NOUN: &str = "skill";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        for (field, value) in [("name", &self.name), ("description", &self.description)] {
            if value.trim().is_empty() {
                let message = format!(
                    "A skill needs a `{field}`. A SKILL.md gives it at the top, between two lines of `---`."
                );
                return Err(Error::field(field, message));
            }
        }
        entries::check_name(&self.name)?;
        if self.description.chars().count() > MAX_DESCRIPTION_CHARS {
            return Err(Error::field(
                "description",
                format!("Give at most {MAX_DESCRIPTION_CHARS} characters."),
            ));
        }
        if self.instructions.trim().is_empty() || self.instructions.len() > MAX_INSTRUCTION_BYTES {
            let message =
                format!("A skill needs `instructions`, of at most {} KiB.", MAX_INSTRUCTION_BYTES >> 10);
            return Err(Error::field("instructions", message));
        }
        Ok(())
    }
}
