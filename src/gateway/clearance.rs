//! The stages before forwarding. This is the only place where permits are made.

use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use super::access::{self, Admitted, Denial};
use super::arguments::Validated;
use super::hooks::list_hooks;
use super::pipeline::unknown_tool;
use super::policies::Progress;
use super::record::Record;
use super::subject::Subject;
use super::{Gateway, Permit, Shelf, masking};
use crate::catalog::{OfferedResource, Policy};
use crate::json::Object;
use crate::sources::{Code, Failure};
use crate::store::entries::Stored;

/// The proof that policies and hooks have nothing against a request.
pub(super) struct Cleared<T>(T);

impl<T> Cleared<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

pub(super) enum Clearance<'a> {
    Cleared(Permit<'a>),
    Held(Held<'a>),
}

/// A call that has passed everything but these approval policies.
pub(super) struct Held<'a> {
    validated: Validated<'a>,
    pub policies: Vec<Arc<Stored<Policy>>>,
    pub progress: Progress,
}

impl Held<'_> {
    pub fn subject(&self) -> Subject<'_> {
        self.validated.subject()
    }

    /// Before any hook changed them. A repeat of the call is known by these.
    pub fn arguments_as_sent(&self) -> &Object {
        self.progress.hook_input.as_ref().unwrap_or(self.subject().arguments)
    }
}

impl Gateway {
    pub(super) async fn clear<'a>(
        &self,
        shelf: &'a Shelf,
        name: &str,
        arguments: Option<&RawValue>,
        mut progress: Progress,
        record: &mut Record<'_>,
    ) -> Result<Clearance<'a>, Failure> {
        let offered = shelf.view().tool(name).inspect(|offered| record.set_tool(offered));
        let admission = offered
            .ok_or(Denial::Unknown)
            .and_then(|offered| access::admit_to_tool(&shelf.caller, shelf.toolset(), offered));
        let admission = match admission {
            Ok(admitted) if list_hooks(&admitted.offered().guards).next().is_some() => {
                self.curate_on_record(shelf, record).await;
                shelf.dropped_by(admitted.offered()).map_or(Ok(admitted), |hook| Err(Denial::Dropped(hook)))
            }
            settled => settled,
        };
        let admitted = admission.map_err(|denial| {
            record.decide(denial.decision());
            unknown_tool(name)
        })?;
        record.decide(access::allowed(&admitted.offered().guards));
        let mut validated = self.validate(shelf, admitted, arguments, record).await?;
        let mut policies = self.judge(validated.subject(), &mut progress, record)?;
        // Hooks run before a call is held, so that approvers see what would be sent.
        if !validated.subject().guards.hooks.is_empty() {
            let subject = validated.subject();
            let shown =
                Subject { arguments: progress.hook_input.as_ref().unwrap_or(subject.arguments), ..subject };
            let changed = Box::pin(self.hooks.on_call(&shown, record)).await?;
            if let Some(changed) = changed.filter(|_| progress.hook_input.is_none()) {
                let changed = serde_json::value::to_raw_value(&changed).map_err(crate::error::Error::from)?;
                let (admitted, as_sent) = validated.into_parts();
                progress.hook_input = Some(as_sent);
                validated = self.validate(shelf, admitted, Some(&changed), record).await?;
                let mut more = self.judge(validated.subject(), &mut progress, record)?;
                more.retain(|policy| policies.iter().all(|earlier| earlier.id != policy.id));
                policies.extend(more);
            }
        }
        if !policies.is_empty() {
            progress.hook_input.get_or_insert_with(|| validated.subject().arguments.clone());
            return Ok(Clearance::Held(Held { validated, policies, progress }));
        }
        let masks = masking::applying(validated.subject());
        Ok(Clearance::Cleared(Permit::to_call(Cleared(validated), masks)))
    }

    pub(super) async fn curate_on_record(&self, shelf: &Shelf, record: &mut Record<'_>) {
        self.curate(shelf).await;
        for decision in shelf.curation().iter().flat_map(|curation| &curation.decisions) {
            record.decide(decision.clone());
        }
    }

    /// For a prompt or a resource. Its `arguments` are those of a prompt, and no hook changes them.
    pub(super) async fn clear_relay<'a>(
        &self,
        server: Admitted<'a, OfferedResource>,
        method: &'static str,
        params: Object,
        record: &mut Record<'_>,
    ) -> Result<Permit<'a>, Failure> {
        let (OfferedResource { resource, guards }, nothing) = (server.offered(), Object::new());
        record.decide(access::allowed(guards));
        let arguments = params.get("arguments").and_then(Value::as_object).unwrap_or(&nothing);
        let subject =
            Subject { caller: server.caller(), resource, tool: None, guards, arguments, run_tool: None };
        // Like a list of tools, a list of prompts or resources depends on access alone.
        if crate::sources::mcp::Listing::of(method).is_none() {
            self.clear_at_once(subject, record).await?;
        }
        let masks = masking::applying(subject);
        Ok(Permit::to_relay(Cleared(server), method, params, masks))
    }

    /// Policies and hooks, for a request that cannot wait for an approval and whose arguments no hook changes.
    pub(super) async fn clear_at_once(
        &self,
        subject: Subject<'_>,
        record: &mut Record<'_>,
    ) -> Result<(), Failure> {
        if let Some(policy) = self.judge(subject, &mut Progress::default(), record)?.first() {
            let message = format!(
                "The policy \"{}\" asks for an approval, which only a tool call can get.",
                policy.name
            );
            return Err(Failure::new(Code::Denied, message));
        }
        if !subject.guards.hooks.is_empty() {
            Box::pin(self.hooks.on_call(&subject, record)).await?;
        }
        Ok(())
    }
}
