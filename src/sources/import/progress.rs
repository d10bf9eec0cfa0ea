//! How far the imports that are under way have got.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub enum ImportProgress {
    /// Fetching the description and making tools of it.
    Reading,
    Saving {
        tools: usize,
    },
}

/// By the resource's id.
#[derive(Clone, Default)]
pub(super) struct UnderWay(Arc<Mutex<HashMap<String, ImportProgress>>>);

/// One import's entry, which goes however the import ends.
pub(super) struct Tracked {
    all: UnderWay,
    resource_id: String,
}

impl UnderWay {
    pub fn track(&self, resource_id: &str) -> Tracked {
        let tracked = Tracked { all: self.clone(), resource_id: resource_id.to_owned() };
        tracked.set(ImportProgress::Reading);
        tracked
    }

    pub fn of(&self, resource_id: &str) -> Option<ImportProgress> {
        self.0.lock().get(resource_id).copied()
    }
}

impl Tracked {
    pub fn set(&self, progress: ImportProgress) {
        self.all.0.lock().insert(self.resource_id.clone(), progress);
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        self.all.0.lock().remove(&self.resource_id);
    }
}
