use serde_json::json;

use crate::masking::for_record;

#[test]
fn a_record_loses_cards_and_credentials_and_keeps_the_rest() {
    let arguments = |card: &str, password: &str, credential: &str| {
        let secret = json!({ "apiKey": credential, "X-API-Key": credential, "refresh_token": credential });
        json!({
            "card": card, "newPassword": password, "Authorization": credential, "nested": secret.to_string(),
            "env": [{ "name": "CLIENT_SECRET", "value": credential }, { "name": "PORT", "value": "80" }],
            "pageToken": "abc", "next_page_token": "eyJwYWdlIjoyLCJzaXplIjo1MDAwfQ", "max_tokens": 5,
            "token_type": "bearer", "secretName": "db", "email": "jo@example.com",
        })
        .to_string()
    };
    let masked = arguments("[REDACTED:card]", "[REDACTED:password]", "[REDACTED:credential]");
    assert_eq!(for_record(&arguments("4111111111111111", "hunter", "abc"), 1024), (masked, false));
}

#[test]
fn no_part_of_a_value_shows_wherever_the_cut_falls() {
    let long = "7".repeat(5000);
    let texts = [
        "paid with 4111 1111 1111 1111 today".to_owned(),
        r#"{"note":"a\n\u0034111111111111111","n":4111111111111111}"#.to_owned(),
        format!(r#"{{"password":"{long}"}}"#),
        format!("see eyJhbGciOi{long}.e.e"),
        format!("see tg_{long}"),
        format!("see Bearer {long}"),
        format!("see db://app:{}@host", &long[..1500]),
        format!("-----BEGIN PRIVATE KEY-----\n{long}\n-----END PRIVATE KEY-----"),
    ];
    for text in texts {
        for limit in 0..70 {
            let (kept, was_cut) = for_record(&text, limit);
            assert!(kept.len() <= limit && !kept.contains(['1', '4', '7']), "{kept}");
            assert!(was_cut || kept == for_record(&text, usize::MAX).0, "{kept}");
        }
    }
}

#[test]
fn a_text_is_cut_between_characters_and_only_past_the_limit() {
    assert_eq!(for_record("aéé", 4), ("aé".to_owned(), true));
    assert_eq!(for_record("aéé", 5), ("aéé".to_owned(), false));
}
