//! What Toolgate offers: resources, their tools, toolsets and access rules, and the snapshot that calls read.

mod access_rule;
mod approval_flow;
mod candidate;
mod definition;
mod dependents;
mod guards;
mod hook;
pub mod imports;
mod input_schema;
mod masking_rule;
pub mod names;
pub mod operation;
pub mod output_schema;
mod policy;
mod resource;
mod resource_auth;
mod resource_spec;
pub mod schema_rules;
mod selector;
mod snapshot;
mod telltale;
mod terms;
pub mod tools;
mod toolset;
mod unmatched;
mod view;
pub mod workflow_tools;

pub use self::access_rule::AccessRule;
pub use self::approval_flow::{ApprovalFlow, ApprovalStep, OnTimeout};
pub use self::candidate::Candidate;
pub use self::definition::{
    Definition, Discovery, Gist, MAX_DEFINITION_BYTES, MAX_DESCRIPTION_CHARS, Notes, Skipped,
};
pub use self::dependents::Dependent;
pub use self::guards::Guards;
pub use self::hook::{Hook, HookEvent, OnError};
pub use self::input_schema::InputSchema;
pub use self::masking_rule::{Mask, MaskingRule};
pub use self::policy::{Per, Policy, PolicyAction, PolicyMode};
pub use self::resource::{Resource, names_a_credential};
pub use self::resource_auth::ClientAuth;
pub use self::resource_spec::{Auth, Kind, ResourceSpec, Status, SyncMode};
pub use self::selector::{Pattern, Selector, Selects};
pub use self::snapshot::Snapshot;
pub use self::telltale::Telltale;
pub use self::terms::Terms;
pub use self::tools::Tool;
pub use self::toolset::{Toolset, ToolsetMode};
pub use self::unmatched::Unmatched;
pub use self::view::{OfferedResource, OfferedTool, View};

pub type Catalog = crate::store::Cached<Snapshot>;
