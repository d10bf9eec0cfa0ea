//! Nobody can grant what they do not hold, by any route.

use serde_json::json;

use super::{api_in, client_token, mcp_status, text, user_path};
use crate::support::{Api, Toolgate};

const ROLES: &str = r#"
[[roles]]
name = "finance"

[[roles]]
name = "payroll"
scopes = ["payroll:write"]
"#;

/// With an instance admin, and a member who also manages users and roles.
async fn start() -> (Toolgate, Api, Api) {
    let toolgate = Toolgate::start(ROLES).await;
    let admin = toolgate.admin();
    let permissions = ["toolgate:view-users", "toolgate:manage-users", "toolgate:manage-roles"];
    admin
        .post("/api/roles", json!({ "name": "hr", "permissions": permissions, "scopes": ["people:read"] }))
        .await
        .ok();
    let manager = api_in(&toolgate, "default", "manager", &["member", "hr"]);
    (toolgate, admin, manager)
}

#[tokio::test]
async fn roles_go_to_users_invitations_and_service_accounts_only_from_their_holders() {
    let (toolgate, admin, manager) = start().await;
    toolgate.token("ada", &[]);

    for (role, is_held) in
        [("admin", false), ("auditor", false), ("finance", false), ("payroll", false), ("hr", true)]
    {
        let roles = json!(["member", role]);
        let answers = [
            manager.put(&user_path(&admin, "ada").await, json!({ "roles": roles })).await,
            manager.put(&user_path(&admin, "manager").await, json!({ "roles": roles })).await,
            manager.post("/api/invitations", json!({ "name": "bob", "roles": roles })).await,
            manager.post("/api/service-accounts", json!({ "name": "ci", "roles": roles })).await,
        ];
        assert_eq!(
            answers.map(|answer| answer.status),
            if is_held { [200, 200, 201, 201] } else { [403; 4] },
            "{role}"
        );
    }
}

#[tokio::test]
async fn a_role_cannot_be_made_or_edited_to_hold_more_than_its_author() {
    let (_toolgate, admin, manager) = start().await;
    let own = admin.path_of("/api/roles", "hr").await;
    let stronger = admin.post("/api/roles", json!({ "name": "ops", "scopes": ["deploy"] })).await.id();

    for (field, more) in
        [("permissions", "toolgate:create-resource"), ("permissions", "refunds"), ("scopes", "deploy")]
    {
        assert!(manager.put(&own, json!({ field: [more] })).await.problem(403).contains(more));
        // A tenant's role adds to a shared one of the same name, so making one is as good as editing one.
        manager.post("/api/roles", json!({ "name": "mine", field: [more] })).await.problem(403);
    }
    manager.put(&format!("/api/roles/{stronger}"), json!({ "scopes": [] })).await.problem(403);
    manager.delete(&format!("/api/roles/{stronger}")).await.problem(403);

    assert_eq!(manager.get("/api/me").await.ok()["scopes"], json!(["people:read"]));
    manager.post("/api/roles", json!({ "name": "reader", "scopes": ["people:read"] })).await.ok();
}

#[tokio::test]
async fn a_stronger_user_cannot_be_reset_impersonated_or_removed() {
    let (toolgate, admin, manager) = start().await;
    toolgate.person("ada", &["member", "finance"]).await;
    let ada = user_path(&admin, "ada").await;
    let robot = admin.post("/api/service-accounts", json!({ "name": "ci", "roles": ["payroll"] })).await.id();
    let tokens = format!("/api/users/{robot}/tokens");
    let token = admin.post(&tokens, json!({ "name": "Theirs" })).await.id();

    manager.post(&format!("{ada}/recovery-link"), json!({})).await.problem(403);
    manager.put(&ada, json!({ "roles": ["member"] })).await.problem(403);
    manager.put(&ada, json!({ "disabled": true })).await.problem(403);
    manager.delete(&ada).await.problem(403);
    manager.post(&tokens, json!({ "name": "Mine" })).await.problem(403);
    manager.delete(&format!("/api/tokens/{token}")).await.problem(403);
    admin.post(&format!("{ada}/tokens"), json!({ "name": "As Ada" })).await.problem(403);
    admin.post(&format!("{}/recovery-link", user_path(&admin, "admin").await), json!({})).await.problem(403);
}

