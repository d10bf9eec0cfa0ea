//! JSON fields chosen by name or path.
//!
//! A path matches the end of a value's keys, or all of them if it starts with `$.`. Arrays add no step, and
//! `firstName`, `first_name` and `First Name` are one name.

use super::scan::Name;
use crate::error::{Error, Result};

pub(super) struct Fields {
    hidden: Vec<Path>,
    exempt: Vec<Path>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Hide,
    Exempt,
}

struct Path {
    from_root: bool,
    /// `None` is `*`.
    steps: Vec<Option<Name>>,
}

impl Fields {
    pub fn new(hidden: &[String], exempt: &[String]) -> Result<Self> {
        let parse = |list, paths: &[String]| -> Result<Vec<Path>> {
            paths.iter().map(|path| Path::parse(path).ok_or_else(|| refusal(list, path))).collect()
        };
        Ok(Self { hidden: parse("fields", hidden)?, exempt: parse("exceptFields", exempt)? })
    }

    pub fn is_empty(&self) -> bool {
        self.hidden.is_empty() && self.exempt.is_empty()
    }

    /// Where both lists match, the longer path decides, and between equals the exemption.
    pub fn verdict(&self, keys: &[Name]) -> Option<Verdict> {
        let longest = |paths: &[Path]| {
            paths.iter().filter(|path| path.matches(keys)).map(|path| path.steps.len()).max()
        };
        match (longest(&self.hidden), longest(&self.exempt)) {
            (None, None) => None,
            (hidden, exempt) if hidden > exempt => Some(Verdict::Hide),
            _ => Some(Verdict::Exempt),
        }
    }
}

fn refusal(list: &str, path: &str) -> Error {
    let forms = "`name`, `customer.address`, `orders[*].note`, `*.id` or `$.owner`";
    Error::field(list, format!("\"{path}\" is not a field. Write it like {forms}."))
}

impl Path {
    fn parse(written: &str) -> Option<Self> {
        let path = written.trim().replace("[*]", "").replace("[]", "");
        let below_root = path.strip_prefix("$.");
        let steps = below_root.unwrap_or(&path).split('.').map(|step| match step {
            "*" => Some(None),
            _ if step.contains(['*', '[', ']']) || !step.contains(char::is_alphanumeric) => None,
            _ => Some(Some(Name::of(step))),
        });
        Some(Self { from_root: below_root.is_some(), steps: steps.collect::<Option<_>>()? })
    }

    fn matches(&self, keys: &[Name]) -> bool {
        let fits =
            if self.from_root { keys.len() == self.steps.len() } else { keys.len() >= self.steps.len() };
        let mut pairs = self.steps.iter().rev().zip(keys.iter().rev());
        fits && pairs.all(|(step, key)| step.is_none_or(|name| name == *key))
    }
}
