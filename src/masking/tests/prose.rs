use super::{EVERYTHING, assert_hides, masker};

#[test]
fn a_timestamp_that_passes_luhn_is_not_a_card_unless_it_is_called_one() {
    assert_hides(
        &masker(&["card"]),
        &[
            "Created 1748503543012",
            "Payment at 1748503543012",
            "Card «1748503543012»",
            r#"{"cardNumber":"«1748503543012»","card_id":"1748503543012","createdAt":1748503543012}"#,
            "Card 4111111111111112",
        ],
    );
}

#[test]
fn cards_of_every_length_and_grouping_are_hidden() {
    assert_hides(
        &masker(&["pci"]),
        &[
            "«2221000000000009» and «2720990000000007»",
            "«4111111111111111110», «6205500000000000004», «501800000009»",
            "«3782 822463 10005» «4111-1111-1111-1111» «4111\u{a0}1111\u{a0}1111\u{a0}1111»",
            "Order 1234 «4111 1111 1111 1111» 12/30 CVV «123»",
            "卡号«4111111111111111»。",
            "0.4111111111111111 and a4111111111111111f and 550e8400-e29b-41d4-a716-501800000009",
        ],
    );
}

#[test]
fn identifiers_dates_and_amounts_are_left_alone() {
    assert_hides(
        &masker(EVERYTHING),
        &[
            "https://www.figma.com/design/abc/Page?node-id=2006-14129",
            "Call on 2024-01-15 10:30:00 or 01.02.2024 12:00, from 1999-2004",
            "It costs 1 234 567.89, up +12.3456789 from 1,234,567",
            "Version 1.2.3.4 of react@18.2.0, Chrome/120.0.0.0, logo@2x.png, OID 1.3.6.1.4.1",
            "ISBN 978-0-306-40615-7, ZIP 02134-1234, std::vec, git@github.com:acme/shop.git",
            "A basic understanding of the Bearer token. Invalid token: expired. sk-learn-pipeline-v2-example",
        ],
    );
}

#[test]
fn phones_are_known_by_shape_or_by_the_words_around_them() {
    assert_hides(
        &masker(&["phone"]),
        &[
            "«+1 (510) 555-0123», «510.555.0123x204», «001-510-555-0123 ext. 7», «+46 (0)8 123 456 78»",
            "«020 7946 0958», «01 23 45 67 89», «(02) 9876 5432», «+15105550123»",
            "Reach me on «467 3395»",
            "Mobile/8B119 Safari/6533.10.1",
            "«9472 7916» (mobile)",
            "«510-555-0123» 24 hours a day",
            "We sold 467 3395 and 5105550123",
        ],
    );
}

#[test]
fn a_labelled_value_is_hidden_even_if_it_looks_like_a_sample() {
    assert_hides(
        &masker(&["pii"]),
        &[
            "Phone: «(510)5550123»",
            "SSN: «123-45-6789», SSN «000000000»",
            "Passport number: «X1234567». Bank account number is «000123456789».",
            r#"{"homePhone":"«5550123»","phone":{"number":"«5105550123»"},"phone_id":"5105550123"}"#,
            "Date of birth: «10 December 1985»\nRoom: 4",
        ],
    );
}

#[test]
fn a_match_ends_where_its_value_ends() {
    assert_hides(
        &masker(&["pii"]),
        &[
            "«BE68 5390 0754 7034» FROM «de89370400440532013000» today",
            "«::ffff:192.0.2.1», [«2001:db8::1»]:443, source:«fe80::1».",
            "IBAN «IR320668849032778940537141» is not in the registry",
            "«10.0.0.1»-«10.0.0.9» and «192.0.2.1»:8080",
            "<«o'neil+x@mail.example.co.uk»>, '«josé@example.es»'. 请联系«jo@example.com»谢谢 ?to=«jo%40example.com»",
        ],
    );
}

#[test]
fn credentials_are_hidden_in_headers_urls_and_settings() {
    assert_hides(
        &masker(&["secrets"]),
        &[
            "Authorization: «Token abc def»\r\nAccept: */*",
            "curl -H 'X-Api-Key: «k3y»' https://app:«p@ss»@db.example.com/x?access_token=«abc»&pageToken=abc",
            "DB_PASSWORD=«hunter2» PORT=5432 client_secret = '«two words»'",
            r#"The API said {"password": "«a\"b»", "max_tokens": 5}"#,
            "«-----BEGIN RSA PRIVATE KEY-----\nMIIEow»",
            "-----BEGIN PUBLIC KEY-----\nMIIEow",
        ],
    );
}
