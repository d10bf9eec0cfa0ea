//! `toolgate run` and `toolgate runs`.

use super::*;

#[tokio::test]
async fn the_command_line_runs_lists_shows_and_cancels() {
    let world = World::start("").await;
    let token = world.token_with("olga", &["operator"], &["--api"]);
    let command = |args: &[&str]| world.run(&[args, &["--url", &world.url, "--token", &token]].concat());
    let sweep = ["run", "Duplicate sweep", "month=2027-01", "purpose=a=b"];

    world.answer_with("No duplicates.");
    assert_eq!(command(&sweep).stdout, "No duplicates.\n");
    world.upstream.answer(|_| Reply::empty(404));
    let failed = command(&sweep);
    assert!(!failed.success && failed.stdout.is_empty() && failed.stderr.contains("404"), "{failed:?}");
    world.answer_after(FOREVER);
    let id = command(&[&sweep[..], &["--detach"]].concat()).stdout.trim().to_owned();
    assert!(command(&["runs", "cancel", &id]).success);

    let listed = command(&["runs", "list"]).stdout;
    let states: Vec<_> = listed.lines().map(|line| line.split_whitespace().nth(2).unwrap()).collect();
    assert_eq!(states, ["Cancelled", "Failed", "Completed"]);
    let only: Value =
        serde_json::from_str(&command(&["runs", "list", "--state", "Cancelled", "--json"]).stdout).unwrap();
    let shown: Value = serde_json::from_str(&command(&["runs", "show", &id]).stdout).unwrap();
    assert_eq!(
        [&only["id"], &shown["inputs"]["purpose"], &shown["timeline"][0]["key"]],
        [&id, "a=b", "fetch"]
    );
}

#[tokio::test]
async fn the_command_line_says_what_is_missing() {
    let world = World::start("").await;
    let complaint =
        |args: &[&str]| world.run(&[&["run", "Duplicate sweep", "--url", &world.url], args].concat()).stderr;

    assert!(complaint(&[]).contains("TOOLGATE_TOKEN"));
    assert!(complaint(&["2027-01"]).contains("NAME=VALUE"));
    assert!(complaint(&["--token", &world.admin().token]).contains("`month` is missing"));
}
