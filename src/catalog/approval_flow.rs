//! Approval flows: who must approve a call, in which order, how they are told, and for how long.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::error::{Error, Result};
use crate::json::Object;
use crate::notifications;
use crate::outbound::parse_url;
use crate::store::entries::{self, Author, Entry};
use crate::store::{Secret, text_enum};

const DAY_SECONDS: u32 = 24 * 60 * 60;
/// Many clients give up on a call after a minute.
const MAX_HOLD_SECONDS: u32 = 55;
const MAX_TIMEOUT_SECONDS: u32 = 30 * DAY_SECONDS;
const MAX_STEPS: usize = 20;
const MAX_EMAILS: usize = 100;

text_enum! {
    pub enum OnTimeout {
        Reject = "reject",
        Approve = "approve",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[schemars(extend("required" = ["name", "steps"]))]
pub struct ApprovalFlow {
    pub name: String,
    pub description: String,
    /// Each opens when the one before it has its approvals.
    pub steps: Vec<ApprovalStep>,
    /// How long a call waits before it answers `approval_pending`.
    #[serde(alias = "hold_seconds")]
    pub hold_seconds: u32,
    /// How long the approvers have, for all steps together.
    #[serde(alias = "timeout_seconds")]
    pub timeout_seconds: u32,
    #[serde(alias = "on_timeout")]
    pub on_timeout: OnTimeout,
    /// How often the approvers of the open step are told again. The default is never.
    #[serde(alias = "remind_seconds")]
    pub remind_seconds: Option<u32>,
    /// How long the outcome waits for the caller to repeat the call.
    #[serde(alias = "collect_seconds")]
    pub collect_seconds: u32,
    #[serde(alias = "allow_self_approval")]
    pub allow_self_approval: bool,
    /// A Slack-compatible incoming webhook. Stored sealed, and never returned.
    #[serde(alias = "slack_url", skip_serializing)]
    pub slack_url: Option<Secret>,
    /// Gets signed JSON. Stored sealed, and never returned.
    #[serde(alias = "webhook_url", skip_serializing)]
    pub webhook_url: Option<Secret>,
    /// `whsec_` and a key in base64. Stored sealed, and never returned.
    #[serde(alias = "webhook_secret", skip_serializing)]
    pub webhook_secret: Option<Secret>,
    /// The origins of the webhooks that are set. Toolgate fills this in.
    #[serde(rename = "webhookOrigins")]
    #[schemars(extend("readOnly" = true))]
    pub origins: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ApprovalStep {
    /// Whoever holds one of these is an approver.
    pub roles: Vec<String>,
    /// So is whoever has one of these names.
    pub users: Vec<String>,
    #[serde(alias = "min_approvals")]
    pub min_approvals: usize,
    /// Addresses to tell, besides the approvers whose name is an address.
    pub emails: Vec<String>,
}

impl Default for ApprovalFlow {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            steps: Vec::new(),
            hold_seconds: 25,
            timeout_seconds: DAY_SECONDS,
            on_timeout: OnTimeout::Reject,
            remind_seconds: None,
            collect_seconds: 60 * 60,
            allow_self_approval: false,
            slack_url: None,
            webhook_url: None,
            webhook_secret: None,
            origins: Vec::new(),
        }
    }
}

impl Default for ApprovalStep {
    fn default() -> Self {
        Self { roles: Vec::new(), users: Vec::new(), min_approvals: 1, emails: Vec::new() }
    }
}

impl ApprovalStep {
    fn problem(&self) -> Option<String> {
        if self.roles.is_empty() && self.users.is_empty() {
            return Some("has no approvers. Give it `roles` or `users`.".into());
        }
        if self.min_approvals == 0 {
            return Some("must ask for at least one approval.".into());
        }
        if self.roles.is_empty() && self.min_approvals > self.users.len() {
            return Some("asks for more approvals than it has approvers.".into());
        }
        if self.emails.len() > MAX_EMAILS {
            return Some(format!("has more than {MAX_EMAILS} `emails`. Use a mailing list."));
        }
        let wrong = self.emails.iter().find(|email| !notifications::is_address(email))?;
        Some(format!("lists \"{wrong}\", which is not an email address."))
    }
}

impl Entry for ApprovalFlow {
    const NOUN: &str = "approval flow";

    fn name(&self) -> &str {
        &self.name
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            return Err(Error::field("steps", format!("A flow has 1 to {MAX_STEPS} steps.")));
        }
        if let Some((number, problem)) =
            (1..).zip(&self.steps).find_map(|(n, step)| Some((n, step.problem()?)))
        {
            return Err(Error::field("steps", format!("Step {number} {problem}")));
        }
        check_seconds("holdSeconds", self.hold_seconds, 0..=MAX_HOLD_SECONDS)?;
        check_seconds("timeoutSeconds", self.timeout_seconds, 1..=MAX_TIMEOUT_SECONDS)?;
        check_seconds("collectSeconds", self.collect_seconds, 1..=DAY_SECONDS)?;
        if let Some(seconds) = self.remind_seconds {
            check_seconds("remindSeconds", seconds, 1..=MAX_TIMEOUT_SECONDS)?;
        }
        for (field, url) in [("slackUrl", &self.slack_url), ("webhookUrl", &self.webhook_url)] {
            url.iter().try_for_each(|url| parse_url(field, url.expose()).map(drop))?;
        }
        if self.webhook_url.is_some() {
            let secret = self.webhook_secret.as_ref().map_or("", Secret::expose);
            notifications::signing_key(secret).map_err(|problem| Error::field("webhookSecret", problem))?;
        }
        Ok(())
    }

    fn settle(&mut self) {
        self.origins = self.destinations();
    }

    fn secrets(&self) -> Object {
        let secrets = [
            ("slackUrl", &self.slack_url),
            ("webhookUrl", &self.webhook_url),
            ("webhookSecret", &self.webhook_secret),
        ];
        let set = secrets.into_iter().filter_map(|(field, secret)| Some((field, secret.as_ref()?)));
        set.map(|(field, secret)| (field.to_owned(), secret.expose().into())).collect()
    }

    fn destinations(&self) -> Vec<String> {
        let urls = self.slack_url.iter().chain(&self.webhook_url).flat_map(|url| Url::parse(url.expose()));
        urls.map(|url| url.origin().ascii_serialization()).collect()
    }
}

fn check_seconds(field: &str, seconds: u32, range: RangeInclusive<u32>) -> Result<()> {
    if range.contains(&seconds) {
        return Ok(());
    }
    Err(Error::field(field, format!("Give {} to {} seconds.", range.start(), range.end())))
}
