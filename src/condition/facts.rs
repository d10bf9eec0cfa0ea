//! The variables of a condition. Each is made only when a condition asks for it.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::OnceLock;
use std::time::Duration;

use cel::Deadline;
use cel::common::types::{CelBool, CelList, CelString, CelTimestamp};
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;

use super::json::Converted;
use crate::json::Object;
use crate::time::Timestamp;

/// A loop's turns are counted too, but one turn may search a whole list.
const MAX_LOOP_TIME: Duration = Duration::from_millis(250);

/// `user`, `tenant`, `client` and `tool` are names by themselves, so that `user == "dana"` means what it seems to.
pub(super) const VARIABLES: [&str; 29] = [
    "args",
    "claims",
    "now",
    "agent",
    "user",
    "user.id",
    "user.name",
    "user.roles",
    "tenant",
    "tenant.name",
    "client",
    "client.id",
    "client.name",
    "tool",
    "tool.name",
    "tool.imported_name",
    "tool.method",
    "tool.read_only",
    "tool.resource",
    "tool.labels",
    "workflow",
    "workflow.id",
    "workflow.name",
    "workflow.tenant",
    "workflow.status",
    "workflow.creator",
    "request.ip",
    "request.country",
    "request.via",
];

/// A fact that is None is not known, and a condition that needs it cannot be evaluated.
pub struct Facts<'a> {
    pub args: &'a Object,
    pub claims: Option<&'a Object>,
    pub user_id: &'a str,
    pub user_name: &'a str,
    pub roles: &'a BTreeSet<String>,
    pub tenant: &'a str,
    pub client_id: Option<&'a str>,
    pub client_name: &'a str,
    /// Empty unless a run makes the call.
    pub agent: &'a str,
    pub tool: ToolFacts<'a>,
    pub workflow: WorkflowFacts<'a>,
    pub ip: Option<IpAddr>,
    pub country: Option<&'a str>,
    pub via: &'a str,
    pub now: Timestamp,
    pub workspace: Workspace,
}

/// What the conditions of one call share.
pub struct Workspace {
    args: Converted,
    claims: Converted,
    roles: OnceLock<Box<dyn Val>>,
    pub(super) deadline: Deadline,
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            args: Converted::default(),
            claims: Converted::default(),
            roles: OnceLock::new(),
            deadline: Deadline::after(MAX_LOOP_TIME),
        }
    }
}

/// For a prompt or a resource, the tool's own facts are empty.
#[derive(Default)]
pub struct ToolFacts<'a> {
    pub name: &'a str,
    pub imported_name: &'a str,
    pub method: Option<http::Method>,
    pub read_only: bool,
    pub resource: &'a str,
    pub labels: &'a [String],
}

/// Empty for a call that neither runs a workflow nor reads a run.
#[derive(Default)]
pub struct WorkflowFacts<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub tenant: &'a str,
    pub status: &'a str,
    pub creator: &'a str,
}

impl Facts<'_> {
    /// Gives `try_on` the facts of a call with no arguments and no claims.
    pub(super) fn sample<T>(try_on: impl for<'a> FnOnce(&'a Facts<'a>) -> T) -> T {
        let (nothing, roles) = (Object::new(), BTreeSet::new());
        try_on(&Facts {
            args: &nothing,
            claims: Some(&nothing),
            user_id: "id",
            user_name: "name@example.com",
            roles: &roles,
            tenant: "default",
            client_id: Some(""),
            client_name: "",
            agent: "",
            tool: ToolFacts::default(),
            workflow: WorkflowFacts::default(),
            ip: Some(Ipv4Addr::LOCALHOST.into()),
            country: Some(""),
            via: "mcp",
            now: Timestamp::now(),
            workspace: Default::default(),
        })
    }
}

impl VariableResolver for Facts<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        let text = |text: &'b str| CowVal::owned(CelString::from(text));
        Some(match variable {
            "now" => CowVal::owned(CelTimestamp::from(self.now.0.fixed_offset())),
            "agent" => text(self.agent),
            "user" | "user.name" => text(self.user_name),
            "user.id" => text(self.user_id),
            "user.roles" => CowVal::Borrowed(&**self.workspace.roles.get_or_init(|| names(self.roles))),
            "tenant" | "tenant.name" => text(self.tenant),
            "client" | "client.id" => text(self.client_id?),
            "client.name" => text(self.client_name),
            "tool" | "tool.name" => text(self.tool.name),
            "tool.imported_name" => text(self.tool.imported_name),
            "tool.method" => text(self.tool.method.as_ref().map_or("", |method| method.as_str())),
            "tool.read_only" => CowVal::owned(CelBool::from(self.tool.read_only)),
            "tool.resource" => text(self.tool.resource),
            "tool.labels" => CowVal::Owned(names(self.tool.labels)),
            "workflow" | "workflow.name" => text(self.workflow.name),
            "workflow.id" => text(self.workflow.id),
            "workflow.tenant" => text(self.workflow.tenant),
            "workflow.status" => text(self.workflow.status),
            "workflow.creator" => text(self.workflow.creator),
            "request.ip" => CowVal::owned(CelString::from(self.ip?.to_string())),
            "request.country" => text(self.country?),
            "request.via" => text(self.via),
            "args" => CowVal::Borrowed(self.workspace.args.whole(self.args)),
            "claims" => CowVal::Borrowed(self.workspace.claims.whole(self.claims?)),
            path => CowVal::Borrowed(match path.strip_prefix("args.") {
                Some(path) => self.workspace.args.at(self.args, path)?,
                None => self.workspace.claims.at(self.claims?, path.strip_prefix("claims.")?)?,
            }),
        })
    }
}

fn names<'b>(names: impl IntoIterator<Item = &'b String>) -> Box<dyn Val> {
    let items = names.into_iter().map(|name| Box::new(CelString::from(name.clone())) as Box<dyn Val>);
    Box::new(CelList::from(items.collect::<Vec<_>>()))
}