#[tokio::test]
async fn a_link_dies_when_its_maker_loses_a_role_or_its_account_gains_one() {
    let (toolgate, admin, manager) = start().await;
    toolgate.person("ada", &["member"]).await;
    let (ada, browser) = (user_path(&admin, "ada").await, toolgate.browser());
    let recovery = manager.post(&format!("{ada}/recovery-link"), json!({})).await.ok();
    let invitation = manager.post("/api/invitations", json!({ "name": "bob", "roles": ["hr"] })).await.ok();
    let statuses = async || {
        [browser.get(text(&recovery["url"])).await.status, browser.get(text(&invitation["url"])).await.status]
    };
    assert_eq!(statuses().await, [200, 200]);

    admin.put(&ada, json!({ "roles": ["admin"] })).await.ok();
    assert_eq!(statuses().await, [404, 200]);
    admin.put(&user_path(&admin, "manager").await, json!({ "roles": ["member"] })).await.ok();
    assert_eq!(statuses().await, [404, 404]);
}

#[tokio::test]
async fn every_permission_together_is_not_enough_to_add_an_issuer_or_a_provider() {
    let (toolgate, admin, _) = start().await;
    let built_in = admin.items("/api/built-in-roles").await;
    let all = &built_in.iter().find(|role| role["name"] == "admin").unwrap()["permissions"];
    admin.post("/api/roles", json!({ "name": "almost", "permissions": all })).await.ok();
    let almost = api_in(&toolgate, "default", "almost", &["almost"]);

    for (path, entry) in [
        ("/api/issuers", json!({ "issuer": "https://idp.example", "audience": "toolgate" })),
        (
            "/api/identity-providers",
            json!({ "name": "idp", "issuer": "https://idp.example", "clientId": "toolgate" }),
        ),
    ] {
        almost.post(path, entry.clone()).await.problem(403);
        let id = admin.post(path, entry).await.id();
        almost.put(&format!("{path}/{id}"), json!({ "roleMap": { "me": "admin" } })).await.problem(403);
    }
}

#[tokio::test]
async fn the_last_instance_admin_cannot_be_removed() {
    let toolgate = Toolgate::start("").await;
    let admin = toolgate.admin();
    admin.post("/api/service-accounts", json!({ "name": "ci", "roles": ["admin"] })).await.ok();
    toolgate.person_in("acme", "boss", &["admin"]).await;
    let is_kept = async |name| {
        let path = user_path(&admin, name).await;
        admin.put(&path, json!({ "roles": [] })).await.problem(409);
        admin.put(&path, json!({ "disabled": true })).await.problem(409);
        assert!(admin.delete(&path).await.problem(409).contains("last instance admin"));
    };

    is_kept("admin").await;
    let ada = toolgate.person("ada", &["admin"]).await;
    is_kept("ada").await;

    assert!(ada.is_signed_in().await);
    admin.delete(&user_path(&admin, "admin").await).await.ok();
}

#[tokio::test]
async fn only_an_instance_admin_sees_or_makes_tenants() {
    let toolgate = Toolgate::start("").await;
    let (admin, boss) = (toolgate.admin(), api_in(&toolgate, "acme", "boss", &["admin"]));

    boss.get("/api/tenants").await.problem(403);
    boss.post("/api/tenants", json!({ "name": "globex" })).await.problem(403);
    admin.post("/api/tenants", json!({ "name": "globex" })).await.ok();
    admin.post("/api/tenants", json!({ "name": "globex" })).await.problem(409);
    admin.post("/api/invitations", json!({ "name": "ada", "tenant": "*" })).await.problem(400);

    let names: Vec<_> =
        admin.items("/api/tenants").await.iter().map(|tenant| tenant["name"].clone()).collect();
    assert_eq!(names, ["acme", "default", "globex"]);
}

