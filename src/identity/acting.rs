//! A user in whose name a run acts.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Principal;
use super::oauth::Scope;

/// The step that acts, and the agent through which it does.
#[derive(Clone, Debug)]
pub struct Acting {
    pub run_id: String,
    /// Set if the run is a turn of a chat.
    pub conversation_id: Option<String>,
    /// With the index of its item, if it has one: `pay[2]`.
    pub step: String,
    pub agent: String,
    /// The sensitivity labels of the data that the step has seen. A run that it starts has them too.
    pub labels: BTreeSet<String>,
}

impl Principal {
    /// This user with only those of their scopes that are within each of `limits`.
    pub fn acting_as(mut self: Arc<Self>, acting: Acting, limits: [&Scope; 2]) -> Arc<Self> {
        let principal = Arc::make_mut(&mut self);
        principal.client_scope = principal.client_scope.intersect(limits[0]).intersect(limits[1]);
        principal.acting = Some(acting);
        self
    }

    /// Empty unless a run acts for them.
    pub fn agent(&self) -> &str {
        self.acting.as_ref().map_or("", |acting| &acting.agent)
    }
}
