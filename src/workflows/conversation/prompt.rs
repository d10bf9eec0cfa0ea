//! A step's prompt, and the values in it that are too large to show.

use serde_json::{Value, json};

use super::Conversation;
use crate::error::{Error, Result};
use crate::workflows::definition::Expression;
use crate::workflows::results::{self, inline_bytes};
use crate::workflows::runs::Stop;

/// A prompt has room for values as large as this many results together.
const ROOM_IN_RESULTS: usize = 3;

impl Conversation<'_> {
    pub(super) async fn prompt(&self) -> Result<String, Stop> {
        let (task, template, scope) = (self.task, &self.task.step().prompt, self.task.scope());
        self.model.check_cleared(&task.labels())?;
        let mut values = Vec::new();
        let take = |expression: &Expression, text| {
            values.push((expression.text().to_owned(), text));
            String::new()
        };
        template.render_text(&scope, take).map_err(Stop::failed)?;
        let (mut room, mut shown) = (ROOM_IN_RESULTS * inline_bytes(&self.model), Vec::new());
        for (name, text) in values {
            if text.len() <= room.max(inline_bytes(&self.model)) {
                room = room.saturating_sub(text.len());
                shown.push(text);
            } else {
                let preview =
                    task.services().results.show(self.owner(), text, &task.labels(), &self.model).await?;
                shown.push(format!(
                    "[Too large to show. Its name for read_context is {}.] {preview}",
                    json!(name)
                ));
            }
        }
        let mut shown = shown.into_iter();
        template.render_text(&scope, |_, _| shown.next().unwrap_or_default()).map_err(Stop::failed)
    }

    /// Only what the prompt holds can be read, so the task has its labels already.
    pub(super) fn read_context(&self, name: &str, offset: usize, length: Option<usize>) -> Result<String> {
        let template = &self.task.step().prompt;
        let Some(expression) = template.expressions().find(|expression| expression.text() == name.trim())
        else {
            let names: Vec<&str> = template.expressions().map(Expression::text).collect();
            return Err(Error::NotFound(format!(
                "The prompt has no such value. It has these: {}",
                json!(names)
            )));
        };
        let text = match expression.evaluate(&self.task.scope()).map_err(Error::invalid)?.unwrap_or_default()
        {
            Value::String(text) => text,
            other => other.to_string(),
        };
        let room = inline_bytes(&self.model);
        results::slice(&text, offset, length.unwrap_or(room).min(room))
    }
}
