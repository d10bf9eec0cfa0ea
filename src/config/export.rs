//! Writes the stored catalog as a config file. Write-only fields become variables, and so do the values that
//! variables gave.
//!
//! One walk serves every kind of entry. Its schema tells fields, which are respelled, from the keys of
//! people's own maps, which are not.

use std::collections::BTreeSet;

use heck::{ToShoutySnakeCase, ToSnakeCase};
use schemars::JsonSchema;
use serde_json::Value;

use super::entries::{Declarations, Declared};
use super::used_variables::UsedVariables;
use crate::catalog::tools::servers;
use crate::catalog::{Kind, ResourceSpec};
use crate::error::Result;
use crate::json::{self, Object};
use crate::store::entries::Stored;
use crate::store::{Db, tenants};
use crate::workflows::definition::{Version, Workflow};

const HEADING: &str =
    "# Exported by Toolgate. Settings such as `listen` are not stored, so add your own above the entries.\n";

#[derive(Default)]
pub struct Export {
    pub text: String,
    /// The environment variables that stand for secrets.
    pub variables: BTreeSet<String>,
    /// Where the file differs from the catalog.
    pub warnings: Vec<String>,
    used: UsedVariables,
}

/// One entry on its way into the file.
pub(super) struct Item<'a> {
    pub section: &'a str,
    pub tenant: &'a str,
    pub name: &'a str,
    pub fields: Object,
    pub secrets: Object,
}

impl Export {
    pub fn of(db: &Db<'_>) -> Result<Self> {
        let mut export = Self { text: HEADING.into(), used: UsedVariables::load(db)?, ..Self::default() };
        Declarations::none().export(db, &mut export)?;
        Ok(export)
    }

    pub(super) fn add_entry<T: Declared>(
        &mut self,
        section: &str,
        db: &Db<'_>,
        entry: &Stored<T>,
    ) -> Result<()> {
        let Some(value) = T::exported(db, entry, &mut self.warnings)? else { return Ok(()) };
        let (noun, tenant, name) = (T::NOUN, &entry.tenant, entry.name());
        if !entry.trusted {
            self.warnings.push(format!(
                "No instance admin made the {noun} \"{name}\" of {tenant}. Read it first: the file's entries are \
                 trusted, as with URLs on private networks."
            ));
        }
        let mut fields = json::to_object(&value)?;
        fields.retain(|field, _| !T::FILLED_IN.contains(&field.as_str()));
        self.add::<T>(Item { section, tenant, name, fields, secrets: value.secrets() })
    }

    pub(super) fn add<T: JsonSchema>(&mut self, item: Item<'_>) -> Result<()> {
        let Item { section, tenant, name, fields, secrets } = item;
        let root = schemars::schema_for!(T).to_value();
        let mut walk =
            Walk { root: &root, used: &self.used, variables: &mut self.variables, has_lost_values: false };
        let (mut entry, has_lost_values) = (walk.table(&root, fields), walk.has_lost_values);

        let own_tenant = if tenant == tenants::DEFAULT { "" } else { tenant };
        for (field, secret) in secrets.into_iter().filter(|(_, secret)| !is_blank(secret)) {
            entry.insert(field.to_snake_case(), self.hide(&format!("{own_tenant} {name} {field}"), secret));
        }
        if !own_tenant.is_empty() {
            entry.insert("tenant".into(), tenant.into());
        }
        if has_lost_values {
            self.warnings.push(format!(
                "In {section}, \"{name}\" holds a null or a huge number, which TOML lacks. It is left out."
            ));
        }
        let list = toml::Table::from_iter([(section.to_owned(), vec![entry].into())]);
        self.text.push('\n');
        self.text += &toml::to_string(&list).map_err(anyhow::Error::from)?;
        Ok(())
    }

    /// Keeps the shape of a secret field, such as the names of headers, and none of its values.
    fn hide(&mut self, path: &str, secret: Value) -> toml::Value {
        match secret {
            Value::Object(fields) => {
                let hide =
                    |(key, value): (String, Value)| (key.clone(), self.hide(&format!("{path} {key}"), value));
                fields.into_iter().map(hide).collect::<toml::Table>().into()
            }
            Value::Array(items) => {
                let hide = |(place, item)| self.hide(&format!("{path} {place}"), item);
                (1..).zip(items).map(hide).collect::<Vec<_>>().into()
            }
            _ => {
                let words =
                    path.replace(|letter: char| !letter.is_ascii_alphanumeric(), " ").to_shouty_snake_case();
                let mut name = if words.starts_with(char::is_numeric) { format!("_{words}") } else { words };
                while !self.variables.insert(name.clone()) {
                    name.push('_');
                }
                format!("${{{name}}}").into()
            }
        }
    }
}

