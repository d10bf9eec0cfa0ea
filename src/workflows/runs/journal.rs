//! A run's journal while the run is being executed.
//!
//! An entry is first shown, then noted, then written. Entries are written in the order in which they were noted, so
//! whatever is on record comes with all that led to it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

use super::queue::Seat;
use super::rows::{self, Line};
use super::{Entry, EntryState, Event, Stop};
use crate::store::Db;

const MAX_BYTES: usize = 256 << 20;

pub(super) struct Journal<'a> {
    seat: &'a Seat,
    /// The latest under each key.
    noted: RefCell<HashMap<String, Arc<Entry>>>,
    unwritten: RefCell<Vec<Line>>,
    writing: tokio::sync::Mutex<()>,
    bytes: Cell<usize>,
}

impl<'a> Journal<'a> {
    pub fn new(seat: &'a Seat, entries: Vec<Entry>, bytes: usize) -> Self {
        let noted = entries.into_iter().map(|entry| (entry.key.clone(), Arc::new(entry))).collect();
        Self {
            seat,
            noted: RefCell::new(noted),
            unwritten: RefCell::default(),
            writing: tokio::sync::Mutex::default(),
            bytes: Cell::new(bytes),
        }
    }

    pub fn get(&self, key: &str) -> Option<Arc<Entry>> {
        self.noted.borrow().get(key).cloned()
    }

    /// The entry that has the output of the one under `key`.
    pub fn source_of(&self, key: &str) -> Option<Arc<Entry>> {
        let entry = self.get(key)?;
        entry.output_of.as_deref().and_then(|call| self.get(call)).or(Some(entry))
    }

    pub fn entries(&self) -> Vec<Arc<Entry>> {
        self.noted.borrow().values().cloned().collect()
    }

    pub fn check_room(&self) -> Result<(), Stop> {
        if self.bytes.get() <= MAX_BYTES {
            return Ok(());
        }
        Err(Stop::failed(format!("The run holds over {} MiB of data. Have it fetch less.", MAX_BYTES >> 20)))
    }

    /// For those who watch the run. It is not kept.
    pub fn show(&self, entry: Entry) -> Arc<Entry> {
        let entry = Arc::new(entry);
        self.seat.live.shown.lock().insert(entry.key.clone(), entry.clone());
        self.seat.runs.0.watchers.publish_of_step(&self.seat.id, || Event::Entry(entry.clone()));
        entry
    }

    /// It is written with the next entry that is recorded, or when the run stops.
    pub fn note(&self, entry: Entry) -> Arc<Entry> {
        let entry = self.show(entry);
        let earlier = self.noted.borrow_mut().insert(entry.key.clone(), entry.clone());
        // However often a run wakes only to wait again, its journal does not grow.
        let still_waits = earlier.is_some_and(|earlier| {
            [earlier.state, entry.state] == [EntryState::Waiting; 2]
                && earlier.is_of_attempt(&entry)
                && earlier.approval_id == entry.approval_id
        });
        if !still_waits {
            let line = Line::new(self.seat.runs.0.ledger.sealer(), &self.seat.id, &entry.key, &*entry);
            let line = line.expect("JSON values serialize, and can be sealed");
            self.bytes.set(self.bytes.get() + line.bytes());
            self.unwritten.borrow_mut().push(line);
        }
        entry
    }

    /// Returns once it would survive the process being killed.
    pub async fn record(&self, entry: Entry) -> Result<Arc<Entry>, Stop> {
        let entry = self.note(entry);
        let _one_at_a_time = self.writing.lock().await;
        let count = self.unwritten.borrow().len();
        if count > 0 {
            self.seat.runs.persist(|| self.appending(count)).await?;
            self.unwritten.borrow_mut().drain(..count);
        }
        Ok(entry)
    }

    /// Writes all that has been noted, for a run that stops.
    pub fn closing(&self) -> impl FnOnce(&Db<'_>) -> crate::error::Result<()> + Send + use<> {
        self.appending(self.unwritten.borrow().len())
    }

    fn appending(&self, count: usize) -> impl FnOnce(&Db<'_>) -> crate::error::Result<()> + Send + use<> {
        let (id, lines) = (self.seat.id.clone(), self.unwritten.borrow()[..count].to_vec());
        move |db| rows::append(db, &id, &lines)
    }
}
