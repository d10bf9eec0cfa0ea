//! Which runs go now. The database has the queue; this is its order, rebuilt at each start.
//!
//! A free seat goes to the tenant that has the fewest runs going, and there to the workflow that has the fewest. Those
//! that are level take turns. A workflow's own runs go in the order in which they came.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::rows::Row;
use super::{Entry, RunSettings, Runs};
use crate::error::{Error, Result};
use crate::time::Timestamp;

pub(super) struct Queue {
    pub settings: RunSettings,
    order: Mutex<Order>,
    emptied: Notify,
}

#[derive(Default)]
struct Order {
    is_open: bool,
    tenants: HashMap<String, Tenant>,
    queued: HashSet<String>,
    seated: HashMap<String, Seated>,
    /// Counts the seats that have been given.
    turn: u64,
    /// By tenant, within the latest period. Kept only if there is a limit on them.
    starts: HashMap<String, VecDeque<Timestamp>>,
}

/// The least goes next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    running: u32,
    last_turn: u64,
}

struct Tenant {
    share: Share,
    queued: u32,
    /// By workflow.
    lanes: HashMap<String, Lane>,
}

struct Lane {
    share: Share,
    /// That of the newest version among its runs.
    limit: (u32, Option<u32>),
    queued: VecDeque<String>,
}

struct Seated {
    live: Arc<Live>,
    /// It is queued again when it leaves its seat.
    again: bool,
}

/// How the rest of the server reaches a run that is being executed.
#[derive(Default)]
pub(super) struct Live {
    pub cancelled: CancellationToken,
    pub woken: Notify,
    /// By key. Some are not on record yet.
    pub shown: Mutex<HashMap<String, Arc<Entry>>>,
}

/// The right to execute a run, which only one holds at a time. Dropping it lets the next run go.
pub(super) struct Seat {
    pub runs: Runs,
    pub id: String,
    pub live: Arc<Live>,
    pub turn: u64,
    tenant: String,
    lane: String,
}

impl Drop for Seat {
    fn drop(&mut self) {
        let queue = &self.runs.0.queue;
        queue.order.lock().vacate(self);
        queue.emptied.notify_waiters();
        self.runs.fill_seats();
    }
}

impl Queue {
    pub fn new(settings: RunSettings) -> Self {
        Self { settings, order: Mutex::default(), emptied: Notify::new() }
    }

    pub fn set_open(&self, is_open: bool) {
        self.order.lock().is_open = is_open;
    }

    /// Counts a new run against its tenant's limits, and seats it if it can go at once.
    pub fn admit(&self, runs: &Runs, row: &Row) -> Result<Option<Seat>> {
        let (mut order, run, settings) = (self.order.lock(), &row.run, &self.settings);
        let most = settings.max_queued_per_tenant.get();
        if order.tenants.get(&run.tenant).is_some_and(|tenant| tenant.queued >= most) {
            return Err(Error::Throttled(format!("{most} runs are queued. Try again when some have gone.")));
        }
        if let Some(most) = settings.max_per_period {
            let starts = order.starts.entry(run.tenant.clone()).or_default();
            while starts.pop_front_if(|start| *start + settings.period() <= run.created_at).is_some() {}
            if let Some(at) = starts.len().checked_sub(most.get() as usize) {
                return Err(Error::Throttled(format!(
                    "At most {most} runs can be started in {} seconds. Try again in {} seconds.",
                    settings.period_seconds,
                    (starts[at] + settings.period()).time_left().as_secs() + 1
                )));
            }
            starts.push_back(run.created_at);
        }
        let can_go = order.has_room(settings) && {
            let tenant = order.tenants.get(&run.tenant);
            let lane = tenant.and_then(|tenant| tenant.lanes.get(&run.workflow_id));
            let has_room = |lane: &Lane| row.concurrency.is_none_or(|most| lane.share.running < most);
            tenant.is_none_or(|tenant| tenant.has_room(settings))
                && lane.is_none_or(|lane| lane.queued.is_empty() && has_room(lane))
        };
        Ok(can_go.then(|| {
            order.enqueue(row);
            order.seat(runs, run.tenant.clone(), run.workflow_id.clone())
        }))
    }

    /// For a run that an earlier server started.
    pub fn count_start(&self, tenant: String, time: Timestamp) {
        self.order.lock().starts.entry(tenant).or_default().push_back(time);
    }

