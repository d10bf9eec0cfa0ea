//! Activities as the lines of a file.

use serde_json::Value;

use super::Recorded;
use crate::error::Result;

/// Fields of an Activity, as JSON names them.
const COLUMNS: [&str; 19] = [
    "id",
    "time",
    "tenant",
    "kind",
    "action",
    "user",
    "client",
    "via",
    "ip",
    "resource",
    "tool",
    "targetId",
    "targetName",
    "outcome",
    "durationMicros",
    "upstreamMicros",
    "arguments",
    "decisions",
    "reply",
];

/// A spreadsheet runs a cell that starts with one of these. Some read the full-width forms as the same.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Clone, Copy)]
pub enum Format {
    JsonLines,
    Csv,
}

impl Format {
    pub fn header(self) -> Vec<u8> {
        match self {
            Self::JsonLines => Vec::new(),
            // Without the byte order mark, Excel does not read it as UTF-8.
            Self::Csv => format!("\u{feff}{}\r\n", COLUMNS.join(",")).into_bytes(),
        }
    }

    pub fn lines(self, activities: &[Recorded]) -> Result<Vec<u8>> {
        let mut lines = Vec::new();
        for activity in activities {
            match self {
                Self::JsonLines => {
                    serde_json::to_writer(&mut lines, activity)?;
                    lines.push(b'\n');
                }
                Self::Csv => {
                    let fields = serde_json::to_value(activity)?;
                    lines.extend(
                        COLUMNS.map(|column| cell(&fields[column])).join(",").bytes().chain(*b"\r\n"),
                    );
                }
            }
        }
        Ok(lines)
    }
}

/// Always quoted, so that a spreadsheet that splits on semicolons or tabs finds no cell inside a text.
fn cell(value: &Value) -> String {
    let text = match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let guard = if text.trim_start().starts_with(FORMULA_STARTS) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
