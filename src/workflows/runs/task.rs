//! The handle that a step is given.
//!
//! A step is replayed from its start whenever its run goes on. So it must reach the world only through
//! [`Task::call`] and [`Task::effect`], under keys that are the same in each replay.

use std::cell::RefCell;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::steps::Stage;
use super::{Entry, EntryKind, EntryState, Event, Labels, Reason, Run, Runs, Services, Stop, Wait};
use crate::gateway::Shelf;
use crate::gateway::approvals::RunRef;
use crate::identity::{Acting, Caller, Permission, oauth};
use crate::store::entries::Stored;
use crate::store::sha256;
use crate::time::Timestamp;
use crate::workflows::definition::{Agent, Data, Scope, Step, Version};

/// One attempt at a step, or at one of its items. Its methods can be used side by side.
pub struct Task<'a> {
    pub(super) stage: &'a Stage<'a>,
    pub(super) item: Option<(usize, Data)>,
    pub(super) attempt: u32,
    key: String,
    labels: RefCell<Labels>,
    pub(super) logs: RefCell<Vec<String>>,
    /// For the calls that were dropped after their mark.
    pub(super) cut_off: RefCell<Vec<Wait>>,
}

impl<'a> Task<'a> {
    pub(super) fn new(stage: &'a Stage<'a>, item: Option<(usize, Data)>) -> Self {
        let name = &stage.step.name;
        Self {
            key: item.as_ref().map_or_else(|| name.clone(), |(index, _)| format!("{name}[{index}]")),
            labels: RefCell::new(stage.labels.clone()),
            stage,
            item,
            attempt: 1,
            logs: RefCell::default(),
            cut_off: RefCell::default(),
        }
    }

