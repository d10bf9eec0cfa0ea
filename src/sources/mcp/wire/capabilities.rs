//! Which questions a client can answer. These are all the capabilities that Toolgate can relay.

use std::sync::OnceLock;

use serde_json::{Value, json};

use super::Members;
use crate::json::Object;

const FORM: u8 = 1;
const URL: u8 = 1 << 1;
const SAMPLING: u8 = 1 << 2;
const SAMPLING_TOOLS: u8 = 1 << 3;
const SAMPLING_CONTEXT: u8 = 1 << 4;
const ROOTS: u8 = 1 << 5;
const ROOT_CHANGES: u8 = 1 << 6;

/// Each bit with its place in a capabilities object.
const PLACES: [(u8, &str, Option<&str>); 7] = [
    (FORM, "elicitation", Some("form")),
    (URL, "elicitation", Some("url")),
    (SAMPLING, "sampling", None),
    (SAMPLING_TOOLS, "sampling", Some("tools")),
    (SAMPLING_CONTEXT, "sampling", Some("context")),
    (ROOTS, "roots", None),
    (ROOT_CHANGES, "roots", Some("listChanged")),
];

/// One byte, so that it fits in a session id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Capabilities(pub u8);

impl Capabilities {
    pub const ALL: Self = Self(u8::MAX);

    pub fn read(declared: &Members<'_>) -> Self {
        let is_declared = |name, part: Option<&str>| match part {
            Some(part) => declared.object(name).json(part).is_some_and(|value| value != "false"),
            None => declared.json(name).is_some(),
        };
        let bits: u8 =
            PLACES.iter().filter(|(_, name, part)| is_declared(name, *part)).map(|place| place.0).sum();
        // A bare `elicitation` means forms.
        Self(if bits & URL == 0 && is_declared("elicitation", None) { bits | FORM } else { bits })
    }

    pub fn without_roots(self) -> Self {
        Self(self.0 & !(ROOTS | ROOT_CHANGES))
    }

    pub fn to_json(self) -> &'static str {
        static WRITTEN: [OnceLock<String>; 256] = [const { OnceLock::new() }; 256];
        WRITTEN[usize::from(self.0)].get_or_init(|| Value::Object(self.to_object()).to_string())
    }

    fn to_object(self) -> Object {
        let mut declared = Object::new();
        for (bit, name, part) in PLACES.into_iter().filter(|place| self.0 & place.0 != 0) {
            let capability = declared.entry(name).or_insert_with(|| json!({}));
            if let Some(part) = part {
                capability[part] = if bit == ROOT_CHANGES { json!(true) } else { json!({}) };
            }
        }
        declared
    }

    pub fn can_answer(self, method: &str, params: &Members<'_>) -> bool {
        let needed = match method {
            "elicitation/create" if params.text("mode").as_deref() == Some("url") => URL,
            "elicitation/create" => FORM,
            "sampling/createMessage" if params.json("tools").is_some() => SAMPLING_TOOLS,
            "sampling/createMessage" => SAMPLING,
            "roots/list" => ROOTS,
            _ => return false,
        };
        self.0 & needed != 0
    }
}
