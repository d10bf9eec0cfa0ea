//! Runs every row of the table.

use std::collections::HashSet;

use regex::{Captures, Regex};

use super::{Category, DETECTORS, Detector, Form, Id};
use crate::masking::tests::masker;

/// The row's example, and what masking makes of it.
fn example(detector: &Detector) -> (String, String) {
    let mut random = fastrand::Rng::with_seed(1);
    let filler = |length: &Captures| {
        (0..length[1].parse().unwrap()).map(|_| random.alphanumeric()).collect::<String>()
    };
    let marked = Regex::new(r"\{(\d+)\}").unwrap().replace_all(detector.example, filler);
    let (before, rest) = marked.split_once('«').unwrap_or(("", &marked));
    let (value, after) = rest.split_once('»').unwrap_or((rest, ""));
    (format!("{before}{value}{after}"), format!("{before}[REDACTED:{}]{after}", detector.name))
}

fn compact(example: &str) -> Vec<u8> {
    example.bytes().filter(u8::is_ascii_alphanumeric).collect()
}

#[test]
fn there_are_over_ninety_detectors_each_with_its_own_name_and_a_line_in_the_manual() {
    let manual = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/masking.md"));
    let names: HashSet<_> = DETECTORS.iter().map(|detector| detector.name).collect();
    assert!(names.len() >= 90 && names.len() == DETECTORS.len());
    for name in names {
        assert!(name.parse::<Category>().is_err() && manual.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn every_example_is_hidden_after_each_of_its_words_in_prose_and_in_json() {
    for detector in DETECTORS {
        let (masker, (example, masked)) = (masker(&[detector.name]), example(detector));
        for word in detector.words.split(',') {
            assert_eq!(
                masker.mask(&format!("{word}: {example}\nNext")).text,
                format!("{word}: {masked}\nNext")
            );
            let json = |value: &str| serde_json::json!({ word.replace(' ', "_"): value }).to_string();
            assert_eq!(masker.mask(&json(&example)).text, json(&masked));
        }
    }
}

#[test]
fn every_example_is_hidden_by_each_of_its_categories() {
    let any_name = Regex::new(r"\[REDACTED:\w+\]").unwrap();
    let mut rows = 0;
    for category in Category::ALL {
        let masker = masker(&[category.as_str()]);
        for detector in DETECTORS.iter().filter(|detector| detector.categories.contains(category)) {
            let word = detector.words.split(',').next().unwrap();
            let (example, masked) = example(detector);

            let found = masker.mask(&format!("{word}: {example}")).text.into_owned();
            assert_eq!(any_name.replace(&found, "*"), any_name.replace(&format!("{word}: {masked}"), "*"));
            rows += 1;
        }
    }
    assert!(rows > DETECTORS.len());
}

#[test]
fn an_example_needs_no_word_exactly_if_its_shape_is_its_own() {
    for detector in DETECTORS {
        let (example, masked) = example(detector);
        let has_own_shape =
            matches!(detector.form, Form::Own | Form::Key { .. }) || !detector.layouts.is_empty();
        let expected = if has_own_shape { &masked } else { &example };
        assert_eq!(
            masker(&[detector.name]).mask(&format!("See {example} now")).text,
            format!("See {expected} now")
        );
    }
}

#[test]
fn every_code_passes_its_check_and_its_checksum_can_fail() {
    for detector in DETECTORS.iter().filter(|detector| matches!(detector.form, Form::Code { .. })) {
        let (id, code) = (Id::named(detector.name), compact(detector.example));
        assert!(id.fits(&code) && (detector.check)(&code), "{}", detector.name);

        let changes = (0..code.len())
            .flat_map(|at| b"05DZ".map(|other| [&code[..at], &[other], &code[at + 1..]].concat()));
        let failures = changes.filter(|changed| id.fits(changed) && !(detector.check)(changed)).count();
        assert!(failures > 0 || detector.shared_hints.is_empty(), "{}", detector.name);
    }
}

#[test]
fn a_hint_is_enough_only_with_the_checksum() {
    let masker = masker(&["nl_bsn"]);
    assert_eq!(masker.mask("ID number 111222333").text, "ID number [REDACTED:nl_bsn]");
    assert_eq!(masker.mask("ID number 111222334").text, "ID number 111222334");
    assert_eq!(masker.mask("BSN 111222334").text, "BSN [REDACTED:nl_bsn]");
}
