//! Messages for Slack's incoming webhooks, and for the chat servers that copy them.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::Notice;

/// Slack's imitators page everyone for a bare `@channel`. The `@` of an email address follows a letter.
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\B@").expect("this is a pattern"));

pub(super) fn body(notice: &Notice) -> String {
    let text = notice.text().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let text = MENTION.replace_all(&text, "@\u{200b}");
    json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false }).to_string()
}
