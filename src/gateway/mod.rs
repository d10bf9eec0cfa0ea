//! The pipeline that every call takes, whichever way it came.
//!
//! ```text
//! access → validate arguments → policies → hooks → credential → forward → mask → record → reply
//! ```
//!
//! Each stage takes the proof that the one before it made, and only the last proof, a [`Permit`], forwards.

mod access;
pub mod approvals;
mod arguments;
mod clearance;
mod explain;
mod hooks;
mod listing;
mod masking;
mod permit;
mod pipeline;
mod policies;
mod record;
mod relay;
mod runs;
mod search;
mod step_call;
mod step_up;
mod subject;
mod trial;
mod workflows;

use std::sync::Arc;

use self::approvals::Approvals;
pub use self::explain::Explanation;
pub use self::hooks::{HookTrial, Hooks};
pub use self::listing::Shelf;
pub use self::permit::{Action, Permit};
pub use self::pipeline::ToolCall;
use self::policies::RateLimits;
pub use self::policies::Replay;
pub use self::runs::{OpenCall, Start};
pub use self::step_call::{IDEMPOTENCY_KEY, StepCall};
pub use self::step_up::{Challenge, LINK_LIFETIME as STEP_UP_LINK_LIFETIME, StepUps};
pub use self::trial::ToolTrial;
use crate::activity::Activities;
use crate::catalog::Catalog;
use crate::sources::Sources;

pub struct Gateway {
    catalog: Catalog,
    sources: Arc<Sources>,
    activities: Activities,
    rate_limits: RateLimits,
    pub hooks: Hooks,
    pub step_ups: StepUps,
    pub approvals: Approvals,
}

impl Gateway {
    pub fn new(
        catalog: Catalog,
        sources: Arc<Sources>,
        activities: Activities,
        approvals: Approvals,
        hooks: Hooks,
        site_url: &str,
    ) -> Self {
        Self {
            step_ups: StepUps::new(site_url, catalog.store().sealer()),
            rate_limits: RateLimits::default(),
            approvals,
            hooks,
            catalog,
            sources,
            activities,
        }
    }
}
