//! Reserving before a request, and settling after it.

use std::cell::Cell;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::ledger::Account;
use super::{Payer, Usage, UsageLimit};
use crate::error::{Error, Result};
use crate::store::{Db, Store, entries, tenants};
use crate::time::Timestamp;
use crate::workflows::models::Model;

/// A reply that is allowed less is not worth asking for.
const MIN_OUTPUT_TOKENS: u32 = 32;
/// For requests under way to settle, which nearly always frees most of what they reserved.
const MAX_WAIT: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Meter(Arc<Shared>);

struct Shared {
    store: Store,
    under_way: Mutex<Vec<Weak<Hold>>>,
    settled: watch::Sender<()>,
}

/// An estimate that is in the ledger.
struct Hold {
    account: Account,
    reserved: Usage,
    settled: watch::Sender<()>,
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.settled.send_replace(());
    }
}

pub struct Reservation {
    store: Store,
    /// None once it is settled.
    hold: Option<Arc<Hold>>,
    /// The estimate of the input alone.
    unanswered: Usage,
    observed: Cell<Option<Usage>>,
    /// What the reply may have.
    pub output_tokens: u32,
    /// The refusal of the limit that lowered that, for a reply that runs into it.
    pub shortened_by: Option<String>,
}

impl Meter {
    pub fn new(store: Store) -> Self {
        Self(Arc::new(Shared { store, under_way: Mutex::default(), settled: watch::Sender::new(()) }))
    }

    pub async fn reserve(
        &self,
        payer: &Payer,
        model: &Model,
        input: u32,
        output: u32,
    ) -> Result<Reservation> {
        let (mut settled, deadline) = (self.0.settled.subscribe(), Instant::now() + MAX_WAIT);
        let model = Arc::new(model.clone());
        loop {
            let day = Timestamp::now().0.date_naive();
            let account = Account { payer: payer.clone(), model: model.name.clone(), day };
            let (meter, model, may_wait) = (self.clone(), model.clone(), Instant::now() < deadline);
            let reserve =
                move |db: &Db<'_>| meter.try_to_reserve(db, account, &model, (input, output), may_wait);
            if let Some(reservation) = self.0.store.write(reserve).await? {
                return Ok(reservation);
            }
            timeout_at(deadline, settled.changed()).await.ok();
        }
    }

    /// None if it should be tried again once another request has settled.
    fn try_to_reserve(
        &self,
        db: &Db<'_>,
        account: Account,
        model: &Model,
        (input, wanted): (u32, u32),
        may_wait: bool,
    ) -> Result<Option<Reservation>> {
        let mut under_way = self.0.under_way.lock();
        under_way.retain(|hold| hold.strong_count() > 0);
        let (mut output, mut shortened_by) = (wanted, None);
        let limits = entries::all::<UsageLimit>(db)?;
        for limit in limits.iter().filter(|limit| tenants::reaches(&limit.tenant, &account.payer.tenant)) {
            let Some(allowance) = limit.allowance(db, &account)? else { continue };
            let used = allowance.total(db)?;
            let fits = |output| limit.allows(used + model.price(input, 0, output));
            if fits(output) {
                continue;
            }
            let mut holds = under_way.iter().filter_map(Weak::upgrade);
            if may_wait && holds.any(|hold| allowance.includes(&hold.account)) {
                return Ok(None);
            }
            let refusal = limit.refusal(used, account.day);
            if !fits(MIN_OUTPUT_TOKENS.min(wanted)) {
                return Err(Error::Throttled(refusal));
            }
            (output, shortened_by) = (largest(fits), Some(refusal));
        }
        let reserved = model.price(input, 0, output);
        account.enter(db, reserved)?;
        let hold = Arc::new(Hold { account, reserved, settled: self.0.settled.clone() });
        under_way.push(Arc::downgrade(&hold));
        Ok(Some(Reservation {
            store: self.0.store.clone(),
            hold: Some(hold),
            unanswered: model.price(input, 0, 0),
            observed: Cell::new(None),
            output_tokens: output,
            shortened_by,
        }))
    }
}

async fn correct(store: Store, hold: Arc<Hold>, used: Usage) -> Result<()> {
    store.write(move |db| hold.account.enter(db, used - hold.reserved)).await
}

/// The largest number that fits, where all below it do.
fn largest(fits: impl Fn(u32) -> bool) -> u32 {
    (0..u32::BITS).rev().fold(0, |found, bit| if fits(found | 1 << bit) { found | 1 << bit } else { found })
}

impl Reservation {
    /// Notes what the request has used so far.
    pub fn observe(&self, used: Usage) {
        self.observed.set(Some(used));
    }

    /// A request that got no answer is free.
    pub async fn settle(mut self) -> Result<Usage> {
        let used = self.observed.get().unwrap_or_default();
        if let Some(hold) = self.hold.take() {
            correct(self.store.clone(), hold, used).await?;
        }
        Ok(used)
    }
}

impl Drop for Reservation {
    /// A request that is cancelled counts as far as it got. If that cannot be written, its estimate stays.
    fn drop(&mut self) {
        if let (Some(hold), Ok(runtime)) = (self.hold.take(), tokio::runtime::Handle::try_current()) {
            let used = self.observed.get().unwrap_or(self.unanswered);
            runtime.spawn(correct(self.store.clone(), hold, used));
        }
    }
}