pub(super) fn resource(
    db: &Db<'_>,
    entry: &Stored<ResourceSpec>,
    warnings: &mut Vec<String>,
) -> Result<Option<ResourceSpec>> {
    let (mut resource, name) = (entry.value.clone(), &entry.name);
    if entry.original_name() != name {
        warnings.push(format!(
            "Patterns will no longer match \"{name}\" by its first name, \"{}\".",
            entry.original_name()
        ));
    }
    // The file needs one or the other. An uploaded description is not stored, but its servers are.
    if resource.kind == Kind::OpenApi && resource.spec.is_none() && resource.base_url.is_none() {
        let mut servers = servers(db, &entry.id)?;
        resource.base_url = servers.pop_first().filter(|_| servers.is_empty());
        if resource.base_url.is_none() {
            warnings.push(format!("The resource \"{name}\" needs a `spec` or a `base_url`."));
        }
    }
    Ok(Some(resource))
}

/// A workflow in the file is published, so a draft must not get there.
pub(super) fn workflow(
    db: &Db<'_>,
    entry: &Stored<Workflow>,
    warnings: &mut Vec<String>,
) -> Result<Option<Workflow>> {
    let latest = Version::latest(db, &entry.id)?;
    if latest.as_ref().map(|latest| latest.has_content_of(entry)).transpose()? != Some(true) {
        warnings.push(format!("The unpublished draft of the workflow \"{}\" is left out.", entry.name));
    }
    Ok(latest.map(|latest| Workflow {
        name: entry.name.clone(),
        expose: entry.expose.clone(),
        ..latest.workflow
    }))
}

struct Walk<'a> {
    root: &'a Value,
    used: &'a UsedVariables,
    variables: &'a mut BTreeSet<String>,
    has_lost_values: bool,
}

impl<'a> Walk<'a> {
    fn table(&mut self, schema: &'a Value, fields: Object) -> toml::Table {
        let mut table = toml::Table::new();
        for (key, value) in fields {
            let field = self.find(schema, &|schema| schema["properties"].get(&key));
            let (key, value) = match (field, value) {
                (Some(field), value) if is_unset(field, &value) => continue,
                (Some(_), Value::String(script)) if key == "script" => (key, Some(script.into())),
                (Some(field), value) => (key.to_snake_case(), self.value(field, value)),
                (None, value) => (key, self.value(self.part(schema, "additionalProperties"), value)),
            };
            table.extend(value.map(|value| (key, value)));
        }
        table
    }

    fn value(&mut self, schema: &'a Value, value: Value) -> Option<toml::Value> {
        let value = match value {
            Value::Null => None,
            Value::Bool(flag) => Some(flag.into()),
            Value::Number(number) if number.is_f64() => number.as_f64().map(Into::into),
            Value::Number(number) => number.as_i64().map(Into::into),
            Value::String(text) => Some(self.used.write(&text, self.variables).into()),
            Value::Array(items) => {
                let schema = self.part(schema, "items");
                Some(items.into_iter().filter_map(|item| self.value(schema, item)).collect::<Vec<_>>().into())
            }
            Value::Object(fields) => Some(self.table(schema, fields).into()),
        };
        self.has_lost_values |= value.is_none();
        value
    }

    fn part(&self, schema: &'a Value, keyword: &str) -> &'a Value {
        self.find(schema, &|schema| schema.get(keyword).filter(|part| part.is_object()))
            .unwrap_or(&Value::Null)
    }

    /// What `pick` finds in `schema`, in what it refers to, or in one of its alternatives.
    fn find(&self, schema: &'a Value, pick: &dyn Fn(&'a Value) -> Option<&'a Value>) -> Option<&'a Value> {
        let target = schema["$ref"].as_str().and_then(|path| self.root.pointer(path.trim_start_matches('#')));
        let alternatives =
            ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|keyword| schema[keyword].as_array());
        pick(schema).or_else(|| {
            target.into_iter().chain(alternatives.flatten()).find_map(|next| self.find(next, pick))
        })
    }
}

fn is_unset(field: &Value, value: &Value) -> bool {
    value.is_null() || is_blank(value) && field.get("default") == Some(value)
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}
