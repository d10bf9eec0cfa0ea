use std::borrow::Cow;

use serde_json::json;

use super::{EVERYTHING, assert_hides, detecting, masker, redacting, strings};
use crate::masking::{Masker, Pattern, Selection, Style, holds_placeholder};

#[test]
fn text_with_nothing_to_hide_is_not_copied() {
    let masked = masker(EVERYTHING).mask(r#"{ "id": 1.50, "note": "caf\u00e9\n" }"#);
    assert!(matches!(masked.text, Cow::Borrowed(_)) && masked.hidden.is_empty());
}

#[test]
fn json_that_starts_a_line_of_text_is_read_as_json() {
    assert_hides(
        &masker(&["secrets"]),
        &[
            "Found 2:\n[{\"credentials\": {\"db\": \"«one»\"}}, {\"credentials\": [\"«two»\"]}]\npassword=«three»",
            "Its config has password: ['«one', 'two»'] and no more.",
            r#"{"text": "```json\n{\"credentials\": {\"db\": \"«one»\"}}\n```"}"#,
        ],
    );
}

#[test]
fn json_that_starts_a_line_is_still_part_of_its_text() {
    assert_hides(
        &masker(&["pii"]),
        &["SSN:\n{\"a\":\"«078051120»\"}", "Phone:\n{\"home\":\"«2025550143»\"}"],
    );
    assert_hides(&masker(&["secrets"]), &["<password>«\n{\"token\":\"hunter2\"}\n»</password>"]);
    let patterns = vec![Pattern { name: "block".into(), regex: "(?s)BEGIN.*END".into() }];
    let selection = Selection { patterns, except_fields: strings(&["$.email"]), ..detecting(&["email"]) };
    assert_hides(
        &redacting(&selection),
        &[
            "«BEGIN\n{\"a\": \"jo@example.com\"}\nEND»",
            "{\"n\":undefined,\"all\":[\n{\"email\":\"«jo@example.com»\"}]}",
        ],
    );

    let found_twice = masker(&["email"]).mask("Found:\n{\"to\": \"jo@example.com\"}").hidden;
    assert_eq!(json!(found_twice), json!({ "email": 1 }));
}

#[test]
fn an_xml_element_is_a_field() {
    assert_hides(
        &masker(&["secrets"]),
        &[
            "<user><name>Jo</name><password>«hunter 2»</password><apiKey><![CDATA[«a<b»]]></apiKey></user>",
            r#"<wsse:Password Type="urn:text">«hunter2»</wsse:Password>"#,
            "<password></password> Send <token> in a header, <b>not</b> in the URL.",
        ],
    );
}

#[test]
fn escapes_are_decoded_and_everything_else_keeps_its_bytes() {
    assert_hides(
        &masker(&["email", "card"]),
        &[
            r#"{ "a" : "\ud83d\ude00\ud800\n«jo\u0040example.com»\t«\u0034111111111111111»\/" }"#,
            "\u{feff}{\"a\":\"«jo@example.com»\"}\r\n{\"a\":\"x\\n«jo@example.com»\"}",
            r#"{"a":"cut short «jo@example.com»"#,
            "[INFO] «jo@example.com»",
            "[«4111 1111 1111 1111»]",
        ],
    );
}

#[test]
fn what_python_writes_for_a_float_does_not_end_the_json() {
    assert_hides(
        &masker(&["secrets"]),
        &[r#"{"scores": [NaN, Infinity, -Infinity], "credentials": {"db": "«hunter2»"}}"#],
    );
}

#[test]
fn a_masked_number_becomes_a_string_at_any_depth_of_wrapping() {
    let wrap = |card| json!({ "body": json!([json!({ "n": card }).to_string()]).to_string() }).to_string();
    let (masker, text) = (masker(&["card"]), wrap(json!(4111111111111111_u64)));
    assert_eq!(masker.mask(&text).text, wrap(json!("[REDACTED:card]")));
    assert_eq!(masker.mask("4111111111111111.0").text, r#""[REDACTED:card]""#);
}

#[test]
fn nesting_hides_nothing_from_the_masker() {
    let masker = masker(&["email"]);
    let deep = format!(r#"{}"jo\u0040example.com"{}"#, "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(masker.mask(&deep).text, deep.replace(r"jo\u0040example.com", "[REDACTED:nested]"));
    let wrapped = (0..12).fold("jo@example.com".to_owned(), |inner, _| json!([inner]).to_string());
    assert_eq!(masker.mask(&wrapped).hidden["nested"], 1);
}

#[test]
fn masked_keys_stay_distinct() {
    let masked = masker(&["email"]).mask(r#"{"a@example.com":1,"b@example.com":2}"#);
    assert_eq!(masked.text, r#"{"[REDACTED:email]#1":1,"[REDACTED:email]#2":2}"#);
}

#[test]
fn fields_are_hidden_and_exempted_by_name_or_path() {
    let masker = redacting(&Selection {
        fields: strings(&["full_name", "orders[*].address", "$.owner", "links.*.note"]),
        except_fields: strings(&["address.country", "support", "links"]),
        ..detecting(&["email"])
    });
    assert_hides(
        &masker,
        &[
            r#"{"FullName":"«Jo»","full\u005fname":["«Jo»",null,true,""],"name":"Shop"}"#,
            r#"{"orders":[{"address":{"city":"«Oslo»","country":"NO"}}],"address":"here"}"#,
            r#"{"owner":"«Jo»","repo":{"owner":"acme"}}"#,
            r#"{"support":["help@example.com"],"sales":"«jo@example.com»"}"#,
            r#"{"links":{"self":{"note":"«x»","to":"jo@example.com"}}}"#,
            r#"{"orders":"{\"address\":\"«Elm Street»\"}"}"#,
            "Full name: «Jo Doe»\nPlan: free",
        ],
    );
}

#[test]
fn what_was_hidden_is_counted_by_detector_and_pattern() {
    let patterns = vec![Pattern { name: "badge".into(), regex: r"EMP-\d{4}".into() }];
    let masked = redacting(&Selection { patterns, ..detecting(&["Email"]) }).mask("EMP-1234 a@b.co c@d.co");
    assert_eq!(masked.text, "[REDACTED:badge] [REDACTED:email] [REDACTED:email]");
    assert_eq!(json!(masked.hidden), json!({ "badge": 1, "email": 2 }));
}

#[test]
fn the_last_four_are_kept_only_where_they_give_little_away() {
    let masker = Masker::new(&detecting(&["pci", "secrets"]), Style::LastFour).unwrap();
    assert_eq!(
        masker.mask("4242 4242 4242 4242 cvv 123 password=correcthorse").text,
        "[REDACTED:card:4242] cvv [REDACTED:card_security_code] password=[REDACTED:password]"
    );
}

#[test]
fn a_pseudonym_depends_on_the_value_and_the_key_only() {
    let mask = |key: &[u8], text| {
        Masker::new(&detecting(&["pii"]), Style::pseudonym(key)).unwrap().mask(text).text.into_owned()
    };
    assert_eq!(
        mask(b"one", "Jo@Example.com (4111 1111 1111 1111)"),
        mask(b"one", "jo@example.com (4111111111111111)")
    );
    assert_ne!(mask(b"one", "jo@example.com"), mask(b"one", "al@example.com"));
    assert_ne!(mask(b"one", "jo@example.com"), mask(b"two", "jo@example.com"));
}

#[test]
fn a_value_that_is_written_back_is_recognised_and_no_other_rule_masks_it_again() {
    let patterns = vec![Pattern { name: "word".into(), regex: r"\w{4,}".into() }];
    let greedy = redacting(&Selection { patterns, fields: strings(&["to"]), ..detecting(EVERYTHING) });
    for style in [Style::Redact, Style::LastFour, Style::pseudonym(b"key")] {
        let masked = Masker::new(&detecting(&["email"]), style)
            .unwrap()
            .mask(r#"{"to":"jo@example.com","cc":"a jo@example.com"}"#);
        assert!(holds_placeholder(&masked.text));
        assert_eq!(greedy.mask(&masked.text).text, masked.text);
    }
    assert!(!holds_placeholder("[REDACTED] and [REDACTED: see the lawyer]"));
}

#[test]
fn a_wrong_selection_is_refused_with_the_cause() {
    let refusal = |selection| Masker::new(&selection, Style::Redact).err().unwrap().to_string();
    let pattern = |name: &str, regex: &str| Selection {
        patterns: vec![Pattern { name: name.into(), regex: regex.into() }],
        ..Selection::default()
    };
    assert!(refusal(Selection::default()).contains("Nothing would be hidden"));
    assert!(refusal(detecting(&["emial"])).contains(r#"The nearest is "email""#));
    assert!(refusal(pattern("a", "(")).contains("not a valid regular expression"));
    assert!(refusal(pattern("a", "x*")).contains("matches empty text"));
    assert!(refusal(pattern("a\"b", "x")).contains("needs a name"));
    assert!(
        refusal(Selection { fields: strings(&["a..b"]), ..Selection::default() }).contains("not a field")
    );
    assert!(
        refusal(Selection { fields: strings(&["a"; 257]), ..Selection::default() }).contains("at most 256")
    );
}
