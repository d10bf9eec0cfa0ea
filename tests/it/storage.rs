//! The data folder: what is in it, who can read it, and what is refused.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Setup, Toolgate, expenses};

#[tokio::test]
async fn the_folder_is_private_and_holds_no_secret_in_the_clear() {
    let (toolgate, _upstream) = expenses::start("").await;
    let member = toolgate.member();
    member.call("expenses_getExpense", json!({ "id": 1 })).await.text();

    assert_eq!(toolgate.path("data").metadata().unwrap().permissions().mode() & 0o077, 0);
    for file in std::fs::read_dir(toolgate.path("data")).unwrap().map(|entry| entry.unwrap().path()) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0, "{file:?}");
        let contents = String::from_utf8_lossy(&std::fs::read(&file).unwrap()).into_owned();
        assert!(!contents.contains(expenses::KEY) && !contents.contains(&member.token), "{file:?}");
    }
}

#[tokio::test]
async fn a_token_made_before_the_first_start_works_after_every_restart() {
    let setup = Setup::new("");
    let printed = setup.output(&["token", "--user", "clerk", "--role", "member"]);
    assert!(printed.starts_with("tg_") && printed.lines().count() == 1);

    let mut toolgate = setup.start().await;
    toolgate.restart().await;

    assert!(toolgate.mcp(printed.trim()).tools().await.is_empty());
}

#[test]
fn commands_that_start_together_share_one_new_folder() {
    let setup = Setup::new("");
    std::thread::scope(|scope| {
        for user in ["a", "b", "c", "d"] {
            scope.spawn(|| setup.token(user, &["member"]));
        }
    });
    assert_eq!(setup.activities(&["--action", "createToken"]).len(), 4);
}

#[tokio::test]
async fn a_second_server_on_the_same_folder_is_refused() {
    let toolgate = Toolgate::start("").await;
    assert!(toolgate.run(&["serve", "--listen", "127.0.0.1:0"]).stderr.contains("another server is using"));
}

#[test]
fn a_database_from_a_newer_version_is_refused() {
    for file in ["data/toolgate.db", "data/activities.db"] {
        let setup = Setup::new("");
        setup.token("clerk", &[]);
        rusqlite::Connection::open(setup.path(file))
            .unwrap()
            .pragma_update(None, "user_version", 999)
            .unwrap();

        let finished = setup.run(&["serve", "--listen", "127.0.0.1:0"]);

        assert!(
            !finished.success && finished.stderr.contains("a newer Toolgate wrote it"),
            "{}",
            finished.stderr
        );
    }
}

#[test]
fn a_lost_or_foreign_key_stops_the_start_instead_of_losing_secrets() {
    let setup = Setup::new("");
    setup.token("clerk", &[]);
    let start = || setup.run(&["serve", "--listen", "127.0.0.1:0"]).stderr;

    std::fs::remove_file(setup.path("data/secret.key")).unwrap();
    assert!(start().contains("secret.key, the key to this database's secrets"));
    setup.write("data/secret.key", "ab".repeat(32));
    assert!(start().contains("is not the key of this database"));
}

#[tokio::test]
async fn an_empty_folder_and_a_key_that_others_could_read_become_private() {
    let setup = Setup::new("");
    let open_to_all =
        |name| std::fs::set_permissions(setup.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::create_dir(setup.path("data")).unwrap();
    open_to_all("data");
    setup.token("clerk", &[]);
    open_to_all("data/secret.key");

    let toolgate = setup.start().await;

    for name in ["data", "data/secret.key"] {
        assert_eq!(toolgate.path(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
}