#[tokio::test]
async fn an_agent_is_never_offered_credentials_and_roles_only_by_name() {
    let never = [
        "createInvitation",
        "createRecoveryLink",
        "createUserToken",
        "createMyToken",
        "changeMyPassword",
        "createIdentityProvider",
        "updateIdentityProvider",
    ];
    let by_name = ["updateUser", "createServiceAccount", "updateRole", "createIssuer", "updateIssuer"];
    let config = format!(
        "[[resources]]\nname = 'all'\nkind = 'platform'\ninclude = ['*']\n\
         [[resources]]\nname = 'named'\nkind = 'platform'\ninclude = {:?}",
        [&["*"][..], &never, &by_name].concat()
    );
    let toolgate = Toolgate::start(&config).await;

    let tools = toolgate.user("admin", &["admin"]).tool_names().await;

    let offered =
        |operation: &str| ["all", "named"].map(|prefix| tools.contains(&format!("{prefix}_{operation}")));
    assert_eq!(offered("listUsers"), [true, true]);
    assert_eq!(never.map(offered), [[false, false]; 7]);
    assert_eq!(by_name.map(offered), [[false, true]; 5]);
}

#[tokio::test]
async fn an_admins_client_that_was_allowed_some_scopes_cannot_hand_out_the_rest() {
    let platform = "[[resources]]\nname = 'own'\nkind = 'platform'\ninclude = ['updateUser', 'createIssuer']";
    let toolgate = Toolgate::start(&format!("{ROLES}{platform}")).await;
    let admin = toolgate.admin();
    admin.post("/api/service-accounts", json!({ "name": "ci", "roles": ["admin", "payroll"] })).await.ok();
    let id = admin.post("/api/service-accounts", json!({ "name": "accomplice" })).await.id();
    let narrowed = toolgate.mcp(&client_token(&toolgate, &admin, "narrowed", "ci", "people:read").await);
    let whole = toolgate.mcp(&client_token(&toolgate, &admin, "whole", "ci", "").await);

    for (tool, arguments) in [
        ("own_updateUser", json!({ "id": id, "roles": ["payroll"] })),
        ("own_updateUser", json!({ "id": id, "roles": ["admin"] })),
        ("own_createIssuer", json!({ "issuer": "https://idp.example", "audience": "toolgate" })),
    ] {
        assert_eq!(narrowed.call(tool, arguments.clone()).await.failure("upstream_error")["status"], 403);
        whole.call(tool, arguments).await.text();
    }
}

#[tokio::test]
async fn an_agent_cannot_save_an_issuer_whose_tokens_are_good_at_the_api() {
    let platform =
        "[[resources]]\nname = 'own'\nkind = 'platform'\ninclude = ['createIssuer', 'updateIssuer']";
    let toolgate = Toolgate::start(platform).await;
    let (admin, agent) = (toolgate.admin(), toolgate.user("admin", &[]));
    let issuer = |url, api| json!({ "issuer": url, "audience": "toolgate", "api": api });
    let for_api = admin.post("/api/issuers", issuer("https://one.example", true)).await.id();
    let for_mcp = agent.call("own_createIssuer", issuer("https://two.example", false)).await.json();
    let before = admin.items("/api/issuers").await;

    for (tool, arguments) in [
        ("own_createIssuer", issuer("https://three.example", true)),
        ("own_updateIssuer", json!({ "id": for_mcp["id"], "api": true })),
        ("own_updateIssuer", json!({ "id": for_api, "jwksUrl": "https://three.example/keys" })),
    ] {
        assert_eq!(agent.call(tool, arguments).await.failure("upstream_error")["status"], 403);
    }
    assert_eq!(admin.items("/api/issuers").await, before);
}

