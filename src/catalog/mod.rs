//! What Toolgate offers: resources, their tools, toolsets and access rules, and the snapshot that calls read.

mod access_rule;
mod definition;
pub mod imports;
mod input_schema;
pub mod names;
pub mod operation;
mod resource;
mod resource_auth;
mod resource_spec;
mod selector;
mod snapshot;
mod telltale;
mod terms;
pub mod tools;
mod toolset;
mod view;

pub use self::access_rule::AccessRule;
pub use self::definition::{
    Definition, Discovery, MAX_DEFINITION_BYTES, MAX_DESCRIPTION_CHARS, Notes, Skipped,
};
pub use self::input_schema::InputSchema;
pub use self::resource::Resource;
pub use self::resource_auth::ClientAuth;
pub use self::resource_spec::{Auth, Kind, ResourceSpec, Status, SyncMode};
pub use self::selector::{Pattern, Selector, Unmatched};
pub use self::snapshot::Snapshot;
pub use self::telltale::Telltale;
pub use self::terms::Terms;
pub use self::tools::Tool;
pub use self::toolset::{Toolset, ToolsetMode};
pub use self::view::{Guards, OfferedResource, OfferedTool, View};

pub type Catalog = crate::store::Cached<Snapshot>;
