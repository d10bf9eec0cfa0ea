//! The proof that a request has passed every check.

use std::sync::Arc;

use super::access::Admitted;
use super::arguments::Validated;
use super::clearance::Cleared;
use crate::catalog::{Mask, OfferedResource, OfferedTool, Resource, Tool};
use crate::identity::Caller;
use crate::json::Object;

/// Binds a caller to one operation and its final arguments. Forwarding uses it up.
///
/// Nothing outside the pipeline can make one:
///
/// ```compile_fail,E0451
/// use toolgate::gateway::{Action, Permit};
/// fn forge<'a>(real: &'a Permit<'a>, action: Action<'a>) -> Permit<'a> {
///     Permit { caller: real.caller(), resource: real.resource(), offered: None, action, masks: Vec::new() }
/// }
/// ```
pub struct Permit<'a> {
    caller: &'a Caller,
    resource: &'a Arc<Resource>,
    /// None for a request that is about no tool.
    offered: Option<&'a OfferedTool>,
    action: Action<'a>,
    masks: Vec<Arc<Mask>>,
}

pub enum Action<'a> {
    Call {
        tool: &'a Tool,
        arguments: Object,
    },
    /// A request for an MCP server's prompts, resources or completions.
    Relay {
        method: &'static str,
        params: Object,
    },
}

impl<'a> Permit<'a> {
    pub(super) fn to_call(cleared: Cleared<Validated<'a>>, masks: Vec<Arc<Mask>>) -> Self {
        let (admitted, arguments) = cleared.into_inner().into_parts();
        let offered = admitted.offered();
        Self {
            caller: admitted.caller(),
            resource: &offered.resource,
            offered: Some(offered),
            action: Action::Call { tool: &offered.tool, arguments },
            masks,
        }
    }

    pub(super) fn to_relay(
        cleared: Cleared<Admitted<'a, OfferedResource>>,
        method: &'static str,
        params: Object,
        masks: Vec<Arc<Mask>>,
    ) -> Self {
        let admitted = cleared.into_inner();
        Self {
            caller: admitted.caller(),
            resource: &admitted.offered().resource,
            offered: None,
            action: Action::Relay { method, params },
            masks,
        }
    }

    pub fn caller(&self) -> &'a Caller {
        self.caller
    }

    pub fn resource(&self) -> &'a Arc<Resource> {
        self.resource
    }

    /// The scopes that this request needs, and no others.
    pub fn scopes(&self) -> impl Iterator<Item = &'a str> {
        self.offered.into_iter().flat_map(OfferedTool::scopes)
    }

    /// The masking rules that apply to what comes back.
    pub fn masks(&self) -> &[Arc<Mask>] {
        &self.masks
    }

    pub fn action(&self) -> &Action<'a> {
        &self.action
    }

    pub(super) fn is_safe_to_repeat(&self) -> bool {
        self.offered.is_none_or(|offered| offered.tool.is_safe_to_repeat())
    }

    pub(super) fn may_change_something(&self) -> bool {
        match &self.action {
            Action::Call { tool, .. } => !tool.definition.operation.is_safe(),
            Action::Relay { .. } => false,
        }
    }
}