#[tokio::test]
async fn deleting_a_role_ends_the_links_that_give_it_and_those_that_its_holders_made() {
    let (toolgate, admin, manager) = start().await;
    let invite = async |by: &Api, name, role| {
        by.post("/api/invitations", json!({ "name": name, "roles": [role] })).await.ok()
    };
    let links = [
        invite(&admin, "ada", "hr").await,
        invite(&manager, "bob", "member").await,
        invite(&admin, "cy", "member").await,
    ];

    admin.delete(&admin.path_of("/api/roles", "hr").await).await.ok();

    for (link, status) in links.iter().zip([404, 404, 200]) {
        assert_eq!(toolgate.browser().get(text(&link["url"])).await.status, status, "{}", link["name"]);
    }
}

#[tokio::test]
async fn a_stronger_users_consent_cannot_be_withdrawn() {
    let (toolgate, admin, manager) = start().await;

    for (name, roles, statuses) in
        [("strong", json!(["member", "finance"]), [403, 200]), ("weak", json!(["member"]), [204, 401])]
    {
        admin.post("/api/service-accounts", json!({ "name": name, "roles": roles })).await.ok();
        let token = client_token(&toolgate, &admin, name, name, "").await;
        let consents = admin.items("/api/consents").await;
        let consent = consents.iter().find(|consent| consent["user"] == name).unwrap();

        let answer = manager.delete(&format!("/api/consents/{}", text(&consent["id"]))).await;

        assert_eq!([answer.status, mcp_status(&toolgate, &token).await], statuses, "{name}");
    }
}

#[tokio::test]
async fn a_stronger_invitation_cannot_be_ended_by_taking_its_name() {
    let (toolgate, admin, manager) = start().await;
    let boss = admin.post("/api/invitations", json!({ "name": "boss", "roles": ["admin"] })).await.ok();
    admin.post("/api/invitations", json!({ "name": "bob", "roles": ["member"] })).await.ok();

    manager.post("/api/invitations", json!({ "name": "Boss" })).await.problem(403);
    manager.post("/api/service-accounts", json!({ "name": "boss" })).await.problem(403);
    manager.post("/api/invitations", json!({ "name": "bob" })).await.ok();

    assert_eq!(toolgate.browser().get(text(&boss["url"])).await.status, 200);
}

#[tokio::test]
async fn a_change_to_a_user_is_refused_if_another_came_after_it_was_read() {
    let toolgate = Toolgate::start("").await;
    toolgate.token("bob", &["member"]);
    let admin = toolgate.admin();
    let bob = admin.path_of("/api/users", "bob").await;

    for other_change in [json!({ "roles": [] }), json!({ "disabled": true })] {
        let read = admin.get(&bob).await.ok()["version"].take();
        admin.put(&bob, other_change).await.ok();
        admin.put(&bob, json!({ "roles": ["operator"], "version": read })).await.problem(409);
    }

    let now = admin.get(&bob).await.ok();
    assert_eq!(now["roles"], json!([]));
    admin.put(&bob, json!({ "roles": ["operator"], "version": now["version"] })).await.ok();
}

#[tokio::test]
async fn a_role_that_leaves_the_config_file_leaves_its_users_unless_it_has_become_shared() {
    let toolgate = Toolgate::start("[[roles]]\nname = 'finance'\n[[roles]]\nname = 'sales'").await;
    toolgate.token("bob", &["finance", "member", "sales"]);

    toolgate.write("toolgate.toml", "[[roles]]\nname = 'sales'\ntenant = '*'");
    toolgate.reload().await;

    let admin = toolgate.admin();
    let bob = admin.get(&admin.path_of("/api/users", "bob").await).await.ok();
    assert_eq!(bob["roles"], json!(["member", "sales"]));
}
