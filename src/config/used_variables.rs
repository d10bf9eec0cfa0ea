//! The `${NAME}`s that filled in readable fields, such as a key in a URL's path. An export puts them back.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};

use crate::error::Result;
use crate::store::Db;

/// A shorter value is no key, and would be found in other text by chance.
const MIN_BYTES: usize = 8;

/// Call it once the entries are stored. It keeps no value that they do not already hold in the clear.
pub(super) fn remember(db: &Db<'_>, used: &BTreeMap<String, String>) -> Result<()> {
    // The condition spares an empty table a write.
    db.execute("DELETE FROM config_variables WHERE name NOT NULL", [])?;
    for (name, value) in used.iter().filter(|(_, value)| value.len() >= MIN_BYTES) {
        let quoted = serde_json::to_string(value)?;
        db.execute(
            "INSERT INTO config_variables
             SELECT ?, ? WHERE EXISTS (SELECT 1 FROM entries WHERE declared AND instr(value, ?))",
            [name, value, &quoted[1..quoted.len() - 1]],
        )?;
    }
    Ok(())
}

#[derive(Default)]
pub(super) struct UsedVariables {
    names_by_value: BTreeMap<String, String>,
    /// Matches any of the values.
    pattern: Option<Regex>,
}

impl UsedVariables {
    pub fn load(db: &Db<'_>) -> Result<Self> {
        let mut all = db.prepare("SELECT value, name FROM config_variables")?;
        let all = all.query_map([], |row| Ok((escape(&row.get::<_, String>(0)?), row.get(1)?)))?;
        let names_by_value: BTreeMap<String, String> = all.collect::<Result<_, _>>()?;
        // In reverse, so that a value comes before any that it starts with.
        let values: Vec<_> = names_by_value.keys().rev().map(|value| regex::escape(value)).collect();
        let pattern = (!values.is_empty()).then(|| Regex::new(&values.join("|"))).transpose();
        Ok(Self { names_by_value, pattern: pattern.map_err(anyhow::Error::from)? })
    }

    /// `text` as a config file would have it. The variables in that are added to `names`.
    pub fn write(&self, text: &str, names: &mut BTreeSet<String>) -> String {
        let text = escape(text);
        let Some(pattern) = &self.pattern else { return text };
        let variable = |found: &Captures<'_>| {
            // No variable can be written after a dollar sign, so none gave this.
            if text[..found.get_match().start()].ends_with('$') {
                return found[0].to_owned();
            }
            let name = &self.names_by_value[&found[0]];
            names.insert(name.clone());
            format!("${{{name}}}")
        };
        pattern.replace_all(&text, variable).into_owned()
    }
}

fn escape(text: &str) -> String {
    text.replace("${", "$${")
}
