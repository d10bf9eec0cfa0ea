//! Activities: the audit record of calls, sign-ins and changes, in a database file of its own.

mod export;
mod log;
mod metrics;
mod position;
mod query;
mod retention;
mod search;
mod stream;
mod totals;
mod traces;
mod writer;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::export::Format;
pub use self::log::{Activities, ActivitySettings, Slot};
pub use self::query::{Filter, Order, Recorded};
pub use self::retention::Extent;
pub use self::search::Found;
pub use self::stream::{Stream, StreamSettings};
pub use self::totals::{CallTotals, Overview, Range};
pub use self::traces::{TRACEPARENT, Trace, TraceSettings, Traces};
use crate::store::text_enum;
use crate::time::Timestamp;

text_enum! {
    #[schemars(rename = "ActivityKind")]
    pub enum Kind {
        Call = "call",
        Change = "change",
        SignIn = "sign_in",
    }
}

text_enum! {
    pub enum Outcome {
        Ok = "ok",
        /// The tool ran, and reported an error of its own.
        ToolError = "tool_error",
        /// The upstream asked the client for more before it would answer.
        InputRequired = "input_required",
        NotFound = "not_found",
        InvalidArguments = "invalid_arguments",
        Denied = "denied",
        RateLimited = "rate_limited",
        StepUpRequired = "step_up_required",
        ApprovalPending = "approval_pending",
        ApprovalRejected = "approval_rejected",
        ConnectionRequired = "connection_required",
        UpstreamError = "upstream_error",
        Unavailable = "unavailable",
        /// The caller left before the answer.
        Cancelled = "cancelled",
        /// Forwarded, and not yet answered.
        InProgress = "in_progress",
        /// Forwarded, and the server stopped before the answer: it may or may not have taken effect.
        Unknown = "unknown",
    }
}

text_enum! {
    /// The way by which a request came.
    pub enum Via {
        Mcp = "mcp",
        Api = "api",
        Chat = "chat",
        /// One of Toolgate's own pages.
        Browser = "browser",
        /// The authorization server's endpoints.
        OAuth = "oauth",
        Cli = "cli",
        Config = "config",
        Schedule = "schedule",
        /// Toolgate acted by itself.
        System = "system",
    }
}

#[derive(Clone, Debug)]
pub struct Activity {
    pub time: Timestamp,
    pub tenant: String,
    pub kind: Kind,
    /// An MCP method such as `tools/call`, or an API operation such as `createResource`.
    pub action: Cow<'static, str>,
    pub user: String,
    pub client: Option<String>,
    pub resource: Option<String>,
    pub tool: Option<String>,
    pub outcome: Outcome,
    pub duration: Duration,
    pub facts: Facts,
    /// Set through [`Activities::set_arguments`], which masks it.
    arguments: Option<String>,
    /// Set through [`Activities::set_reply`], which masks it.
    reply: Option<String>,
}

/// The part of an Activity that searches do not filter on.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub via: Via,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ip: Option<IpAddr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub country: Option<String>,
    /// The run that made the call, or that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The chat whose assistant made the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The caller's roles at the time of a call.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub roles: BTreeSet<String>,
    /// The id of the tool that was called, or of what was changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    /// The name of what was changed or deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_name: Option<String>,
    /// The OpenTelemetry trace that the call is part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
    #[serde(default)]
    pub decisions: Vec<Decision>,
    /// The time spent waiting for the upstream, in microseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upstream_micros: Option<u64>,
    /// The arguments were over the limit, so they are given as text: the start of their JSON.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub arguments_truncated: bool,
    /// In bytes, of the whole reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply_length: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reply_truncated: bool,
}

text_enum! {
    pub enum Stage {
        Access = "access",
        Validation = "validation",
        Policy = "policy",
        Approval = "approval",
        Hook = "hook",
        Masking = "masking",
    }
}

text_enum! {
    pub enum Verdict {
        Allow = "allow",
        Deny = "deny",
        RateLimited = "rate_limited",
        StepUp = "step_up",
        NeedsApproval = "needs_approval",
        /// A policy that only records has matched.
        Noted = "noted",
        Masked = "masked",
    }
}

/// What one stage of the pipeline made of a call.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub stage: Stage,
    pub verdict: Verdict,
    /// The rules that took part, by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// How many values each detector hid.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub hidden: BTreeMap<String, usize>,
    /// What a hook wrote with `console.log`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub logs: Vec<String>,
}

impl Decision {
    pub fn new(stage: Stage, verdict: Verdict) -> Self {
        Self { stage, verdict, rules: Vec::new(), reason: None, hidden: BTreeMap::new(), logs: Vec::new() }
    }
}

impl Activity {
    pub fn new(kind: Kind, action: impl Into<Cow<'static, str>>, via: Via, tenant: &str, user: &str) -> Self {
        Self {
            time: Timestamp::now(),
            tenant: tenant.to_owned(),
            kind,
            action: action.into(),
            user: user.to_owned(),
            client: None,
            resource: None,
            tool: None,
            outcome: Outcome::Ok,
            duration: Duration::ZERO,
            facts: Facts {
                via,
                user_id: None,
                ip: None,
                country: None,
                run_id: None,
                step: None,
                conversation_id: None,
                agent: None,
                roles: BTreeSet::new(),
                target_id: None,
                target_name: None,
                trace_id: None,
                decisions: Vec::new(),
                upstream_micros: None,
                arguments_truncated: false,
                reply_length: None,
                reply_truncated: false,
            },
            arguments: None,
            reply: None,
        }
    }

    /// A change that no signed-in person made.
    pub fn unattended(action: &'static str, via: Via, tenant: &str) -> Self {
        Self::new(Kind::Change, action, via, tenant, &format!("({via})"))
    }
}
