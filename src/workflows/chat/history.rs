//! What a model is told of the earlier turns. It is bounded, so a turn of a long chat costs no more than one of a
//! short chat.

use super::transcript::{self, Transcript};
use crate::error::Result;
use crate::store::Db;
use crate::workflows::conversation::{Exchange, bytes_of, shorten};
use crate::workflows::models::{Labels, Message, Model, Said};

const MAX_BYTES: usize = 96 * 1024;
/// Results in older turns are shortened.
const TURNS_IN_FULL: usize = 2;
/// Turns leave this many at a time, so that the start of the request stays the same, and providers can cache it.
const TURNS_DROPPED_TOGETHER: usize = 8;
const GAP: &str = "[The turns before this one have been left out to save room.]";
const UNANSWERED: &str = "[This turn was stopped.]";

#[derive(Default)]
pub(super) struct History {
    pub messages: Vec<Message>,
    pub labels: Labels,
}

/// The other half of the window is for the turn itself.
pub(super) fn room_in(model: &Model) -> usize {
    MAX_BYTES.min(model.input_bytes() / 2)
}

/// The latest turns before the run `turn_id` that fit in `room` bytes.
pub(super) fn read(db: &Db<'_>, conversation_id: &str, turn_id: &str, mut room: usize) -> Result<History> {
    let query =
        "SELECT run_id FROM transcripts WHERE conversation_id = ? AND run_id < ? ORDER BY run_id DESC";
    let ids: Vec<String> = db
        .prepare_cached(query)?
        .query_map([conversation_id, turn_id], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let (mut turns, mut labels) = (Vec::new(), Labels::new());
    for (age, id) in ids.iter().enumerate() {
        let transcript = transcript::load(db, id)?.unwrap_or_default();
        let mut messages = messages_of(&transcript);
        if age >= TURNS_IN_FULL || bytes_of(&messages) > room {
            shorten_results(&mut messages);
        }
        let Some(left) = room.checked_sub(bytes_of(&messages)) else { break };
        labels.extend(transcript.labels);
        turns.push(messages);
        room = left;
    }
    let dropped = (ids.len() - turns.len()).next_multiple_of(TURNS_DROPPED_TOGETHER);
    turns.truncate(ids.len().saturating_sub(dropped).max(turns.len().div_ceil(2)));
    let has_gap = turns.len() < ids.len();
    let mut messages: Vec<Message> = turns.into_iter().rev().flatten().collect();
    if let Some(Message::User(first)) = messages.first_mut().filter(|_| has_gap) {
        *first = format!("{GAP}\n\n{first}");
    }
    Ok(History { messages, labels })
}

/// They end with the model's words, since some servers insist that it and the user take turns.
fn messages_of(transcript: &Transcript) -> Vec<Message> {
    if transcript.prompt.is_empty() {
        return Vec::new();
    }
    let mut messages = vec![Message::User(transcript.prompt.clone())];
    messages.extend(transcript.exchanges.iter().flat_map(Exchange::messages));
    if !matches!(messages.last(), Some(Message::Assistant(_))) {
        let words = format!("{} {UNANSWERED}", transcript.speaking);
        messages.push(Message::Assistant(Said::words(words.trim())));
    }
    messages
}

fn shorten_results(messages: &mut [Message]) {
    for message in messages {
        if let Message::Tool { text, .. } = message {
            shorten(text);
        }
    }
}
