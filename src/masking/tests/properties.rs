use fastrand::Rng;
use serde_json::{Value, json};

use super::{EVERYTHING, detecting, strings};
use crate::masking::{DETECTORS, Masker, Pattern, Selection, Style, for_record};

const ROUNDS: u64 = 600;
const FRAGMENTS: &str = "\"|\\|\\u00|\\ud83d|{|}|[|]|:|::|,|=|@|%40|%|.|-|+|(|)|/|://| | |\n|\u{a0}|\u{feff}|'|é|中|x|0|12|\
    4111|555|ext|cvv|Bearer |Basic |password|token: |cookie|name|value|blob|data|content|-----BEGIN |PRIVATE KEY-|\
    -END |[REDACTED:|[REDACTED:card]|null|aaaaaaaaaaaaaaaa|sk-|eyJ";

fn text(random: &mut Rng) -> String {
    let fragments: Vec<_> = FRAGMENTS.split('|').collect();
    let piece = |random: &mut Rng| {
        let detector = random.choice(DETECTORS).unwrap();
        match random.u8(..10) {
            0 => random.char(..).to_string(),
            1 => detector.example.to_owned(),
            2 => format!("{} ", detector.words.split(',').next().unwrap()),
            3 => random.u64(..).to_string()[..random.usize(..10)].to_owned(),
            _ => random.choice(&fragments).unwrap().to_string(),
        }
    };
    (0..random.usize(..10)).map(|_| piece(random)).collect()
}

fn value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => random.choice([json!(4111111111111111_u64), json!(-1.5e30), json!(null), json!(true)]).unwrap(),
        1 | 2 => text(random).into(),
        3 => value(random, depth - 1).to_string().into(),
        4 => (0..random.u8(..4)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (text(random), value(random, depth - 1))).collect(),
    }
}

fn maskers() -> [Masker; 3] {
    let selection = Selection {
        patterns: vec![Pattern { name: "odd".into(), regex: r#"x\W|"é"#.into() }],
        fields: strings(&["x"]),
        except_fields: strings(&["ext"]),
        ..detecting(EVERYTHING)
    };
    [Style::Redact, Style::LastFour, Style::pseudonym(b"key")]
        .map(|style| Masker::new(&selection, style).unwrap())
}

fn has_same_shape(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Array(before), Value::Array(after)) => {
            before.len() == after.len() && before.iter().zip(after).all(|(a, b)| has_same_shape(a, b))
        }
        (Value::Object(before), Value::Object(after)) => {
            before.len() == after.len()
                && before.values().zip(after.values()).all(|(a, b)| has_same_shape(a, b))
        }
        (Value::String(before), Value::String(after)) => match serde_json::from_str(before) {
            Ok(inner @ (Value::Array(_) | Value::Object(_))) if !after.starts_with("[REDACTED:") => {
                serde_json::from_str(after).is_ok_and(|after| has_same_shape(&inner, &after))
            }
            _ => true,
        },
        (Value::Number(_), Value::String(_)) => true,
        _ => before == after,
    }
}

#[test]
fn json_stays_valid_and_keeps_its_shape() {
    let maskers = maskers();
    for seed in 0..ROUNDS {
        let random = &mut Rng::with_seed(seed);
        let (value, masker) = (value(random, 4), random.choice(&maskers).unwrap());
        let json = if random.bool() { format!("{value:#}") } else { value.to_string() };
        for masked in
            [masker.mask(&json).text, masker.mask_result(&json).text, for_record(&json, usize::MAX).0.into()]
        {
            let is_sound = serde_json::from_str(&masked).is_ok_and(|after| has_same_shape(&value, &after));
            assert!(is_sound, "{json}\n{masked}");
        }
    }
}

#[test]
fn any_text_is_masked_without_a_panic_and_changes_exactly_when_something_is_counted() {
    let maskers = maskers();
    for seed in 0..ROUNDS {
        let random = &mut Rng::with_seed(seed);
        let json = value(random, 2).to_string();
        let broken = json[..json.floor_char_boundary(random.usize(..60))].to_owned() + &text(random);
        for text in [broken, text(random)] {
            let masker = random.choice(&maskers).unwrap();
            for masked in [masker.mask(&text), masker.mask_result(&text)] {
                assert_eq!(masked.hidden.is_empty(), masked.text == text, "{text}");
            }
            let limit = random.usize(..80);
            assert!(for_record(&text, limit).0.len() <= limit);
        }
    }
}
