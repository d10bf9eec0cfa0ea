//! Who may see a run, and who may step in. Every way to a run goes by these.

use crate::error::{Error, Result};
use crate::identity::{Permission, Principal};
use crate::workflows::runs::{Run, Runs};

impl Runs {
    /// A run that `who` may not see is one that does not exist.
    pub async fn get_for(&self, who: &Principal, id: &str) -> Result<Run> {
        self.get(id).await?.shown_to(who)
    }
}

impl Run {
    pub fn belongs_to(&self, who: &Principal) -> bool {
        self.tenant == who.tenant && self.user_id == who.id
    }

    pub fn shown_to(self, who: &Principal) -> Result<Self> {
        Some(self).filter(|run| run.is_visible_to(who)).ok_or_else(|| Error::not_found("run"))
    }

    /// A chat is private. A run sees only its own children, since labels would not follow any other's data.
    fn is_visible_to(&self, who: &Principal) -> bool {
        let oversees = || who.can(Permission::ViewAllRuns) && who.author().tenant(Some(&self.tenant)).is_ok();
        self.conversation_id.is_none()
            && who.acting.as_ref().is_none_or(|acting| self.parent_id.as_ref() == Some(&acting.run_id))
            && (self.belongs_to(who) || oversees())
    }

    /// To cancel it, retry it, or resolve one of its calls.
    pub fn check_controlled_by(&self, who: &Principal) -> Result<()> {
        who.require(if self.belongs_to(who) {
            Permission::RunWorkflowInstance
        } else {
            Permission::ManageWorkflows
        })
    }
}
