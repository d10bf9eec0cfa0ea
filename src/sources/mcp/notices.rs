//! What servers announce outside any call: that a list or a resource has changed.

use std::sync::Arc;

use tokio::sync::broadcast;

use super::names;
use super::wire::Message;
use crate::catalog::Resource;
use crate::identity::Principal;

/// A listener that falls further behind assumes that its lists have changed.
const MAX_UNHEARD: usize = 1024;

#[derive(Clone, PartialEq, Eq)]
pub enum Change {
    Prompts,
    Resources,
    /// The resource with this URI, as clients know it.
    Content(String),
}

/// Whose state a connection holds.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    Toolgate,
    User { tenant: String, id: String },
}

impl Owner {
    pub fn of(user: Option<&Principal>) -> Self {
        user.map_or(Self::Toolgate, |user| Self::User { tenant: user.tenant.clone(), id: user.id.clone() })
    }
}

pub struct Notice {
    pub resource_id: String,
    pub change: Change,
    heard_by: Owner,
}

impl Notice {
    /// What a server told one user is told to no other.
    pub fn is_for(&self, user: &Principal) -> bool {
        match &self.heard_by {
            Owner::Toolgate => !matches!(self.change, Change::Content(_)),
            Owner::User { tenant, id } => *tenant == user.tenant && *id == user.id,
        }
    }
}

#[derive(Clone)]
pub(super) struct Notices {
    /// Carries the ids of resources.
    pub tools: broadcast::Sender<String>,
    pub others: broadcast::Sender<Arc<Notice>>,
}

impl Default for Notices {
    fn default() -> Self {
        Self { tools: broadcast::Sender::new(MAX_UNHEARD), others: broadcast::Sender::new(MAX_UNHEARD) }
    }
}

/// Announces what one server says to one owner.
#[derive(Clone)]
pub(super) struct Herald {
    pub notices: Notices,
    pub resource: Arc<Resource>,
    pub owner: Owner,
}

impl Herald {
    /// Returns whether the message was a notice.
    pub fn hear(&self, message: &Message<'_>) -> bool {
        match &*message.method {
            "notifications/tools/list_changed" => self.announce_tools(),
            "notifications/prompts/list_changed" => self.announce(Change::Prompts),
            "notifications/resources/list_changed" => self.announce(Change::Resources),
            "notifications/resources/updated" => {
                let uri = message.params.text("uri").unwrap_or_default();
                self.announce(Change::Content(names::public_uri(&self.resource.prefix(), &uri)));
            }
            _ => return false,
        }
        true
    }

    /// For a server that may have changed anything while it was not heard.
    pub fn announce_lists(&self) {
        self.announce_tools();
        self.announce(Change::Prompts);
        self.announce(Change::Resources);
    }

    pub fn announce_tools(&self) {
        self.notices.tools.send(self.resource.id.clone()).ok();
    }

    pub fn announce(&self, change: Change) {
        let notice = Notice { resource_id: self.resource.id.clone(), change, heard_by: self.owner.clone() };
        self.notices.others.send(Arc::new(notice)).ok();
    }
}
