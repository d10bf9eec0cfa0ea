//! `get_run_status` and `get_run_output`.

use super::*;

#[tokio::test]
pub async fn a_long_output_is_cut_and_read_in_pages_of_characters() {
    let world = World::start("").await;
    let olga = world.operator().await;
    let whole = "añ界🙂".repeat(30_000);
    world.answer_with(&whole);
    let part = |from: usize, count: usize| whole.chars().skip(from).take(count).collect::<String>();

    let run = olga.sweep(json!({})).await;

    assert_eq!(text(&run["output"]), part(0, 4000));
    assert_eq!((&run["truncated"], &run["output_length"]), (&json!(true), &json!(120_000)));
    assert!(text(&run["hint"]).contains("get_run_output") && text(&run["hint"]).contains("offset 4000"));
    assert_eq!(olga.status(&run).await.json(), run);

    let page = olga.output(&run, json!({ "offset": 4001, "max_characters": 5 })).await.json();
    assert_eq!((text(&page["output"]), &page["next_offset"]), (&*part(4001, 5), &json!(4006)));
    for greedy in [json!({}), json!({ "max_characters": 1e30 })] {
        assert_eq!(text(&olga.output(&run, greedy).await.json()["output"]), part(0, 100_000));
    }
    let last = olga.output(&run, json!({ "offset": 100_000 })).await.json();
    assert_eq!(text(&last["output"]), part(100_000, 20_000));
    assert_eq!((&last["truncated"], last.get("hint")), (&json!(false), None));
    assert_eq!(olga.output(&run, json!({ "offset": 500_000 })).await.json()["output"], "");
}

#[tokio::test]
pub async fn both_lengths_are_settings() {
    let world = World::start("[mcp_server]\ninline_output_characters = 3\nmax_output_characters = 5").await;
    let olga = world.operator().await;
    world.answer_with("äbcdéfghij");

    let run = olga.sweep(json!({})).await;

    assert_eq!([&run["output"], &olga.status(&run).await.json()["output"]], ["äbc", "äbc"]);
    assert_eq!(
        olga.output(&run, json!({ "offset": 3, "max_characters": 99 })).await.json()["output"],
        "défgh"
    );
}

#[tokio::test]
pub async fn a_run_has_no_output_until_it_has_finished() {
    let world = World::start("").await;
    let olga = world.operator().await;
    world.answer_after(FOREVER);
    let run = olga.sweep(json!({ "wait_seconds": 0 })).await;

    let early = olga.output(&run, json!({})).await.json();
    world.admin().post(&format!("{}/cancel", api_path(&run)), json!({})).await.ok();

    assert_eq!((&early["done"], early.get("output")), (&json!(false), None));
    assert!(text(&early["hint"]).contains("get_run_status"));
    assert_eq!(olga.until_done(&run).await["state"], "Cancelled");
}

#[tokio::test]
pub async fn a_client_needs_no_session_to_come_back_for_a_run() {
    let mut world = World::start("").await;
    let run = world.operator().await.sweep(json!({})).await;

    world.toolgate.restart().await;

    assert_eq!(world.operator().await.status(&run).await.json(), run);
}
