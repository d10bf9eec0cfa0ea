//! The demo's description in front of a recording upstream: the setup that most tests start from.

use super::{Setup, Toolgate, Upstream};

pub const DESCRIPTION: &str = include_str!("../../../assets/demo/expenses.yaml");
pub const KEY: &str = "s3cr3t-upstream-key";

/// The resource `expenses`, followed by `more`: keys of that resource first, then other entries.
pub fn config(upstream: &Upstream, more: &str) -> String {
    let url = &upstream.url;
    format!(
        r#"[[resources]]
name = "expenses"
kind = "openapi"
base_url = "{url}/v1"
spec = "expenses.yaml"
headers = {{ X-Api-Key = "${{EXPENSES_KEY}}" }}
{more}"#
    )
}

pub fn setup(config: &str) -> Setup {
    Setup::new(config).file("expenses.yaml", DESCRIPTION).env("EXPENSES_KEY", KEY)
}

pub async fn start(more: &str) -> (Toolgate, Upstream) {
    let upstream = Upstream::start();
    (setup(&config(&upstream, more)).start().await, upstream)
}
