//! The pipeline that every call takes, whichever way it came.
//!
//! ```text
//! access → validate arguments → credential → forward → record → reply
//! ```
//!
//! Each stage takes the proof that the one before it made, and only the last proof, a [`Permit`], forwards.

mod access;
mod arguments;
mod credentials;
mod listing;
mod permit;
mod pipeline;
mod record;
mod relay;
mod search;

use std::sync::Arc;

pub use self::listing::Shelf;
pub use self::permit::{Action, Permit};
pub use self::pipeline::ToolCall;
use crate::activity::Activities;
use crate::catalog::Catalog;
use crate::sources::Sources;

pub struct Gateway {
    catalog: Catalog,
    sources: Arc<Sources>,
    activities: Activities,
}

impl Gateway {
    pub fn new(catalog: Catalog, sources: Arc<Sources>, activities: Activities) -> Self {
        Self { catalog, sources, activities }
    }
}
