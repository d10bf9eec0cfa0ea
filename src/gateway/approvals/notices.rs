//! What approvers are told, and where.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::desk::Desk;
use super::request::{Kind, Request};
use super::review::{self, Occasion, Review};
use super::rows;
use crate::catalog::{ApprovalFlow, ApprovalStep};
use crate::error::Result;
use crate::identity::users;
use crate::json;
use crate::notifications::{self, Line, Notice, Recipient};
use crate::time::Timestamp;

const MAX_MAILED_APPROVERS: usize = 100;
const REQUESTED: &str = "approval.requested";

/// What differs from one notice of a request to another.
struct Wording {
    event: &'static str,
    title: String,
    facts: Vec<String>,
    expires_at: Option<Timestamp>,
    data: Value,
}

impl Desk<'_> {
    pub fn notify(&self, request: &Request, review: &Review, step: usize, occasion: Occasion) -> Result<()> {
        let (event, heading) = match occasion {
            Occasion::Request => (REQUESTED, "Approval needed"),
            Occasion::Reminder => ("approval.reminder", "Reminder"),
        };
        let policies: Vec<&str> = review.reasons.iter().map(|reason| reason.policy.as_str()).collect();
        let flow = &review.flow;
        let wording = Wording {
            event,
            title: format!("{heading}: {} asks to call {}", request.requester, request.tool),
            facts: vec![
                format!("Why: {}", policies.join(", ")),
                format!("Flow: {}, step {} of {}", flow.name, step + 1, flow.steps.len()),
            ],
            expires_at: review.deadline(),
            data: json!({ "policies": policies, "flow": flow.name, "step": step + 1 }),
        };
        let addresses = self.addresses(request, review, &flow.steps[step])?;
        self.send(request, wording, addresses, webhooks(flow, review.trusted))
    }

    /// Tells the run's user, and the webhooks and `emails` of the flow named `notify`. A chat is private, and its
    /// user is there.
    pub fn notify_of_ask(&self, request: &Request, notify: Option<&str>) -> Result<()> {
        let Some(run) = request.run.as_ref().filter(|_| !request.is_in_chat()) else { return Ok(()) };
        let flow = notify.and_then(|name| self.snapshot.flow_named(&request.tenant, name));
        let wording = Wording {
            event: REQUESTED,
            title: match request.kind {
                Kind::Question => format!("Answer needed: {} has a question", run.title),
                _ => format!("Confirmation needed: {} proposes to call {}", run.title, request.tool),
            },
            facts: vec![format!("Run by {}, at step {}", request.requester, run.step)],
            expires_at: request.deadline(),
            data: json!({ "runId": run.id }),
        };
        let own = Some(&request.requester)
            .filter(|name| self.approvals.outbox.sends_mail() && notifications::is_address(name));
        let listed = flow.iter().flat_map(|flow| &flow.steps).flat_map(|step| &step.emails);
        let hooks = flow.iter().flat_map(|flow| webhooks(flow, flow.trusted));
        self.send(request, wording, listed.chain(own).cloned().collect(), hooks)
    }

    /// The step's own, and those of the approvers who have yet to decide and whose name is an address.
    fn addresses(&self, request: &Request, review: &Review, step: &ApprovalStep) -> Result<BTreeSet<String>> {
        let users = if self.approvals.outbox.sends_mail() {
            users::of_tenant(self.db, &request.tenant)?
        } else {
            Vec::new()
        };
        let approvers = users.into_iter().filter(|user| {
            (!user.disabled && notifications::is_address(&user.name))
                && review::names(step, Some(&user.name), &user.all_roles())
                && (user.id != request.requester_id || review.flow.allow_self_approval)
                && review.votes.iter().all(|vote| vote.person_id != user.id)
        });
        Ok(approvers.map(|user| user.name).take(MAX_MAILED_APPROVERS).chain(step.emails.clone()).collect())
    }

    fn send(
        &self,
        request: &Request,
        Wording { event, title, facts, expires_at, data: particulars }: Wording,
        addresses: BTreeSet<String>,
        webhooks: impl Iterator<Item = Recipient>,
    ) -> Result<()> {
        let (id, url) = (&request.id, self.approvals.url_of(&request.id));
        let arguments = Line::new(&serde_json::to_string(&rows::call(self.db, id)?.arguments)?);
        let deadline = expires_at.map(|at| format!("Decide by: {}", at.0.format("%Y-%m-%d %H:%M UTC")));
        let lines = facts.iter().chain(&deadline).map(|line| Line::new(line));
        let mut data = json::to_object(&json!({
            "id": id,
            "kind": request.kind,
            "url": url,
            "tenant": request.tenant,
            "requester": Line::new(&request.requester),
            "tool": request.tool,
            "argumentsPreview": arguments,
            "expiresAt": expires_at,
        }))?;
        data.extend(json::to_object(&particulars)?);
        let notice = Notice {
            event: event.into(),
            time: Timestamp::now(),
            title: Line::new(&title),
            lines: lines.chain([arguments]).collect(),
            data: data.into(),
            url,
        };
        let mail = addresses.into_iter().map(|address| Recipient::Mail { address });
        mail.chain(webhooks)
            .try_for_each(|recipient| notifications::enqueue(self.db, id, &recipient, &notice))
    }
}

fn webhooks(flow: &ApprovalFlow, trusted: bool) -> impl Iterator<Item = Recipient> {
    let slack = flow.slack_url.iter().map(move |url| Recipient::Slack { url: url.expose().into(), trusted });
    slack.chain(flow.webhook_url.iter().zip(&flow.webhook_secret).map(move |(url, secret)| {
        Recipient::Webhook { url: url.expose().into(), secret: secret.expose().into(), trusted }
    }))
}
