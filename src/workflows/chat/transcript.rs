//! What was said in a turn. It is in memory while the turn is being executed, and is stored whenever that stops.
//! After a crash the turn's replay makes it again.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::store::Db;
use crate::workflows::conversation::{Exchange, Listener};
use crate::workflows::models::{Delta, Labels};
use crate::workflows::runs::Task;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Transcript {
    /// The user's message, as the model was shown it.
    pub prompt: String,
    pub exchanges: Vec<Exchange>,
    /// The start of a reply that has not come to its end.
    pub speaking: String,
    /// Of all that the model had seen, in this turn and the earlier ones.
    pub labels: Labels,
    /// One more with each change but the growth of `speaking`.
    pub revision: u32,
}

/// The transcripts of the turns that are being executed, by the id of their run.
#[derive(Default)]
pub struct LiveTurns(Mutex<HashMap<String, Arc<Mutex<Transcript>>>>);

impl LiveTurns {
    pub(super) fn get(&self, id: &str) -> Option<Arc<Mutex<Transcript>>> {
        self.0.lock().get(id).cloned()
    }
}

/// Keeps one turn's transcript up to date, and among the live ones.
pub(super) struct Scribe<'a> {
    task: &'a Task<'a>,
    transcript: Arc<Mutex<Transcript>>,
}

impl<'a> Scribe<'a> {
    pub async fn new(task: &'a Task<'a>) -> Result<Self> {
        let (services, id) = (task.services(), task.run().id.clone());
        let earlier = services.definitions.store().read(move |db| load(db, &id)).await?.unwrap_or_default();
        let transcript = Arc::new(Mutex::new(Transcript { speaking: String::new(), ..earlier }));
        services.live_turns.0.lock().insert(task.run().id.clone(), transcript.clone());
        Ok(Self { task, transcript })
    }

    /// Nothing is stored for a conversation that has been deleted.
    pub async fn save(&self) -> Result<()> {
        let (run, store) = (self.task.run(), self.task.services().definitions.store());
        let json = serde_json::to_vec(&*self.transcript.lock())?;
        let row = (run.id.clone(), store.sealer().seal(&run.id, &json)?, run.conversation_id.clone());
        let insert = "INSERT OR REPLACE INTO transcripts SELECT ?, id, ? FROM conversations WHERE id = ?";
        store.write(move |db| Ok(db.execute(insert, row)?)).await.map(drop)
    }

    fn change(&self, change: impl FnOnce(&mut Transcript)) {
        let mut transcript = self.transcript.lock();
        change(&mut transcript);
        transcript.labels.extend(self.task.labels());
        transcript.revision += 1;
        self.task.emit(serde_json::Value::Null);
    }
}

impl Listener for Scribe<'_> {
    fn opened(&self, prompt: &str) {
        self.change(|transcript| prompt.clone_into(&mut transcript.prompt));
    }

    fn heard(&self, delta: Delta<'_>) {
        match delta {
            Delta::Text(text) => self.transcript.lock().speaking.push_str(text),
            Delta::Restart => self.change(|transcript| transcript.speaking.clear()),
        }
    }

    fn exchanged(&self, position: usize, exchange: &Exchange) {
        // A replay passes through the exchanges that were over long ago.
        if position + 1 >= self.transcript.lock().exchanges.len() {
            self.change(|transcript| {
                transcript.exchanges.truncate(position);
                transcript.exchanges.push(exchange.clone());
                transcript.speaking.clear();
            });
        }
    }
}

impl Drop for Scribe<'_> {
    fn drop(&mut self) {
        self.task.services().live_turns.0.lock().remove(&self.task.run().id);
    }
}

pub(super) fn load(db: &Db<'_>, id: &str) -> Result<Option<Transcript>> {
    let mut select = db.prepare_cached("SELECT sealed FROM transcripts WHERE run_id = ?")?;
    let sealed: Option<Vec<u8>> = select.query_row([id], |row| row.get(0)).optional()?;
    sealed.map(|sealed| Ok(serde_json::from_slice(&db.sealer.unseal(id, &sealed)?)?)).transpose()
}
