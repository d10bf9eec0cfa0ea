//! What approvers are told, and where.

use std::collections::BTreeSet;

use serde_json::json;

use super::desk::Desk;
use super::request::Request;
use super::review::{self, Occasion, Review};
use super::rows;
use crate::catalog::ApprovalStep;
use crate::error::Result;
use crate::identity::users;
use crate::notifications::{self, Line, Notice, Recipient};
use crate::time::Timestamp;

const MAX_MAILED_APPROVERS: usize = 100;

impl Desk<'_> {
    pub fn notify(&self, request: &Request, review: &Review, step: usize, occasion: Occasion) -> Result<()> {
        let (flow, trusted) = (&review.flow, review.trusted);
        let addresses = self.addresses(request, review, &flow.steps[step])?;
        let slack = flow.slack_url.iter().map(|url| Recipient::Slack { url: url.expose().into(), trusted });
        let webhook = flow.webhook_url.iter().zip(&flow.webhook_secret).map(|(url, secret)| {
            Recipient::Webhook { url: url.expose().into(), secret: secret.expose().into(), trusted }
        });
        let notice = self.notice(request, review, step, occasion)?;
        let mail = addresses.into_iter().map(|address| Recipient::Mail { address });
        mail.chain(slack)
            .chain(webhook)
            .try_for_each(|recipient| notifications::enqueue(self.db, &request.id, &recipient, &notice))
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

    fn notice(&self, request: &Request, review: &Review, step: usize, occasion: Occasion) -> Result<Notice> {
        let Request { id, requester, tool, .. } = request;
        let (event, heading) = match occasion {
            Occasion::Request => ("approval.requested", "Approval needed"),
            Occasion::Reminder => ("approval.reminder", "Reminder"),
        };
        let arguments = Line::new(&serde_json::to_string(&rows::call(self.db, id)?.arguments)?);
        let policies: Vec<&str> = review.reasons.iter().map(|reason| reason.policy.as_str()).collect();
        let (flow, url, expires_at) = (&review.flow, self.approvals.url_of(id), review.deadline());
        let facts = [
            format!("Why: {}", policies.join(", ")),
            format!("Flow: {}, step {} of {}", flow.name, step + 1, flow.steps.len()),
        ];
        let deadline = expires_at.map(|at| format!("Decide by: {}", at.0.format("%Y-%m-%d %H:%M UTC")));
        let lines = facts.iter().chain(&deadline).map(|line| Line::new(line));
        Ok(Notice {
            event: event.into(),
            time: Timestamp::now(),
            title: Line::new(&format!("{heading}: {requester} asks to call {tool}")),
            lines: lines.chain([arguments.clone()]).collect(),
            data: json!({
                "id": id,
                "kind": request.kind,
                "url": url,
                "tenant": request.tenant,
                "requester": Line::new(requester),
                "tool": tool,
                "argumentsPreview": arguments,
                "policies": policies,
                "flow": flow.name,
                "step": step + 1,
                "expiresAt": expires_at,
            }),
            url,
        })
    }
}
