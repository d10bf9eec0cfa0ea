use fastrand::Rng;
use percent_encoding::percent_decode_str;
use serde_json::json;

use super::*;

const PIECES: [&str; 22] = [
    "a", "7", ".", "..", "/", "\\", "?", "#", "&", "=", "+", " ", "%", "%2e", "%2F", ",", ";", "@", "é",
    "\t", "\r\n", "//h",
];

fn awkward(random: &mut Rng) -> String {
    (0..random.usize(..4)).map(|_| random.choice(PIECES).unwrap()).collect()
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8().unwrap().into_owned()
}

fn schema(names: &[&str]) -> Value {
    json!({ "properties": names.iter().map(|name| (*name, json!({}))).collect::<Value>() })
}

fn registered(method: Method, path: &str, names: &[&str]) -> HttpOperation {
    let mut operation = HttpOperation::new(method, path.into());
    operation.rebind(&schema(names));
    operation
}

fn build(operation: &HttpOperation, arguments: Value) -> Result<Request, Failure> {
    build_request(&"https://api.test/v1?k=1".parse().unwrap(), operation, arguments.as_object().unwrap())
}

#[test]
fn any_text_comes_back_from_its_own_place_or_is_refused() {
    let mut operation = registered(Method::GET, "/a/{one}/b/{+many}", &["one", "many"]);
    let list = Notation { explode: false, ..Notation::of(Style::Form) };
    operation.parameters.extend([
        Parameter { notation: list, ..Parameter::new("list", Place::Query) },
        Parameter {
            notation: Notation { allow_reserved: true, ..list },
            ..Parameter::new("raw", Place::Query)
        },
        Parameter::new("cookie", Place::Cookie),
    ]);
    let mut sent = 0;
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let [one, many, first, second, raw, cookie] = std::array::from_fn(|_| awkward(&mut random));
        let arguments =
            json!({ "one": one, "many": many, "list": [first, second], "raw": raw, "cookie": cookie });
        let many = many.strip_prefix('/').unwrap_or(&many);
        let is_unsafe = |segment: &str| matches!(segment, "" | "." | "..");
        let Ok(request) = build(&operation, arguments) else {
            assert!(is_unsafe(&one) || many.split('/').any(is_unsafe), "seed {seed}");
            continue;
        };
        sent += 1;
        assert_eq!((request.url.host_str(), request.url.fragment()), (Some("api.test"), None), "seed {seed}");
        let segments: Vec<String> = request.url.path_segments().unwrap().map(decode).collect();
        assert_eq!(segments[..4], ["v1", "a", &one, "b"], "seed {seed}");
        assert_eq!(segments[4..].join("/"), many, "seed {seed}");
        let pairs: Vec<_> = request.url.query_pairs().collect();
        assert_eq!((pairs.len(), &*pairs[2].1), (3, &*raw), "seed {seed}");
        let list = request.url.query().unwrap().split('&').nth(1).unwrap().strip_prefix("list=").unwrap();
        assert_eq!(list.split(',').map(decode).collect::<Vec<_>>(), [first, second], "seed {seed}");
        let header = request.headers[COOKIE].to_str().unwrap();
        assert!(!header.contains(';') && decode(header) == format!("cookie={cookie}"), "seed {seed}");
    }
    assert!(sent > 1000);
}

#[test]
fn no_path_that_passes_the_check_leaves_the_base_url() {
    let mut passed = 0;
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let path =
            format!("{}{}{{id}}{}", ["/", ""][random.usize(..2)], awkward(&mut random), awkward(&mut random));
        let operation = registered(Method::GET, &path, &["id"]);
        let request = build(&operation, json!({ "id": awkward(&mut random) }));
        if let (Ok(()), Ok(request)) = (operation.check(&schema(&["id"])), request) {
            assert!(request.url.as_str().starts_with("https://api.test/v1/"), "seed {seed}");
            passed += 1;
        }
    }
    assert!(passed > 100);
}

#[test]
fn numbers_in_any_notation_become_the_same_number_in_plain_digits() {
    for seed in 0..1000 {
        let mut random = Rng::with_seed(seed);
        let written = format!("{}.{}e{}", random.i16(..), random.u16(..), random.i8(-20..20));
        let number: Value = serde_json::from_str(&written).unwrap();
        let plain = style::plain(&number);
        assert!(!plain.contains('e') && plain.parse::<f64>() == written.parse(), "{written} became {plain}");
    }
}

#[test]
fn styles_match_the_examples_of_the_specification() {
    let values = [json!("blue"), json!(["blue", "black"]), json!({ "R": 100, "G": 200 })];
    for (style, explode, expected) in [
        (Style::Matrix, false, [";color=blue", ";color=blue,black", ";color=R,100,G,200"]),
        (Style::Matrix, true, [";color=blue", ";color=blue;color=black", ";R=100;G=200"]),
        (Style::Label, false, [".blue", ".blue,black", ".R,100,G,200"]),
        (Style::Label, true, [".blue", ".blue.black", ".R=100.G=200"]),
        (Style::Simple, false, ["blue", "blue,black", "R,100,G,200"]),
        (Style::Simple, true, ["blue", "blue,black", "R=100,G=200"]),
    ] {
        let mut operation = registered(Method::GET, "/{color}", &["color"]);
        operation.parameters[0].notation = Notation { explode, ..Notation::of(style) };
        for (value, expected) in values.iter().zip(expected) {
            assert_eq!(
                build(&operation, json!({ "color": value })).unwrap().url.path(),
                format!("/v1/{expected}")
            );
        }
    }
}

#[test]
fn unbound_arguments_follow_the_method_and_an_edited_path() {
    let names = ["id", "note"];
    let mut operation = registered(Method::DELETE, "/items/{id}", &names);
    let sent = |operation: &HttpOperation| {
        let request = build(operation, json!({ "id": 1, "note": "x" })).unwrap();
        let body = String::from_utf8(request.body.unwrap_or_default().into()).unwrap();
        format!("{} {body}", &request.url[url::Position::BeforePath..])
    };
    assert_eq!(sent(&operation), "/v1/items/1?k=1&note=x ");
    operation.method = Method::POST;
    assert_eq!(sent(&operation), r#"/v1/items/1?k=1 {"note":"x"}"#);
    operation.path = "/notes/{note}".into();
    operation.rebind(&schema(&names));
    assert_eq!(sent(&operation), r#"/v1/notes/x?k=1 {"id":1}"#);
    assert!(operation.check(&schema(&["id"])).unwrap_err().to_string().contains("needs a property \"note\""));
}

#[test]
fn arguments_that_would_make_a_vast_request_are_refused() {
    let operation = registered(Method::GET, "/", &[]);
    let multiplied = json!({ "filter": { "k".repeat(10_000): vec![1; 1000] } });
    assert!(build(&operation, multiplied).err().unwrap().error.contains("repeated for each value"));
    assert!(
        build(&operation, json!({ "q": "x".repeat(70_000) }))
            .err()
            .unwrap()
            .error
            .contains("a URL of more than")
    );
}

#[test]
fn a_number_is_not_expanded_past_forty_digits() {
    let length = |written| style::plain(&serde_json::from_str(written).unwrap()).len();
    assert_eq!(length("1e39"), 40);
    assert!(["1e40", "1e999", "1e-999"].into_iter().all(|written| length(written) <= "1e+999".len()));
}
