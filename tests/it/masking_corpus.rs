//! Masking against the examples in real API descriptions.

use serde_json::{Value, json};
use toolgate::masking::{Masker, Selection, Style};

use crate::support;

const DESCRIPTIONS: [&str; 7] = [
    "box.json",
    "slack.json",
    "twilio.yaml",
    "openai.yaml",
    "spotify.yaml",
    "harbor.yaml",
    "airflow-fastapi.yaml",
];

/// Every string and number in an example, with the key that it stands under.
fn collect(key: &str, value: &Value, is_example: bool, found: &mut Vec<(String, Value)>) {
    match value {
        Value::Object(object) => {
            for (name, value) in object {
                let opens_example = name.starts_with("example");
                collect(if opens_example { key } else { name }, value, is_example || opens_example, found);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect(key, item, is_example, found)),
        Value::String(_) | Value::Number(_) if is_example => found.push((key.to_owned(), value.clone())),
        _ => {}
    }
}

#[test]
#[ignore = "needs TOOLGATE_CORPUS; run tests/run.sh"]
fn ids_timestamps_prices_and_versions_in_real_apis_stay_untouched() {
    let mut values = Vec::new();
    for name in DESCRIPTIONS {
        let text = std::fs::read_to_string(support::corpus(&format!("openapi/{name}"))).unwrap();
        collect("", &serde_saphyr::from_str(&text).unwrap(), false, &mut values);
    }
    let ordinary = regex::Regex::new(
        "(?i)(^|_)(s?ids?|uuid|etag|sha1|ts|at|date|time|timestamp|created|updated|price|amount|size|count|version)$",
    )
    .unwrap();
    values.retain(|(key, _)| ordinary.is_match(key));

    let detect = ["pii", "phi", "pci", "gdpr", "ccpa", "coppa", "secrets"].map(String::from).into();
    let masker = Masker::new(&Selection { detect, ..Selection::default() }, Style::Redact).unwrap();
    let altered: Vec<_> = values
        .iter()
        .map(|(key, value)| json!({ key: value }).to_string())
        .filter(|json| !masker.mask(json).hidden.is_empty())
        .collect();
    println!("{} of {} values were altered", altered.len(), values.len());
    assert!(values.len() > 1000 && altered.is_empty(), "{altered:#?}");
}
