//! Which parts of an MCP result are protocol and which are data. What is not known here is data.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde::Deserialize;

use super::{Pass, Place, Scope};
use crate::masking::edit::{self, Edit};

/// MCP's own structure goes no deeper than this.
pub(super) const MAX_DEPTH: usize = 8;

/// What a content block says about its payload.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    is_media: bool,
    is_declared_text: bool,
}

impl Block {
    /// Reads the object that `json` starts with.
    pub fn read(json: &str) -> Self {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Declared {
            r#type: String,
            mime_type: Option<String>,
        }
        let declared =
            Declared::deserialize(&mut serde_json::Deserializer::from_str(json)).unwrap_or_default();
        Self {
            is_media: matches!(declared.r#type.as_str(), "image" | "audio"),
            is_declared_text: declared.mime_type.is_some_and(|mime| mime.starts_with("text/")),
        }
    }
}

/// The scope of a key's value, if MCP defines the key. A rule for a field `name` or `text` means the data's
/// own, not these.
pub(super) fn scope_under(key: &str, block: impl FnOnce() -> Block) -> Option<Scope> {
    Some(match key {
        "content" | "contents" | "messages" | "resource" | "annotations" | "result" | "error" | "task" => {
            Scope::Envelope
        }
        "type" | "mimeType" | "role" | "audience" | "priority" | "lastModified" | "size" | "isError"
        | "code" | "resultType" | "requestState" | "nextCursor" | "progressToken" | "progress" | "total"
        | "taskId" | "status" | "createdAt" | "lastUpdatedAt" | "ttl" | "ttlMs" | "pollInterval"
        | "pollIntervalMs" | "cacheScope" => Scope::Protocol,
        "blob" => Scope::Blob { is_declared_text: block().is_declared_text },
        "data" if block().is_media => Scope::Protocol,
        "data" | "text" | "structuredContent" | "uri" | "name" | "title" | "description" | "message"
        | "statusMessage" | "_meta" => Scope::Data,
        _ => return None,
    })
}

impl Pass<'_> {
    pub(super) fn blob(&mut self, base64: &str, is_declared_text: bool, edits: &mut Vec<Edit>) {
        let place = Place { scope: Scope::Data, label: "" };
        let Ok(bytes) = STANDARD_NO_PAD.decode(base64.replace(['\r', '\n', '='], "")) else {
            return self.decoded(base64, place, edits);
        };
        let text = String::from_utf8_lossy(&bytes);
        if matches!(text, Cow::Owned(_)) && !is_declared_text {
            return;
        }
        let inner = self.document(&text, Scope::Data);
        if let Some(&Edit { reason, .. }) = inner.first() {
            edits.push(Edit {
                range: 0..base64.len(),
                text: STANDARD.encode(&*edit::apply(&text, &inner)),
                reason,
            });
        }
    }
}
