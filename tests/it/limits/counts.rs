//! What people may hold, and for how long. Rows are added and aged in the database, where asking would take too long.

use super::*;
use crate::support::PASSWORD;

const SECRET: &str = "0123456789abcdef0123456789abcdef";

/// Copies the newest row of `table` until there is room for one more. `columns` are those of a copy, numbered `n`.
fn nearly_fill(setup: &Setup, row: &str, table: &str, columns: &str) {
    let sql = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {})
         INSERT INTO {table} SELECT {columns} FROM numbers, (SELECT * FROM {table} ORDER BY rowid DESC LIMIT 1)",
        limit(row) - 1
    );
    database(setup, "toolgate").execute(&sql, []).unwrap();
}

#[tokio::test]
pub async fn tokens_invitations_and_conversations_are_refused_past_their_number() {
    let toolgate =
        Toolgate::start("[[agents]]\nname = 'clerk'\n[[assistants]]\nname = 'Helper'\nagent = 'clerk'").await;
    let admin = toolgate.admin();
    let robot = admin.post("/api/service-accounts", json!({ "name": "robot" })).await.id();
    type Body = fn(usize) -> Value;
    let cases: [(_, _, Body, _, _); 3] = [
        (
            "Tokens of one user",
            format!("/api/users/{robot}/tokens"),
            |_| json!({ "name": "One" }),
            "tokens",
            "n, user_id, name, randomblob(32), api, created_at, expires_at",
        ),
        (
            "Open invitations of one tenant",
            "/api/invitations".into(),
            |n| json!({ "name": format!("guest{n}"), "roles": ["member"] }),
            "links",
            "n, randomblob(32), purpose, tenant, n, roles, made_by, expires_at",
        ),
        (
            "Conversations of one user",
            "/api/conversations".into(),
            |_| json!({ "assistant": "Helper" }),
            "conversations",
            "n, tenant, user_id, assistant_id, title, created_at, updated_at",
        ),
    ];

    for (row, path, body, table, columns) in cases {
        admin.post(&path, body(1)).await.ok();
        nearly_fill(&toolgate, row, table, columns);
        assert_ends_at(row, async |n| admin.post(&path, body(n)).await.outcome()).await;
    }
}

#[tokio::test]
pub async fn a_user_consents_to_only_so_many_clients() {
    let toolgate = Toolgate::start("").await;
    let (admin, row) = (toolgate.admin(), "Consents of one user");
    admin.post("/api/service-accounts", json!({ "name": "robot", "roles": ["member"] })).await.ok();
    let connect = async |n: usize| {
        let name = format!("client{n}");
        admin
            .post("/api/oauth-clients", json!({ "name": name, "serviceAccount": "robot", "secret": SECRET }))
            .await
            .ok();
        let grant = [("grant_type", "client_credentials"), ("client_id", &name), ("client_secret", SECRET)];
        toolgate.browser().post("/oauth/token", &grant).await.outcome()
    };

    connect(1).await.unwrap();
    nearly_fill(
        &toolgate,
        row,
        "oauth_consents",
        "n, user_id, n, client_name, destination, endpoint, scopes, created_at, used_at",
    );

    assert_ends_at(row, connect).await;
}

#[tokio::test]
pub async fn one_session_too_many_ends_the_oldest() {
    let toolgate = Toolgate::start("").await;
    let oldest = toolgate.person("ada", &["member"]).await;
    nearly_fill(
        &toolgate,
        "Sessions of one user",
        "sessions",
        "n, user_id, randomblob(32), authentication, expires_at + n",
    );

    for is_kept in [true, false] {
        toolgate.browser().sign_in("ada", PASSWORD).await.location();
        assert_eq!(oldest.is_signed_in().await, is_kept);
    }
}

#[tokio::test]
pub async fn links_and_sessions_work_until_their_time_is_up() {
    let mut toolgate = Toolgate::start("").await;
    let setup_link =
        toolgate.log().split_whitespace().find(|word| word.contains("/setup/")).unwrap().to_owned();
    let (admin, ada) = (toolgate.admin(), toolgate.person("ada", &["member"]).await);
    let invitation = admin.post("/api/invitations", json!({ "name": "bob", "roles": ["member"] })).await.ok();
    let recovery = admin
        .post(&format!("{}/recovery-link", admin.path_of("/api/users", "ada").await), json!({}))
        .await
        .ok();
    let db = database(&toolgate, "toolgate");
    let age = |table: &str, which: &str, minutes: usize| {
        db.execute(
            &format!("UPDATE {table} SET expires_at = expires_at - {minutes} * 60000000 WHERE {which}"),
            [],
        )
        .unwrap()
    };

    for (purpose, url, minutes) in [
        ("setup", &*setup_link, limit("A setup link")),
        ("recovery", recovery["url"].as_str().unwrap(), limit("A recovery link")),
        ("invitation", invitation["url"].as_str().unwrap(), limit("An invitation") * 24 * 60),
    ] {
        for (minutes, status) in [(minutes - 5, 200), (5, 404)] {
            age("links", &format!("purpose = '{purpose}'"), minutes);
            assert_eq!(toolgate.browser().get(url).await.status, status, "{purpose}");
        }
    }
    for (minutes, is_good) in [(limit("A browser's session") * 24 * 60 - 5, true), (5, false)] {
        age("sessions", "TRUE", minutes);
        toolgate.restart().await;
        assert_eq!(ada.is_signed_in().await, is_good);
    }
}
