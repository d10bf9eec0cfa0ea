//! The config file's JSON Schema, for editors. It is derived from the types that read the file.

use heck::ToSnakeCase;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::Settings;
use super::entries::Declarations;

/// Draft 7, which is what TOML editors understand.
pub fn json_schema() -> Schema {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(in_toml_terms));
    let mut generator = settings.into_generator();
    let lists = Declarations::none().schemas(&mut generator);
    let mut root = <Settings as schemars::JsonSchema>::json_schema(&mut generator);
    add_keys(
        &mut root,
        lists.into_iter().map(|(key, entry)| (key, json!({ "type": "array", "items": entry }))),
    );
    root.insert("$schema".into(), generator.settings().meta_schema.as_deref().into());
    root.insert("title".into(), "Toolgate's config file".into());
    root.insert("definitions".into(), generator.take_definitions(false).into());
    generator.transforms_mut().for_each(|transform| transform.transform(&mut root));
    root
}

/// One entry of a kind: what the REST API takes, with `tenant` and the keys that name files.
pub(super) fn of_entry<T: schemars::JsonSchema>(
    generator: &mut SchemaGenerator,
    file_keys: &[&str],
    filled_in: &[&str],
) -> Schema {
    let mut schema = T::json_schema(generator);
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.retain(|field, _| !filled_in.contains(&field.as_str()));
    }
    let text = |about: &str| json!({ "type": "string", "description": about });
    add_keys(
        &mut schema,
        file_keys.iter().map(|key| (*key, text("A path that starts at this file's folder."))),
    );
    add_keys(&mut schema, [("tenant", text("The default is `default`; `*` shares it with every tenant."))]);
    if !file_keys.is_empty() {
        // A file may stand in for a field that the API requires.
        schema.remove("required");
    }
    schema
}

fn add_keys<'a>(schema: &mut Schema, keys: impl IntoIterator<Item = (&'a str, Value)>) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.extend(keys.into_iter().map(|(key, value)| (key.to_owned(), value)));
    }
}

/// Keys are in snake case, nothing is read-only, and there is no null.
fn in_toml_terms(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        *properties =
            std::mem::take(properties).into_iter().map(|(key, field)| (key.to_snake_case(), field)).collect();
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.iter_mut().for_each(|key| *key = key.as_str().map(str::to_snake_case).into());
    }
    schema.remove("readOnly");
    schema.remove("writeOnly");
    if schema.get("default").is_some_and(|default| default.is_null() || default.is_object()) {
        schema.remove("default");
    }
}
