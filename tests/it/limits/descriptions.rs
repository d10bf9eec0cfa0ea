//! What a description may hold.

use super::*;

const MILLION: usize = 1_000_000;

/// The report on `api`, or why there is none.
fn inspect(setup: &Setup) -> Result<Value, String> {
    let finished = setup.run(&["inspect", "api", "--json"]);
    if finished.success { Ok(serde_json::from_str(&finished.stdout).unwrap()) } else { Err(finished.stderr) }
}

fn describing(paths: Value) -> Setup {
    Setup::new("").file("api", json!({ "openapi": "3.1.0", "paths": paths }).to_string())
}

/// Each of its paths is in a file of its own, which is not there yet.
fn in_files(count: usize) -> Setup {
    describing((0..count).map(|at| (format!("/{at}"), json!({ "$ref": format!("{at}.json") }))).collect())
}

#[tokio::test]
pub async fn a_description_has_only_so_many_files_and_operations() {
    assert_ends_at("Referenced files that cannot be read", async |n| inspect(&in_files(n)).map(drop)).await;

    let row = "Files of a description";
    let setup = in_files(limit(row));
    (0..limit(row)).for_each(|at| setup.write(&format!("{at}.json"), "{}"));
    assert_names(&inspect(&setup).unwrap_err(), row);

    let row = "Tools of one resource";
    let paths = (0..=limit(row)).map(|at| (format!("/{at}"), json!({ "get": {} })));
    assert_names(&inspect(&describing(paths.collect())).unwrap_err(), row);
}

#[tokio::test]
pub async fn a_description_nests_and_refers_only_so_deep() {
    let nested = |n: usize| {
        format!(r#"{{"openapi": "3.1.0", "paths": {{}}, "x": {}{}}}"#, "[".repeat(n - 1), "]".repeat(n - 1))
    };
    assert_ends_at("Nesting in a file", async |n| inspect(&Setup::new("").file("api", nested(n))).map(drop))
        .await;

    let nested = |n: usize| format!("type Query {{ a: {}Int{} }}", "[".repeat(n), "]".repeat(n));
    let row = "Nesting in a schema, selection or operation";
    assert_ends_at(row, async |n| inspect(&Setup::new("").file("api", nested(n))).map(drop)).await;

    let row = "A chain of references";
    let link = |at: usize| (format!("/{at}"), json!({ "$ref": format!("#/paths/~1{}", at + 1) }));
    let paths = (0..=limit(row)).map(link).chain([(format!("/{}", limit(row) + 1), json!({ "get": {} }))]);
    assert_names(
        inspect(&describing(paths.collect())).unwrap()["warnings"][0]
            .as_str()
            .unwrap()
            .rsplit(": ")
            .next()
            .unwrap(),
        row,
    );
}

#[test]
pub fn a_description_has_only_so_many_values() {
    let most = limit("Values in a description") * MILLION;
    // The root, `openapi`, `paths` and `x` count too.
    let description = format!(r#"{{"openapi":"3.1.0","paths":{{}},"x":[{}null]}}"#, "null,".repeat(most - 4));

    let refusal = inspect(&Setup::new("").file("api", description)).unwrap_err();

    assert!(refusal.contains(&format!("at most {most} values")), "{refusal}");
}

#[test]
pub fn references_and_overlapping_paths_cause_only_so_much_work() {
    // 32 bytes are a step, so each operation that shares this text takes a twentieth of the limit.
    let text = letters(limit("Work that references cause") * MILLION / 20 * 32);
    let sharing = |count: usize| {
        let references = (1..count).map(|at| (format!("/{at}"), json!({ "$ref": "#/paths/~10" })));
        describing(references.chain([("/0".into(), json!({ "get": { "description": text } }))]).collect())
    };
    inspect(&sharing(19)).unwrap();
    assert!(inspect(&sharing(21)).unwrap_err().contains("references multiply"));

    // Each template has a million bytes of literal paths as its rivals, and a byte is a step.
    let overlapping = |templates: usize| {
        let literals = (0..500).map(|at| format!("/{at:a<1999}"));
        let paths = literals.chain((0..templates).map(|at| format!("/{{p{at}}}")));
        describing(
            paths
                .enumerate()
                .map(|(at, path)| {
                    (path, json!({ "get": { "operationId": format!("o{at}"), "summary": "One" } }))
                })
                .collect(),
        )
    };
    let millions = limit("Work to compare paths that overlap");
    inspect(&overlapping(millions)).unwrap();
    assert!(inspect(&overlapping(millions + 1)).unwrap_err().contains("paths overlap"));
}
