//! Calls that wait for people's approval.

use super::clearance::Held;
use super::record::Record;
use super::{Gateway, Shelf};
use crate::sources::{Code, Failure, Output, Peer};

impl Gateway {
    pub(super) async fn await_approval(
        &self,
        _shelf: &Shelf,
        _held: Held<'_>,
        _peer: &Peer,
        _record: &mut Record<'_>,
    ) -> Result<Output, Failure> {
        Err(Failure::new(Code::Denied, "This call needs an approval that cannot be asked for."))
    }
}
