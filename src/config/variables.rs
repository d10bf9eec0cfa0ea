//! `${NAME}` in the config file's strings. It is replaced after parsing, so a value can never become syntax.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Variables;
use super::source::{ConfigError, Source};

pub(super) fn expand_table(
    source: &Source<'_>,
    table: &mut DeTable<'_>,
    variables: Variables<'_>,
) -> Result<(), ConfigError> {
    table.iter_mut().try_for_each(|(key, value)| match value.get_mut() {
        DeValue::Array(entries) if ["hooks", "steps"].contains(&&**key.get_ref()) => {
            entries.iter_mut().try_for_each(|entry| expand_around_script(source, entry, variables))
        }
        _ => expand_value(source, value, variables),
    })
}

/// In a script, `${...}` is JavaScript's own.
fn expand_around_script(
    source: &Source<'_>,
    entry: &mut Spanned<DeValue<'_>>,
    variables: Variables<'_>,
) -> Result<(), ConfigError> {
    let DeValue::Table(fields) = entry.get_mut() else { return expand_value(source, entry, variables) };
    let mut settings = fields.iter_mut().filter(|(key, _)| key.get_ref() != "script");
    settings.try_for_each(|(_, value)| expand_value(source, value, variables))
}

fn expand_value(
    source: &Source<'_>,
    value: &mut Spanned<DeValue<'_>>,
    variables: Variables<'_>,
) -> Result<(), ConfigError> {
    let offset = value.span().start;
    match value.get_mut() {
        DeValue::String(text) => {
            *text = expand(text, variables).map_err(|message| source.error(offset, message))?.into()
        }
        DeValue::Array(items) => {
            items.iter_mut().try_for_each(|item| expand_value(source, item, variables))?
        }
        DeValue::Table(table) => expand_table(source, table, variables)?,
        // JSON has no dates, so one among a tool's arguments is its text.
        DeValue::Datetime(date) => *value.get_mut() = DeValue::String(date.to_string().into()),
        _ => {}
    }
    Ok(())
}

/// `$${` stands for a plain `${`, and `${{` is a dollar sign before a workflow's placeholder.
fn expand(mut text: &str, variables: Variables<'_>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, after)) = text.split_once("${") {
        expanded += before;
        if before.ends_with('$') {
            expanded.push('{');
            text = after;
            continue;
        }
        if after.starts_with('{') {
            expanded += "${";
            text = after;
            continue;
        }
        let is_name = |name: &str| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let (name, rest) = after
            .split_once('}')
            .filter(|(name, _)| is_name(name))
            .ok_or("Write ${NAME} for an environment variable, or $${ for a plain ${.")?;
        expanded += &variables(name)
            .ok_or_else(|| format!("The environment variable {name} is not set. Set it, and try again."))?;
        text = rest;
    }
    Ok(expanded + text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str) -> Result<String, String> {
        expand(text, &|name| (name == "KEY").then(|| "a\"${KEY}".to_owned()))
    }

    #[test]
    fn values_are_inserted_as_they_are() {
        assert_eq!(expanded("Bearer ${KEY}!").unwrap(), "Bearer a\"${KEY}!");
        assert_eq!(expanded("$5 and $${KEY}").unwrap(), "$5 and ${KEY}");
    }

    #[test]
    fn a_missing_or_malformed_variable_is_an_error() {
        assert!(expanded("${OTHER}").unwrap_err().contains("OTHER is not set"));
        assert!(expanded("${KEY:-default}").is_err());
        assert!(expanded("${KEY").is_err());
    }
}
