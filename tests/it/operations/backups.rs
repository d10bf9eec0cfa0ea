use std::cell::Cell;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use flate2::read::GzDecoder;
use serde_json::json;

use super::{get_expense, start};
use crate::support::{Setup, Toolgate, Upstream, eventually, expenses};

fn users(setup: &Setup) -> Vec<String> {
    let tokens = setup.activities(&["--action", "createToken"]);
    tokens.iter().map(|token| token["arguments"]["user"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_backup_taken_during_calls_brings_back_tools_credentials_tokens_and_activities() {
    let (toolgate, upstream) = (Toolgate::start("").await, Upstream::start());
    let (admin, member) = (toolgate.admin(), toolgate.member());
    let resource = json!({ "name": "expenses", "kind": "openapi", "baseUrl": upstream.url, "headers": { "X-Api-Key": expenses::KEY } });
    let id = admin.post("/api/resources", resource).await.id();
    admin
        .post(&format!("/api/resources/{id}/import-tools"), json!({ "specText": expenses::DESCRIPTION }))
        .await
        .ok();

    let answered = Cell::new(0);
    let keep_calling = async {
        loop {
            get_expense(&member, 1).await;
            answered.set(answered.get() + 1);
        }
    };
    let back_up = async {
        let before = eventually("calls flow", async || Some(answered.get()).filter(|count| *count > 5)).await;
        (before, tokio::process::Command::from(toolgate.command(&["backup", "all.tar.gz"])).output().await)
    };
    let (answered_before, output) =
        tokio::select! { taken = back_up => taken, () = keep_calling => unreachable!() };
    assert!(String::from_utf8(output.unwrap().stdout).unwrap().contains("The sealing key is in it"));
    assert_eq!(toolgate.path("all.tar.gz").metadata().unwrap().permissions().mode() & 0o077, 0);

    let elsewhere = Setup::new("");
    let said = elsewhere.output(&["restore", toolgate.path("all.tar.gz").to_str().unwrap()]);
    assert!(said.contains("The sealing key came from the backup"), "{said}");
    assert!(elsewhere.activities(&["--kind", "call", "--outcome", "ok"]).len() >= answered_before);
    get_expense(&elsewhere.start().await.mcp(&member.token), 7).await;
    let request = upstream.received().into_iter().find(|request| request.target == "/expenses/7");
    assert_eq!(request.unwrap().header("x-api-key"), Some(expenses::KEY));
}

#[test]
fn a_backup_clears_up_after_a_killed_one_and_is_not_made_with_a_foreign_key() {
    let (setup, other) = (Setup::new("").file(".toolgate-staging-left/runs.db", ""), Setup::new(""));
    for setup in [&setup, &other] {
        setup.token("ann", &["member"]);
    }
    setup.output(&["backup", "b"]);
    assert!(!setup.path(".toolgate-staging-left").exists());
    let good = fs::read(setup.path("b")).unwrap();

    fs::copy(other.path("data/secret.key"), setup.path("data/secret.key")).unwrap();

    assert!(setup.run(&["backup", "b"]).stderr.contains("is not the key of this database"));
    assert_eq!(fs::read(setup.path("b")).unwrap(), good);
}

#[tokio::test]
async fn a_restore_waits_for_the_server_to_stop_and_keeps_what_it_replaces() {
    let (mut toolgate, _upstream) = start("").await;
    toolgate.token("early", &["member"]);
    toolgate.output(&["backup", "b"]);
    toolgate.token("late", &["member"]);

    assert!(toolgate.run(&["restore", "b"]).stderr.contains("another server is using"));
    assert!(toolgate.output(&["restore", "b", "--check"]).contains("is whole"));
    assert_eq!(users(&toolgate), ["early", "late"]);
    toolgate.kill();
    let said = toolgate.output(&["restore", "b"]);

    assert_eq!(users(&toolgate), ["early"]);
    assert_eq!(toolgate.activities(&["--action", "restoreBackup"]).len(), 1);
    let earlier = said.split_once("its key are in ").unwrap().1.split_once(". ").unwrap().0;
    assert!(toolgate.output(&["activities", "--data-dir", earlier]).contains("late"));
}

/// The backup `b` with one of its files changed, and a checksum that fits.
fn repacked(setup: &Setup, name: &str, change: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let packer = flate2::GzBuilder::new().comment("Toolgate backup").mtime(1);
    let mut packed = tar::Builder::new(packer.write(Vec::new(), flate2::Compression::fast()));
    for entry in
        tar::Archive::new(GzDecoder::new(fs::File::open(setup.path("b")).unwrap())).entries().unwrap()
    {
        let (mut entry, mut contents) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut contents).unwrap();
        if *entry.path_bytes() == *name.as_bytes() {
            change(&mut contents);
        }
        let mut header = entry.header().clone();
        header.set_size(contents.len() as u64);
        packed.append_data(&mut header, entry.path().unwrap(), &contents[..]).unwrap();
    }
    packed.into_inner().unwrap().finish().unwrap()
}

#[test]
fn a_backup_with_anything_wrong_replaces_nothing() {
    let setup = Setup::new("");
    setup.token("early", &["member"]);
    setup.output(&["backup", "b"]);
    setup.token("late", &["member"]);
    let whole = fs::read(setup.path("b")).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 6] ^= 1;

    for (file, problem) in [
        (b"listen = 1".to_vec(), "not a Toolgate backup"),
        (whole[..whole.len() / 2].to_vec(), "damaged or cut short"),
        (flipped, "damaged or cut short"),
        (repacked(&setup, "activities.db", Vec::clear), "activities.db is damaged"),
        (repacked(&setup, "toolgate.db", |file| file[8192..16_384].fill(7)), "toolgate.db is damaged"),
        (repacked(&setup, "toolgate.db", |file| file[62] = 1), "a newer Toolgate wrote it"),
        (repacked(&setup, "secret.key", |file| file[..64].fill(b'0')), "key does not belong"),
    ] {
        setup.write("wrong", file);
        let finished = setup.run(&["restore", "wrong"]);
        assert!(!finished.success && finished.stderr.contains(problem), "{problem}: {finished:?}");
    }
    assert_eq!(users(&setup), ["early", "late"]);
    assert!(fs::read_dir(setup.path("data")).unwrap().all(|entry| entry.unwrap().path().is_file()));
}

#[test]
fn a_backup_without_the_key_needs_it_from_elsewhere() {
    let (setup, elsewhere) = (Setup::new(""), Setup::new(""));
    setup.token("clerk", &["member"]);
    assert!(setup.output(&["backup", "b", "--without-key"]).contains("The sealing key is not in it"));
    let [backup, key] = ["b", "data/secret.key"].map(|name| setup.path(name).display().to_string());

    assert!(elsewhere.run(&["restore", &backup]).stderr.contains("with --key"));
    elsewhere.output(&["restore", &backup, "--key", &key]);
    assert!(setup.output(&["restore", "b"]).contains(&format!("The sealing key came from {key}")));

    assert_eq!([users(&setup), users(&elsewhere)], [["clerk"], ["clerk"]]);
}

#[test]
fn a_backup_replaces_only_a_backup_and_needs_something_to_save() {
    let setup = Setup::new("# mine");
    assert!(setup.run(&["backup", "b"]).stderr.contains("nothing is stored in"));
    setup.token("clerk", &["member"]);

    setup.output(&["backup", "b"]);
    setup.output(&["backup", "b"]);
    assert!(setup.run(&["backup", "toolgate.toml"]).stderr.contains("is not a backup"));
    assert_eq!(fs::read_to_string(setup.path("toolgate.toml")).unwrap(), "# mine");
}

#[test]
fn a_restore_that_was_cut_off_stops_the_start_until_it_is_repeated() {
    let setup = Setup::new("");
    setup.token("clerk", &["member"]);
    setup.output(&["backup", "b"]);
    setup.write("data/restoring", "");
    fs::remove_file(setup.path("data/toolgate.db")).unwrap();

    assert!(setup.run(&["serve", "--listen", "127.0.0.1:0"]).stderr.contains("run `toolgate restore` again"));
    setup.output(&["restore", "b"]);
    assert_eq!(users(&setup), ["clerk"]);
}

#[tokio::test]
async fn a_run_that_was_waiting_in_the_backup_does_not_repeat_what_it_did_since() {
    let workflow = "[[agents]]\nname = 'clerk'\n[[workflows]]\nname = 'Delete'\ndefault_agent = 'clerk'\n\
        steps = [{ name = 'it', tools = [{ tool = 'expenses_deleteExpense', args = { id = 1 } }] }]\n\
        [[approval_flows]]\nname = 'admins'\nallow_self_approval = true\nsteps = [{ roles = ['admin'] }]\n\
        [[policies]]\nname = 'Ask'\ntools = ['*delete*']\naction = 'approval'\nflow = 'admins'";
    let (mut toolgate, upstream) = expenses::start(workflow).await;
    let admin = toolgate.admin();
    let run = format!("/api/runs/{}", admin.post("/api/runs", json!({ "workflow": "Delete" })).await.id());
    let asked = eventually("it asks", async || admin.items("/api/approvals").await.pop()).await;
    let approve = format!("/api/approvals/{}/approve", asked["id"].as_str().unwrap());
    toolgate.output(&["backup", "b"]);
    admin.post(&approve, json!({})).await.ok();
    eventually("it deletes", async || upstream.received().pop()).await;

    toolgate.kill();
    assert!(toolgate.output(&["restore", "b"]).contains("Marked 1 run in progress"));
    toolgate.start_again().await;

    let restored = toolgate.admin().get(&run).await.ok();
    assert_eq!((&restored["state"], upstream.received().len()), (&json!("Failed"), 1));
    assert!(admin.items("/api/approvals").await.is_empty());
}

#[tokio::test]
async fn a_call_that_was_approved_in_the_backup_does_not_run_again_and_its_caller_hears_why() {
    let policy = "[[approval_flows]]\nname = 'admins'\nhold_seconds = 0\nsteps = [{ roles = ['admin'] }]\n\
        [[policies]]\nname = 'Ask'\ntools = ['*delete*']\naction = 'approval'\nflow = 'admins'";
    let (mut toolgate, upstream) = expenses::start(policy).await;
    let member = toolgate.member();
    let delete = async || member.call("expenses_deleteExpense", json!({ "id": 1 })).await;
    delete().await.failure("approval_pending");
    toolgate.kill();
    // As in the moment between the last vote and the call.
    let approve =
        "UPDATE approvals SET state = 'approved', request = json_set(request, '$.state', 'approved')";
    rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap().execute(approve, []).unwrap();
    toolgate.output(&["backup", "b"]);
    toolgate.start_again().await;
    delete().await;
    eventually("it deletes", async || upstream.received().pop()).await;

    toolgate.kill();
    let said = toolgate.output(&["restore", "b"]);
    toolgate.start_again().await;

    assert!(delete().await.error("approval_rejected").contains("may have run"));
    assert!(said.contains("Cancelled 1 open request for approval"), "{said}");
    assert_eq!(upstream.received().len(), 1);
}

#[tokio::test]
async fn a_restored_schedule_does_not_make_up_for_a_time_that_has_had_its_run() {
    let workflow = "[[agents]]\nname = 'clerk'\n[[workflows]]\nname = 'Delete'\ndefault_agent = 'clerk'\n\
        steps = [{ name = 'it', tools = [{ tool = 'expenses_deleteExpense', args = { id = 1 } }] }]\n\
        [[schedules]]\nname = 'Yearly'\nworkflow = 'Delete'\ncron = '0 0 1 1 *'\nrun_as = 'admin'";
    let (mut toolgate, upstream) = expenses::start(workflow).await;
    let admin = toolgate.admin();
    toolgate.kill();
    // As if the backup were from before the last New Year.
    let age = "UPDATE entries SET updated_at = unixepoch('now', '-400 days') * 1000000 WHERE name = 'Yearly'";
    rusqlite::Connection::open(toolgate.path("data/toolgate.db")).unwrap().execute(age, []).unwrap();
    toolgate.output(&["backup", "b"]);
    toolgate.start_again().await;
    eventually("it deletes", async || upstream.received().pop()).await;

    toolgate.kill();
    toolgate.output(&["restore", "b"]);
    toolgate.start_again().await;

    // Once this one has started a run, the scheduler has looked at both.
    let often = json!({ "name": "Often", "workflow": "Delete", "cron": "* * * * * *", "runAs": "admin" });
    let often = admin.post("/api/schedules", often).await.id();
    let starts =
        async || Some(toolgate.activities(&["--action", "startScheduledRun"])).filter(|all| !all.is_empty());
    assert_eq!(eventually("a run starts", starts).await[0]["targetId"], often);
}
