//! Keeps a conversation within its model's window, by shortening the results that it needs least.

use super::Exchange;
use super::built_ins::READING_TOOLS;
use crate::workflows::models::{Message, Model};
use crate::workflows::results::inline_bytes;

/// How many full slices of large values stay in a conversation. Older ones can be read again.
const SLICES_KEPT: usize = 3;
/// Enough for the handle in a preview.
const KEPT_BYTES: usize = 200;
const NOTE: &str = "… [The rest was here earlier, and has been left out to save room.]";

pub fn bytes_of(messages: &[Message]) -> usize {
    serde_json::to_vec(messages).map_or(0, |json| json.len())
}

/// Leaves the start of a result, and returns the number of bytes saved.
pub fn shorten(text: &mut String) -> usize {
    let (before, end) = (text.len(), text.floor_char_boundary(KEPT_BYTES));
    if end + NOTE.len() < before {
        text.replace_range(end.., NOTE);
    }
    before - text.len()
}

/// The messages of `exchanges`, for a request of which `taken` bytes are spoken for.
pub(super) fn fit(exchanges: &[Exchange], model: &Model, taken: usize) -> Vec<Message> {
    let mut exchanges = exchanges.to_vec();
    let mut read = 0;
    for (age, Exchange { said, outcomes, .. }) in exchanges.iter_mut().rev().enumerate() {
        let slices = said.calls.iter().zip(outcomes).filter(|(call, _)| READING_TOOLS.contains(&&*call.name));
        for text in slices.rev().filter_map(|(_, outcome)| outcome.text.as_mut()) {
            read += text.len();
            // A slice has a heading besides its text.
            if age > 0 && read > SLICES_KEPT * (inline_bytes(model) + KEPT_BYTES) {
                shorten(text);
            }
        }
    }
    let mut messages: Vec<Message> = exchanges.iter().flat_map(Exchange::messages).collect();
    let mut excess = (taken + bytes_of(&messages)).saturating_sub(model.input_bytes());
    for message in &mut messages {
        if let (Message::Tool { text, .. }, 1..) = (message, excess) {
            excess = excess.saturating_sub(shorten(text));
        }
    }
    messages
}
