//! Which JSON values a scalar takes.
//!
//! A schema does not say that of its own scalars, so their names decide. A wrong guess must not refuse what
//! the API accepts: a name that says nothing takes any value.

use heck::ToSnakeCase;

pub(super) type JsonTypes = &'static [&'static str];

const TEXT: JsonTypes = &["string"];
const IDENTIFIER: JsonTypes = &["string", "integer"];
/// As text too, which keeps every digit.
const INTEGER: JsonTypes = &["integer", "string"];
const NUMBER: JsonTypes = &["number", "string"];
/// Text, or a count since the epoch.
const MOMENT: JsonTypes = &["string", "number"];
const JSON: JsonTypes = &["object", "array", "string", "number", "boolean"];
pub(super) const ANY: JsonTypes = &["string", "number", "boolean", "object", "array"];

pub(super) fn json_types(name: &str) -> JsonTypes {
    match name {
        "String" => TEXT,
        "ID" => IDENTIFIER,
        "Int" => &["integer"],
        "Float" => &["number"],
        "Boolean" => &["boolean"],
        custom => by_name(custom).unwrap_or(ANY),
    }
}

/// Whether a type of this name is surely a scalar.
pub(super) fn is_known(name: &str) -> bool {
    by_name(name).is_some()
}

fn by_name(name: &str) -> Option<JsonTypes> {
    // PostgreSQL's name for an array, as in `_text`.
    if name.starts_with('_') {
        return None;
    }
    let words = name.strip_prefix("AWS").unwrap_or(name).to_snake_case();
    let words =
        words.trim_end_matches("_scalar").trim_end_matches(|last: char| last.is_ascii_digit() || last == '_');
    if ["email_address", "ip_address", "phone_number", "json_object"].iter().any(|end| words.ends_with(end)) {
        return Some(if words.ends_with("json_object") { JSON } else { TEXT });
    }
    Some(match words.rsplit('_').next()? {
        "string" | "text" | "citext" | "varchar" | "bpchar" | "cursor" | "url" | "uri" | "uuid" | "guid"
        | "email" | "phone" | "html" | "markdown" | "slug" | "jwt" | "inet" => TEXT,
        "id" => IDENTIFIER,
        "int" | "uint" | "integer" | "long" | "short" | "bigint" | "smallint" => INTEGER,
        "float" | "double" | "decimal" | "numeric" => NUMBER,
        "date" | "time" | "datetime" | "timestamp" | "timestamptz" | "timetz" | "instant" => MOMENT,
        "json" | "jsonb" => JSON,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_custom_scalar_is_known_by_the_last_word_of_its_name() {
        let cases = [
            (TEXT, &["Cursor", "JSONString", "URI", "uuid", "EmailAddress", "AWSURL", "Base64String"][..]),
            (INTEGER, &["BigInt", "PositiveInt", "Int64", "UInt32", "bigint", "LongScalar"]),
            (NUMBER, &["PositiveDecimal", "float8", "numeric"]),
            (MOMENT, &["DateTime", "timestamptz", "ISO8601Date", "AWSTimestamp"]),
            (JSON, &["JSON", "jsonb", "JSONObject", "AWSJSON"]),
            (ANY, &["Point", "WeightScalar", "GenericScalar", "Address", "_text", "Update"]),
        ];
        for (expected, names) in cases {
            for name in names {
                assert_eq!(json_types(name), expected, "{name}");
            }
        }
    }
}