    pub fn runs(&self) -> &'a Runs {
        &self.stage.execution.seat.runs
    }

    pub fn services(&self) -> &'a Services {
        self.runs().services()
    }

    pub fn run(&self) -> &'a Run {
        &self.stage.execution.row.run
    }

    pub fn version(&self) -> &'a Version {
        &self.stage.execution.version
    }

    pub fn step(&self) -> &'a Step {
        self.stage.step
    }

    /// The step's name, with the index of its item: `pay[2]`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The round and the attempt, for the keys of what a retry should do anew.
    pub fn attempt_number(&self) -> (u32, u32) {
        (self.stage.execution.row.round, self.attempt)
    }

    /// A UUID for `key` that no other task of any run has, and that is the same in each replay and attempt.
    pub fn unique(&self, key: &str) -> String {
        let digest = sha256(format!("{} {}/{key}", self.run().id, self.key));
        let bytes = *digest.first_chunk().expect("a digest has 32 bytes");
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }

    /// For templates. It has the outputs of only those steps that this one reads.
    pub fn scope(&self) -> Scope<'_> {
        let run = self.run();
        Scope {
            input: &self.stage.execution.origin.input,
            steps: &self.stage.outputs,
            item: self.item.as_ref().map(|(index, item)| (*index, item)),
            previous: None,
            run_id: &run.id,
            started_at: run.started_at.unwrap_or(run.created_at),
            user_id: &run.user_id,
            user_name: &run.user,
        }
    }

    /// Those of all the data that the task has seen. Its output gets them.
    pub fn labels(&self) -> Labels {
        self.labels.borrow().clone()
    }

    pub fn add_labels<'l>(&self, labels: impl IntoIterator<Item = &'l String>) {
        self.labels.borrow_mut().extend(labels.into_iter().cloned());
    }

    /// As it is now.
    pub async fn agent(&self) -> Result<Arc<Stored<Agent>>, Stop> {
        let (run, definitions) = (self.run(), self.services().definitions.current().await?);
        let agent = definitions.agent(&run.tenant, &run.agent).cloned();
        agent.ok_or_else(|| Stop::failed(format!("The run's agent \"{}\" no longer exists.", run.agent)))
    }

    /// The run's user with what they hold now, narrowed to its agent's scopes.
    pub async fn caller(&self) -> Result<Caller, Stop> {
        let (run, origin) = (self.run(), &self.stage.execution.origin);
        let user = self.services().directory.current().await?.recall(&origin.caller).ok_or_else(|| {
            Stop::failed(format!("The run's user, {}, has been disabled or removed.", run.user))
        })?;
        let needed =
            if run.conversation_id.is_some() { Permission::UseChat } else { Permission::RunWorkflowInstance };
        if !user.can(needed) {
            return Err(Stop::failed(format!(
                "The run's user, {}, lacks the permission {needed}.",
                run.user
            )));
        }
        let allowed = oauth::Scope::Only(self.agent().await?.scopes.iter().cloned().collect());
        let acting = Acting {
            run_id: run.id.clone(),
            conversation_id: run.conversation_id.clone(),
            step: self.key.clone(),
            agent: run.agent.clone(),
            labels: self.labels(),
        };
        Ok(Caller {
            principal: user.acting_as(acting, [origin.caller.scope(), &allowed]),
            via: run.via,
            client_name: origin.client_name.clone(),
            ip: origin.ip,
            country: origin.country.clone(),
        })
    }

    /// What [`Self::caller`] may call now. It is not narrowed to the step's tools.
    pub async fn shelf(&self) -> Result<Shelf, Stop> {
        Ok(self.services().gateway.shelf(self.caller().await?, None).await?)
    }

    /// For a request that the run waits for. Its decision wakes the run.
    pub fn run_ref(&self) -> RunRef {
        let Run { id, workflow, conversation_id, .. } = self.run();
        let (title, conversation_id) = (workflow.clone(), conversation_id.clone());
        RunRef { id: id.clone(), title, step: self.key.clone(), conversation_id }
    }

    /// Does `work`, unless the journal has its result under `key`. It must be harmless to do twice: it is done again
    /// if it stopped in any way, or if the server did.
    pub async fn effect<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        name: &str,
        work: impl Future<Output = Result<T, Stop>>,
    ) -> Result<T, Stop> {
        let (execution, key) = (self.stage.execution, format!("{}/{key}", self.key));
        if let Some(done) = execution.journal.get(&key).filter(|earlier| earlier.has_output()) {
            self.add_labels(&done.labels);
            return Ok(serde_json::from_str(done.output.clone().unwrap_or_default().as_raw().get())?);
        }
        execution.check_may_go_on()?;
        let entry = self.entry(key, EntryKind::Effect, name);
        execution.journal.show(entry.clone());
        let result = self.unless_cancelled(work).await.flatten();
        let entry = Entry { labels: self.labels(), ..entry };
        match &result {
            Ok(value) => {
                let output = Some(Data::raw(serde_json::value::to_raw_value(value)?));
                execution.journal.record(Entry { output, ..entry }.ended(EntryState::Done)).await?
            }
            Err(stop) => execution.journal.note(self.stopped(entry, stop)),
        };
        result
    }

    /// Tells those who watch the run. It is not kept.
    pub fn emit(&self, data: Value) {
        let event = || Event::Live { step: self.key.as_str().into(), data: Arc::new(data) };
        self.runs().0.watchers.publish_of_step(&self.run().id, event);
    }

    /// What to return to wait for the approval request or the child run `id`, whose end wakes the run.
    pub fn wait_for(&self, reason: Reason, id: String, message: String, url: Option<String>) -> Stop {
        Wait { id: Some(id), url, ..self.wait(reason, message) }.into()
    }

    pub(super) fn wait(&self, reason: Reason, message: String) -> Wait {
        Wait { step: self.key.clone(), reason, message, id: None, url: None, until: None }
    }

    pub(super) async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Result<T, Stop> {
        self.stage.execution.seat.live.cancelled.run_until_cancelled(work).await.ok_or(Stop::Interrupted)
    }

    /// For something that starts now, or goes on after a wait.
    pub(super) fn entry(&self, key: String, kind: EntryKind, name: &str) -> Entry {
        let (round, attempt) = self.attempt_number();
        let earlier = self.stage.execution.journal.get(&key);
        let earlier = earlier.filter(|earlier| (earlier.round, earlier.attempt) == (round, attempt));
        Entry {
            key,
            kind,
            step: self.step().name.clone(),
            item: self.item.as_ref().map(|(index, _)| *index),
            name: name.to_owned(),
            round,
            attempt,
            state: EntryState::Running,
            input: None,
            output: None,
            output_of: None,
            message: None,
            failure: None,
            retryable: false,
            retry_at: None,
            approval_id: None,
            resolved_by: None,
            logs: Vec::new(),
            labels: self.labels(),
            started_at: earlier.map_or_else(Timestamp::now, |earlier| earlier.started_at),
            ended_at: None,
        }
    }

    pub(super) fn stopped(&self, entry: Entry, stop: &Stop) -> Entry {
        match stop {
            Stop::Failed { reason, .. } => {
                Entry { message: Some(reason.clone()), ..entry }.ended(EntryState::Failed)
            }
            Stop::Waiting(waits) => {
                let message = waits.first().map(|wait| wait.message.clone());
                Entry { state: EntryState::Waiting, message, ..entry }
            }
            Stop::Interrupted => entry.ended(EntryState::Stopped),
        }
    }
}
