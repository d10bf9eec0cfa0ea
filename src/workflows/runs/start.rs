//! Accepting a run.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::entry::Origin;
use super::execution::Loaded;
use super::queue::Seat;
use super::rows::{self, Line, Row};
use super::watch::Subscription;
use super::{Labels, Run, Runs, State, Watch};
use crate::error::{Error, Result};
use crate::identity::{Caller, Remembered};
use crate::json::Object;
use crate::store::{Db, new_id, sha256};
use crate::time::Timestamp;
use crate::workflows::definition::{Data, Version};

const MAX_INPUT_BYTES: usize = 16 << 20;
const MAX_REQUEST_KEY_BYTES: usize = 1024;
const MAX_DEPTH: u32 = 5;

pub enum Plan {
    Workflow(Arc<Version>),
    /// `version` is stored with the run. Its `workflow_id` is that of the conversation.
    Chat {
        conversation_id: String,
        version: Arc<Version>,
    },
}

pub struct NewRun {
    /// If a run acts for them, the new run is its child, and has no scope that it lacks.
    pub caller: Caller,
    pub plan: Plan,
    pub input: Object,
    /// In place of the workflow's default agent.
    pub agent: Option<String>,
    /// Another start with the same key, user and workflow finds this run, if it has the same input.
    pub request_key: Option<String>,
    /// Those of the input.
    pub labels: Labels,
}

enum Accepted {
    New(Box<Row>, Option<Seat>),
    /// The id of the run that has the request key.
    Repeat(String),
}

impl Runs {
    /// Returns once the run is on disk. It goes on even if this future is dropped.
    pub async fn start(&self, new: NewRun) -> Result<Watch> {
        let runs = self.clone();
        let watch = tokio::task::spawn_local(async move { runs.accept(new).await }).await??;
        self.0.ledger.sync().await?;
        Ok(watch)
    }

    async fn accept(&self, new: NewRun) -> Result<Watch> {
        let (row, request_key, origin, version) = self.draft(new).await?;
        let line = Line::new(self.0.ledger.sealer(), &row.run.id, Origin::KEY, &origin)?;
        let (runs, bytes) = (self.clone(), line.bytes());
        let subscription = Subscription::new(self, &row.run.id);
        let (row, seat) = match self.0.ledger.write(move |db| runs.store(db, row, request_key, line)).await? {
            Accepted::New(row, seat) => (*row, seat),
            Accepted::Repeat(id) => return self.watch(&id).await,
        };
        let watch = subscription.watch(row.run.clone(), true);
        // It need not wait for the disk: the mark of its first change will.
        match seat {
            Some(seat) => {
                self.launch(seat, Some(Loaded { row, origin, version, entries: Vec::new(), bytes }))
            }
            None => self.announce(&row),
        }
        Ok(watch)
    }

    async fn draft(&self, new: NewRun) -> Result<(Row, Option<[u8; 32]>, Origin, Arc<Version>)> {
        let NewRun { caller, plan, input, agent, request_key, labels } = new;
        let (version, conversation_id) = match plan {
            Plan::Workflow(version) => (version, None),
            Plan::Chat { conversation_id, version } => (version, Some(conversation_id)),
        };
        let (user, workflow) = (&caller.principal, &version.workflow);
        let definitions = self.0.services.definitions.current().await?;
        let agent = agent.or_else(|| workflow.default_agent.clone()).ok_or_else(|| {
            let problem = format!("The workflow \"{}\" has no default agent.", workflow.name);
            Error::field("agent", problem + " Set one in its run policy, and publish it again.")
        })?;
        if definitions.agent(&user.tenant, &agent).is_none() {
            return Err(Error::field("agent", format!("There is no agent \"{agent:.100}\".")));
        }
        if request_key.as_ref().is_some_and(|key| key.is_empty() || key.len() > MAX_REQUEST_KEY_BYTES) {
            return Err(Error::invalid(format!(
                "An idempotency key has 1 to {MAX_REQUEST_KEY_BYTES} bytes."
            )));
        }
        let request_key = request_key
            .map(|key| sha256(json!([user.tenant, user.id, version.workflow_id, key]).to_string()));
        let input_digest = request_key.map(|_| digest(&input));
        let exposure = definitions.workflow(&version.workflow_id).and_then(|it| it.entry.expose.as_ref());
        let input = Data::new(version.accept_inputs(input, exposure)?.into());
        if input.as_raw().get().len() > MAX_INPUT_BYTES {
            return Err(Error::TooLarge(format!("A run's input is at most {} MiB.", MAX_INPUT_BYTES >> 20)));
        }
        let run = Run {
            id: new_id(),
            tenant: user.tenant.clone(),
            workflow_id: version.workflow_id.clone(),
            workflow: workflow.name.clone(),
            version: version.number,
            conversation_id,
            user_id: user.id.clone(),
            user: user.name.clone(),
            agent,
            client: user.client_id.as_ref().or(caller.client_name.as_ref()).cloned(),
            via: caller.via,
            parent_id: user.acting.as_ref().map(|acting| acting.run_id.clone()),
            depth: 0,
            state: State::Queued,
            revision: 1,
            waits: Vec::new(),
            failure_reason: None,
            labels: labels.clone(),
            created_at: Timestamp::now(),
            started_at: None,
            completed_at: None,
            output: None,
        };
        let origin = Origin {
            caller: Remembered::of(user),
            client_name: caller.client_name,
            ip: caller.ip,
            country: caller.country,
            input,
            labels,
            workflow: run.conversation_id.is_some().then(|| Box::new(workflow.clone())),
        };
        let concurrency = workflow.concurrency;
        let row = Row { run, concurrency, input_digest, round: 0, busy: Duration::ZERO, output_key: None };
        Ok((row, request_key, origin, version))
    }

    /// On the writer's thread, so that of two starts with one key the second finds the first, and counts for nothing.
    fn store(
        &self,
        db: &Db<'_>,
        mut row: Row,
        request_key: Option<[u8; 32]>,
        origin: Line,
    ) -> Result<Accepted> {
        if let Some(key) = request_key
            && let Some(earlier) = rows::select(db, "request_key = ?", [key])?.pop()
        {
            if earlier.input_digest != row.input_digest {
                return Err(Error::Conflict(
                    "This idempotency key has started a run with other inputs. Use a new key.".into(),
                ));
            }
            return Ok(Accepted::Repeat(earlier.run.id));
        }
        if let Some(parent) = &row.run.parent_id {
            let parent = rows::get(db, parent)?.run;
            if parent.state == State::Cancelled {
                return Err(Error::Conflict("The run that asks for this one has been cancelled.".into()));
            }
            if parent.depth >= MAX_DEPTH {
                return Err(Error::invalid(format!("Runs can start runs at most {MAX_DEPTH} levels deep.")));
            }
            row.run.depth = parent.depth + 1;
        }
        let seat = self.0.queue.admit(self, &row)?;
        if seat.is_some() {
            row.begin();
        }
        rows::insert(db, &row, request_key)?;
        rows::append(db, &row.run.id, &[origin])?;
        Ok(Accepted::New(Box::new(row), seat))
    }
}

/// The same in whatever order the keys come.
fn digest(input: &Object) -> String {
    let mut input = Value::Object(input.clone());
    input.sort_all_objects();
    hex::encode(sha256(input.to_string()))
}
