mod documents;
mod properties;
mod prose;
mod records;
mod results;

use super::{Masker, Selection, Style};

const EVERYTHING: &[&str] = &["pii", "phi", "pci", "gdpr", "ccpa", "coppa", "secrets"];

fn strings(list: &[&str]) -> Vec<String> {
    list.iter().map(|entry| entry.to_string()).collect()
}

pub fn detecting(names: &[&str]) -> Selection {
    Selection { detect: strings(names), ..Selection::default() }
}

pub fn masker(names: &[&str]) -> Masker {
    redacting(&detecting(names))
}

fn redacting(selection: &Selection) -> Masker {
    Masker::new(selection, Style::Redact).unwrap()
}

/// Checks that exactly the parts between `«` and `»` are hidden.
#[track_caller]
fn assert_hides(masker: &Masker, cases: &[&str]) {
    let marked = regex::Regex::new("«[^»]*»").unwrap();
    let placeholder = regex::Regex::new(r"\[REDACTED:\w+\]").unwrap();
    let wrong: Vec<_> = cases
        .iter()
        .map(|case| (case, masker.mask(&case.replace(['«', '»'], "")).text.into_owned()))
        .filter(|(case, masked)| placeholder.replace_all(masked, "█") != marked.replace_all(case, "█"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
