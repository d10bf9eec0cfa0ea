//! The pages in a real browser.

use serde_json::json;

use super::{mcp_status, setup_link, text};
use crate::support::{OidcProvider, Toolgate, peers};

#[tokio::test]
#[ignore = "needs Node and Chromium; run tests/run.sh"]
async fn a_team_goes_from_the_setup_link_to_totp_invitations_and_single_sign_on() {
    let provider = OidcProvider::start();
    let config = format!(
        "[[identity_providers]]\nname = 'corp'\nlabel = 'Corp'\nissuer = '{}'\nclient_id = 'toolgate'",
        provider.url
    );
    let toolgate = Toolgate::start(&config).await;
    let callback = format!("{}/sign-in/callback/corp", toolgate.url);
    let client =
        json!({ "client_id": "toolgate", "token_endpoint_auth_method": "none", "redirect_uris": [callback] });
    provider.control(json!({ "clients": [client] })).await;

    let seen =
        peers::exchange(&mut peers::node("people.mjs"), &json!({ "setupLink": setup_link(&toolgate) }));

    assert_eq!(mcp_status(&toolgate, text(&seen["token"])).await, 200);
    let sign_ins = toolgate.activities(&["--action", "signIn", "--outcome", "ok"]);
    let sign_ins: Vec<_> =
        sign_ins.iter().map(|it| (text(&it["user"]), text(&it["arguments"]["method"]))).collect();
    assert_eq!(
        sign_ins,
        [
            ("ada", "password"),
            ("ada", "totp"),
            ("ada", "recovery_code"),
            ("bob", "password"),
            ("cleo", "provider")
        ]
    );
}
