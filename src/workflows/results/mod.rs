//! Large results. A model is shown a preview and a handle, and reads the rest through three built-in tools.
//!
//! A result is stored sealed, with its labels, under its owner: a run or a conversation. For any other owner its
//! handle does not exist. No tool here answers with more than [`inline_bytes`] of it.

mod passages;
mod search;
mod summary;

use std::sync::Arc;

use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::search::Vectors;
use super::models::{Errand, Labels, Model, Models, ToolSpec};
use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::store::entries::Stored;
use crate::store::{Db, Json, Store, sha256};

const MAX_INLINE_BYTES: usize = 8 * 1024;
const MIN_INLINE_BYTES: usize = 512;

/// The most of a result that `model` is shown at once.
pub fn inline_bytes(model: &Model) -> usize {
    (model.input_bytes() / 8).clamp(MIN_INLINE_BYTES, MAX_INLINE_BYTES)
}

#[derive(Clone)]
pub struct Results {
    store: Store,
    models: Models,
    vectors: Arc<Vectors>,
}

/// What a built-in tool answered, with the labels of the result that it read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Read {
    pub text: String,
    pub labels: Labels,
}

enum Task {
    Read(ReadResult),
    Search(SearchResult),
    Summarize(SummarizeResult),
}

#[derive(Deserialize, JsonSchema)]
struct ReadResult {
    handle: String,
    /// The byte to start at.
    #[serde(default)]
    offset: Option<usize>,
    /// How many bytes to read. The default is as many as fit.
    #[serde(default)]
    length: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct SearchResult {
    handle: String,
    /// Words, names or ids to look for.
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct SummarizeResult {
    handle: String,
    /// What the summary should tell.
    #[serde(default)]
    focus: Option<String>,
}

pub fn tools() -> Vec<ToolSpec> {
    vec![
        ToolSpec::of::<ReadResult>("read_result", "Reads a slice of a large result, by its handle."),
        ToolSpec::of::<SearchResult>(
            "search_result",
            "Finds the passages of a large result that best match a query.",
        ),
        ToolSpec::of::<SummarizeResult>(
            "summarize_result",
            "Summarizes a large result. Slower than searching it.",
        ),
    ]
}

impl Results {
    pub fn new(store: Store, models: Models) -> Self {
        Self { store, models, vectors: Arc::new(Vectors::new()) }
    }

    /// `text` itself if it is small enough for `model`, or else a preview and a handle. The same text gets the
    /// same handle, so a resumed run shows the model what it saw before.
    pub async fn show(&self, owner: &str, text: String, labels: &Labels, model: &Model) -> Result<String> {
        let room = inline_bytes(model);
        if text.len() <= room {
            return Ok(text);
        }
        let (owner, labels, sealer) = (owner.to_owned(), labels.clone(), self.store.clone());
        let prepare = move || -> Result<_> {
            let digest = sha256(serde_json::to_vec(&(&owner, &labels, sha256(&text)))?);
            let handle = format!("res_{}", hex::encode(&digest[..6]));
            let sealed = sealer.sealer().seal(&context(&owner, &handle), text.as_bytes())?;
            Ok((preview(&handle, &text, room), (owner, handle, Json(labels), sealed)))
        };
        let (preview, row) = tokio::task::spawn_blocking(prepare).await??;
        let insert =
            "INSERT OR IGNORE INTO large_results (owner, handle, labels, sealed) VALUES (?, ?, ?, ?)";
        self.store.write(move |db| Ok(db.execute(insert, row)?)).await?;
        Ok(preview)
    }

    /// Runs one of [`tools`] for `model`. `Invalid` and `NotFound` errors are for the model to read.
    pub async fn call(
        &self,
        owner: &str,
        tool: &str,
        mut arguments: Object,
        model: &Arc<Stored<Model>>,
        errand: Errand<'_>,
    ) -> Result<Read> {
        numbers_from_text(&mut arguments);
        let arguments = Value::Object(arguments);
        let task = match tool {
            "read_result" => Task::Read(json::from_input(arguments)?),
            "search_result" => Task::Search(json::from_input(arguments)?),
            "summarize_result" => Task::Summarize(json::from_input(arguments)?),
            _ => return Err(Error::not_found("tool")),
        };
        let (Task::Read(ReadResult { handle, .. })
        | Task::Search(SearchResult { handle, .. })
        | Task::Summarize(SummarizeResult { handle, .. })) = &task;
        let (text, labels) = self.load(owner, handle).await?;
        model.check_cleared(&labels)?;
        // The query and the focus are the model's words, which may hold anything that it has seen.
        let errand = Errand { labels: &(&labels | errand.labels), ..errand };
        let room = inline_bytes(model);
        let text = match task {
            Task::Read(read) => {
                slice(&text, read.offset.unwrap_or(0), read.length.unwrap_or(room).min(room))?
            }
            Task::Search(search) => self.search(text, search.query, room, errand).await?,
            Task::Summarize(summary) => {
                self.summarize(text, summary.focus.unwrap_or_default(), model, errand).await?
            }
        };
        Ok(Read { text, labels })
    }

    async fn load(&self, owner: &str, handle: &str) -> Result<(Arc<str>, Labels)> {
        let (owner, handle) = (owner.to_owned(), handle.trim().to_owned());
        let load = move |db: &Db<'_>| {
            let query = "SELECT labels, sealed FROM large_results WHERE owner = ? AND handle = ?";
            let row = db.query_row(query, (&owner, &handle), |row| row.try_into()).optional()?;
            let unknown =
                || Error::NotFound("There is no such result. Pass a `handle` as a preview gave it.".into());
            let (Json(labels), sealed): (_, Vec<u8>) = row.ok_or_else(unknown)?;
            let bytes = db.sealer.unseal(&context(&owner, &handle), &sealed)?;
            Ok((String::from_utf8_lossy(&bytes).into(), labels))
        };
        self.store.read(load).await
    }
}

/// Deletes the results of a run or a conversation.
pub fn forget(db: &Db<'_>, owner: &str) -> Result<()> {
    db.prepare_cached("DELETE FROM large_results WHERE owner = ?")?.execute([owner])?;
    Ok(())
}

/// What the results that belong to runs take up.
pub fn bytes_of_runs(db: &Db<'_>) -> Result<i64> {
    let sum = "SELECT coalesce(sum(length(sealed)), 0) FROM large_results
               WHERE owner NOT IN (SELECT id FROM conversations)";
    Ok(db.query_row(sum, [], |row| row.get(0))?)
}

fn context(owner: &str, handle: &str) -> String {
    format!("result {handle} of {owner}")
}

/// Small models quote their numbers.
pub fn numbers_from_text(arguments: &mut Object) {
    for (_, value) in arguments.iter_mut().filter(|(name, _)| ["offset", "length"].contains(&name.as_str())) {
        if let Some(number) = value.as_str().and_then(|text| text.trim().parse::<usize>().ok()) {
            *value = number.into();
        }
    }
}

/// The end is shown too, since that is where totals and the next page's cursor are.
fn preview(handle: &str, text: &str, room: usize) -> String {
    let preview = json!({
        "note": "This result is too large to show. Use search_result, read_result or summarize_result on its handle.",
        "handle": handle,
        "bytes": text.len(),
        "start": text[..text.floor_char_boundary(room / 5)],
        "end": text[text.ceil_char_boundary(text.len() - room / 20)..],
    });
    preview.to_string()
}

/// About `length` bytes of `text` from `offset`, under a line that says where they are.
pub fn slice(text: &str, offset: usize, length: usize) -> Result<String> {
    if offset >= text.len() {
        return Err(Error::invalid(format!("The offset is past the end: there are {} bytes.", text.len())));
    }
    let start = text.floor_char_boundary(offset);
    let end = text.ceil_char_boundary(start.saturating_add(length.max(1)).min(text.len()));
    Ok(passages::quote(text, start..end))
}
