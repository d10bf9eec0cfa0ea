//! Tokens and cost: what was used, and the limits on it.
//!
//! A request is entered in the ledger at the most that it can cost before it is sent, in the transaction that
//! checks the limits, and corrected when it ends. So requests at the same time cannot pass a limit together, and
//! one that a crash interrupts stays counted.

mod amounts;
mod ledger;
mod limit;
mod meter;
mod report;

pub use self::amounts::{Cost, Payer, Usage};
pub(super) use self::ledger::forget_run;
pub use self::limit::UsageLimit;
pub(super) use self::meter::{Meter, Reservation};
pub use self::report::{Standing, UsageQuery, UsageReport, of_run, report, standings};
