//! Turns serde's messages into ones that name the fix, in the config file's own spelling.

const MIN_LIKENESS: f64 = 0.85;

pub(super) fn reword(message: &str) -> String {
    reword_with(message, &[])
}

/// `other_keys` are valid here too, though serde does not know of them.
pub(super) fn reword_with(message: &str, other_keys: &[&str]) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((key, known)) if message.starts_with("unknown field") => {
            // The same types serve the REST API, whose camelCase spellings are left out here.
            let known =
                known.iter().chain(other_keys).copied().filter(|key| !key.contains(char::is_uppercase));
            format!("`{key}` is not a known key. {}", suggest(key, known.collect()))
        }
        Some((value, known)) if message.starts_with("unknown variant") => {
            format!("`{value}` is not one of the choices. {}", suggest(value, known.to_vec()))
        }
        Some((key, _)) if message.starts_with("missing field") => {
            format!("This entry needs the key `{key}`.")
        }
        // Without the value that serde quotes, which may be a credential.
        _ if message.starts_with("invalid type") || message.starts_with("invalid value") => {
            let expected =
                message.rsplit_once("expected ").map_or("something else", |(_, expected)| expected);
            format!("This value should be {}.", in_toml_terms(expected))
        }
        _ => message.trim().to_owned(),
    }
}

fn suggest(given: &str, known: Vec<&str>) -> String {
    let likeness = |candidate: &str| strsim::jaro_winkler(&given.to_lowercase(), &candidate.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(closest) if likeness(closest) >= MIN_LIKENESS => format!("Did you mean `{closest}`?"),
        _ => format!("Use one of: {}.", known.join(", ")),
    }
}

fn in_toml_terms(expected: &str) -> &str {
    match expected {
        "a sequence" => "a list, such as [\"a\", \"b\"]",
        "a map" => "a table, such as { name = \"value\" }",
        "a string" => "text in quotes",
        "a boolean" => "true or false, without quotes",
        "u16" | "u32" | "u64" | "usize" => "a whole number, without quotes",
        other => other,
    }
}
