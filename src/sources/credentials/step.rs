//! The tokens of one step of a run. No other step shares them or their key, and they are forgotten when it ends.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::request::{CacheKey, StepHolder};
use super::{Credentials, Delegation, TokenRequest};
use crate::catalog::Resource;
use crate::error::Result;
use crate::identity::signing::KeyPair;
use crate::store::new_id;

#[derive(Default)]
pub struct StepTokens {
    /// Made for the first token.
    held: OnceLock<Held>,
    proof_key: OnceLock<Arc<KeyPair>>,
}

struct Held {
    id: String,
    credentials: Arc<Credentials>,
    keys: Mutex<HashSet<CacheKey>>,
}

impl StepTokens {
    pub(in crate::sources) fn request(
        &self,
        credentials: &Arc<Credentials>,
        resource: &Arc<Resource>,
        mut delegation: Delegation,
    ) -> Result<TokenRequest> {
        let held = self.held.get_or_init(|| Held {
            id: new_id(),
            credentials: credentials.clone(),
            keys: Mutex::default(),
        });
        let proof_key = super::dpop::key_for(resource, self.proof_key.get().cloned())?;
        let proof_key = proof_key.map(|key| self.proof_key.get_or_init(|| key).clone());
        delegation.step = Some(StepHolder { id: held.id.clone(), proof_key });
        let request = TokenRequest::new(resource.clone(), super::Subject::User(delegation));
        held.keys.lock().insert(request.key.clone());
        Ok(request)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        for key in self.keys.get_mut().drain() {
            self.credentials.tokens.remove(&key);
        }
    }
}
