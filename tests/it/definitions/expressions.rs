use serde_json::{Value, json};
use toolgate::time::Timestamp;
use toolgate::workflows::definition::{Arguments, Data, Expression, Outputs, Scope};

const FETCHED: &str = r#"{"rows":[{"z":1,"id":123456789012345678901234567890,"amount":12.50},
    {"z":2,"id":123456789012345678901234567891,"amount":0.1234567890123456789012}],
    "big":18446744073709551615,"text":"{{ input.month }}","empty":{}}"#;

fn in_a_run<T>(evaluate: impl FnOnce(&Scope<'_>) -> T) -> T {
    let data = |json: &str| serde_json::from_str::<Data>(json).unwrap();
    let many = Data::new((0..1000).collect());
    let steps = [("fetch", data(FETCHED)), ("was skipped", data("null")), ("many", many)];
    evaluate(&Scope {
        input: &data(r#"{"month":"2027-01"}"#),
        steps: &steps.map(|(name, output)| (name.to_owned(), output)).into_iter().collect::<Outputs>(),
        item: Some((3, &data("[true]"))),
        previous: None,
        run_id: "r1",
        started_at: "2027-01-31T09:00:00Z".parse::<Timestamp>().unwrap(),
        user_id: "u1",
        user_name: "dana",
    })
}

fn render(arguments: Value) -> Result<String, String> {
    in_a_run(|scope| Arguments::from(arguments).render(scope)).map(|fields| Value::Object(fields).to_string())
}

#[track_caller]
fn assert_renders(cases: &[(&str, &str)]) {
    for (template, expected) in cases {
        assert_eq!(render(json!({ "v": template })), Ok(format!(r#"{{"v":{expected}}}"#)), "{template}");
    }
}

#[test]
fn one_placeholder_keeps_its_type_and_text_around_it_makes_text() {
    assert_renders(&[
        ("{{ index + 1 }}", "4"),
        ("{{item}}", "[true]"),
        ("{{ index }} ", r#""3 ""#),
        ("{{ user }}/{{ run.id }}: {{ item }}", r#""dana/r1: [true]""#),
        ("{{ steps['was skipped'] }}", "null"),
        ("{{ {'b': {'c': '}}'}, 'a': 1}}}", r#"{"a":1,"b":{"c":"}}"}}"#),
        ("{{ '{{' }} é }}", r#""{{ é }}""#),
        ("{{ run.started_at - duration('24h') }}", r#""2027-01-30T09:00:00Z""#),
        ("{{ has(steps.fetch) && steps.fetch.empty == {} && {} == steps.fetch.empty }}", "true"),
        ("{{ size(steps.fetch) == 4 && 'big' in steps.fetch }}", "true"),
        ("", r#""""#),
    ]);
}

#[test]
fn numbers_keep_their_digits_and_fields_their_order() {
    assert_renders(&[
        ("{{ steps.fetch.big }}", "18446744073709551615"),
        ("Pay {{ steps.fetch.rows[0].amount }}", r#""Pay 12.50""#),
        ("{{ steps.fetch.rows.map(row, row.amount) }}", "[12.50,0.1234567890123456789012]"),
        (
            "{{ steps.fetch.rows.filter(row, 1 < row.amount) }}",
            r#"[{"z":1,"id":123456789012345678901234567890,"amount":12.50}]"#,
        ),
        ("{{ steps.fetch.rows[0].map(key, key) }}", r#"["z","id","amount"]"#),
        ("{{ steps.fetch.rows[0].id == steps.fetch.rows[1].id }}", "false"),
        ("{{ 2.0 * steps.fetch.rows[0].amount + steps.fetch.rows[0].amount }}", "37.5"),
        ("{{ int(steps.fetch.rows[0].amount) }}", "12"),
    ]);
}

#[test]
fn data_that_looks_like_a_placeholder_stays_text() {
    assert_renders(&[
        ("{{ steps.fetch.text }}", r#""{{ input.month }}""#),
        ("Re: {{ steps.fetch.text }}", r#""Re: {{ input.month }}""#),
    ]);
}

#[test]
fn an_input_that_was_not_given_is_left_out() {
    let arguments = json!({
        "month": "{{ input.month }}",
        "team": "{{ input.team }}",
        "tags": ["a", "{{ input['a-tag'] }}"],
        "note": "For {{ input.team }}.",
        "cursor": "{{ steps.fetch.?next }}",
        "limit": "{{ input.?limit.orValue(5) }}",
    });
    assert_eq!(render(arguments).unwrap(), r#"{"month":"2027-01","tags":["a"],"note":"For .","limit":5}"#);
}

#[test]
pub fn a_failure_names_the_expression_and_the_cause() {
    for (template, cause) in [
        ("{{ steps.fetch.total }}", "`steps.fetch.total` cannot be worked out: `total` is missing"),
        ("{{ input.team + '!' }}", "`team` is missing"),
        ("{{ steps.fetch.rows[2] }}", "no element at that index"),
        ("{{ steps.fetch.rows[0].amount * 2 }}", "float and int"),
        ("{{ 1.0 / 0.0 }}", "infinite"),
        ("{{ steps.many.map(a, steps.many.map(b, b).size()) }}", "cannot be worked out: it"),
    ] {
        let problem = render(json!({ "v": template })).unwrap_err();
        assert!(problem.contains(cause), "{template}: {problem}");
    }
}

#[test]
fn when_must_be_a_boolean_and_for_each_a_list_within_its_limit() {
    in_a_run(|scope| {
        assert_eq!(Expression::new("{{ input.month > '2026' }}").holds(scope), Ok(true));
        assert!(Expression::new("input.month").holds(scope).unwrap_err().contains("neither true nor false"));
        assert_eq!(Expression::new("steps.many").items(scope, 1000).unwrap().len(), 1000);
        assert!(Expression::new("steps.many").items(scope, 999).unwrap_err().contains("has 1000 items"));
        assert!(Expression::new("steps['was skipped']").items(scope, 1).unwrap().is_empty());
        assert!(Expression::new("steps.fetch").items(scope, 9).unwrap_err().contains("not a list"));
    });
}

#[test]
fn an_expression_knows_every_step_that_it_reads() {
    let text =
        "has(steps.a.x) ? [1].map(n, steps['b c'].y + n) : [{steps.d: steps.e.?f}.map(steps, steps.g)]";
    let expression = Expression::new(text);
    let mut steps: Vec<&str> = expression.steps().collect();
    steps.sort();
    assert_eq!(steps, ["a", "b c", "d", "e"]);
}