    /// Has the run executed from its latest state, whatever it is doing now.
    pub fn push(&self, row: &Row) {
        let mut order = self.order.lock();
        match order.seated.get_mut(&row.run.id) {
            Some(seated) => {
                seated.again = true;
                seated.live.woken.notify_one();
            }
            None => order.enqueue(row),
        }
    }

    pub fn next_seat(&self, runs: &Runs) -> Option<Seat> {
        let (mut order, settings) = (self.order.lock(), &self.settings);
        if order.queued.is_empty() || !order.has_room(settings) {
            return None;
        }
        let tenants =
            order.tenants.iter().filter(|(_, tenant)| tenant.queued > 0 && tenant.has_room(settings));
        let lanes = tenants.flat_map(|(name, tenant)| {
            let ready = tenant.lanes.iter().filter(|(_, lane)| lane.is_ready());
            ready.map(move |(id, lane)| (tenant.share, lane.share, name, id))
        });
        let (tenant, lane) = lanes.min().map(|(.., tenant, lane)| (tenant.clone(), lane.clone()))?;
        Some(order.seat(runs, tenant, lane))
    }

    pub fn live(&self, id: &str) -> Option<Arc<Live>> {
        self.order.lock().seated.get(id).map(|seated| seated.live.clone())
    }

    /// Returns once no run is being executed.
    pub async fn drain(&self) {
        loop {
            let emptied = self.emptied.notified();
            if self.order.lock().seated.is_empty() {
                return;
            }
            emptied.await;
        }
    }
}

impl Tenant {
    fn has_room(&self, settings: &RunSettings) -> bool {
        self.share.running < settings.max_running_per_tenant.get()
    }
}

impl Lane {
    fn is_ready(&self) -> bool {
        !self.queued.is_empty() && self.limit.1.is_none_or(|most| self.share.running < most)
    }
}

impl Order {
    fn has_room(&self, settings: &RunSettings) -> bool {
        self.is_open && self.seated.len() < settings.max_running.get() as usize
    }

    fn enqueue(&mut self, Row { run, concurrency, .. }: &Row) {
        if !self.queued.insert(run.id.clone()) {
            return;
        }
        let (share, limit) = (Share { running: 0, last_turn: self.turn }, (run.version, *concurrency));
        let new_tenant = || Tenant { share, queued: 0, lanes: HashMap::new() };
        let tenant = self.tenants.entry(run.tenant.clone()).or_insert_with(new_tenant);
        let new_lane = || Lane { share, limit, queued: VecDeque::new() };
        let lane = tenant.lanes.entry(run.workflow_id.clone()).or_insert_with(new_lane);
        lane.limit = lane.limit.max(limit);
        lane.queued.push_back(run.id.clone());
        tenant.queued += 1;
    }

    /// Seats the first run of a lane that has one.
    fn seat(&mut self, runs: &Runs, tenant_name: String, lane_id: String) -> Seat {
        self.turn += 1;
        let tenant = self.tenants.get_mut(&tenant_name).expect("it has a run");
        let lane = tenant.lanes.get_mut(&lane_id).expect("it has a run");
        for share in [&mut tenant.share, &mut lane.share] {
            *share = Share { running: share.running + 1, last_turn: self.turn };
        }
        tenant.queued -= 1;
        let (id, live) = (lane.queued.pop_front().expect("it has a run"), Arc::<Live>::default());
        self.queued.remove(&id);
        self.seated.insert(id.clone(), Seated { live: live.clone(), again: false });
        Seat { runs: runs.clone(), id, live, turn: self.turn, tenant: tenant_name, lane: lane_id }
    }

    fn vacate(&mut self, seat: &Seat) {
        let tenant = self.tenants.get_mut(&seat.tenant).expect("it has a run");
        let lane = tenant.lanes.get_mut(&seat.lane).expect("it has a run");
        tenant.share.running -= 1;
        lane.share.running -= 1;
        // A cancelled run may have been retried meanwhile.
        if self.seated.remove(&seat.id).is_some_and(|it| it.again || it.live.cancelled.is_cancelled()) {
            self.queued.insert(seat.id.clone());
            lane.queued.push_back(seat.id.clone());
            tenant.queued += 1;
        }
        if lane.share.running == 0 && lane.queued.is_empty() {
            tenant.lanes.remove(&seat.lane);
        }
        if tenant.lanes.is_empty() {
            self.tenants.remove(&seat.tenant);
        }
    }
}
