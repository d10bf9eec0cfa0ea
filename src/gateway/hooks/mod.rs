//! The hook stage.

use super::record::Record;
use super::subject::Subject;
use crate::json::Object;
use crate::sources::{Code, Failure};

#[derive(Default)]
pub struct Hooks {}

impl Hooks {
    /// Returns the arguments, if a hook changed them.
    pub(super) async fn on_call(
        &self,
        _subject: &Subject<'_>,
        _record: &mut Record<'_>,
    ) -> Result<Option<Object>, Failure> {
        Err(Failure::new(Code::Denied, "A hook could not be run."))
    }
}
