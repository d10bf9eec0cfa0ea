//! Starting or reading a run by another way than a workflow's tools. Their rules hold all the same.
//!
//! Nothing is forwarded: whoever opens the call has it cleared, does the work, and closes it.

mod reading;
mod start;

use serde_json::value::{RawValue, to_raw_value};

pub use self::start::Start;
use super::record::Record;
use super::{Gateway, Shelf};
use crate::error::Result;
use crate::json::Object;
use crate::sources::{Failure, Output, Peer};

/// It goes on record however it ends.
pub struct OpenCall<'a> {
    gateway: &'a Gateway,
    shelf: &'a Shelf,
    name: &'a str,
    arguments: Box<RawValue>,
    record: Record<'a>,
}

impl Gateway {
    pub async fn open_call<'a>(
        &'a self,
        shelf: &'a Shelf,
        name: &'a str,
        arguments: &Object,
    ) -> Result<OpenCall<'a>> {
        let arguments = to_raw_value(arguments)?;
        let mut record = Record::open(&self.activities, &shelf.caller, "tools/call", name).await;
        record.begin_trace(&Peer::default());
        Ok(OpenCall { gateway: self, shelf, name, arguments, record })
    }
}

impl OpenCall<'_> {
    /// Hands `reply` back once it is on record.
    pub async fn close(mut self, reply: Result<String, Failure>) -> Result<String, Failure> {
        if !self.record.has_arguments() {
            self.record.set_arguments(self.arguments.get().to_owned()).await;
        }
        Ok(self.record.close(reply.map(Output::Text)).await?.text().to_owned())
    }
}
