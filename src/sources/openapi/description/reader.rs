//! One pass over a description: it follows references, collects warnings and counts its work.

use std::cell::{Cell, RefCell};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Description;
use crate::error::{Error, Result};

const MAX_REFERENCE_CHAIN: usize = 64;
const MAX_WARNINGS: usize = 100;
const MAX_WARNING_BYTES: usize = 400;
/// References let a small file describe endless work. A step is about one schema or property looked at.
const FREE_STEPS: usize = 2_000_000;
const STEPS_PER_VALUE: usize = 16;
const BYTES_PER_STEP: usize = 32;

pub struct Reader<'d> {
    description: &'d Description,
    steps_left: Cell<usize>,
    /// The operation that is being read.
    subject: RefCell<String>,
    warnings: RefCell<Vec<Warning>>,
}

struct Warning {
    message: String,
    first_subject: String,
    last_subject: String,
    others: usize,
}

impl<'d> Reader<'d> {
    pub fn new(description: &'d Description) -> Self {
        let steps_left = Cell::new(FREE_STEPS + STEPS_PER_VALUE * description.values);
        Self { description, steps_left, subject: RefCell::default(), warnings: RefCell::default() }
    }

    pub fn root(&self) -> &'d Value {
        self.description.documents[0].content.as_ref().unwrap_or(&Value::Null)
    }

    pub fn is_swagger(&self) -> bool {
        self.root().get("openapi").is_none()
    }

    /// What `value` stands for, past any references. Null, with a warning, if they lead nowhere.
    pub fn follow(&self, mut value: &'d Value) -> &'d Value {
        for _ in 0..MAX_REFERENCE_CHAIN {
            match self.target(value) {
                Some(target) => value = target,
                None => return value,
            }
        }
        self.warn(format!("A chain of references loops, or is longer than {MAX_REFERENCE_CHAIN}."));
        &Value::Null
    }

    pub fn field(&self, value: &'d Value, key: &str) -> &'d Value {
        self.follow(&value[key])
    }

    /// What the `$ref` of `value` points at, if it has one. Null, with a warning, if that is nothing.
    pub fn target(&self, value: &Value) -> Option<&'d Value> {
        let reference = value.get("$ref")?.as_str()?;
        self.spend(1, reference.len());
        Some(self.look_up(reference).unwrap_or_else(|problem| {
            self.warn(problem);
            &Value::Null
        }))
    }

    fn look_up(&self, reference: &str) -> Result<&'d Value, String> {
        let (number, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let number = if number.is_empty() { Some(0) } else { number.parse().ok() };
        let document = number.and_then(|number| self.description.documents.get(number));
        let document = document.ok_or_else(|| format!("The reference {reference} is not a URL."))?;
        let content = document.content.as_ref().map_err(String::clone)?;
        // Bundlers percent-encode pointers, and people do not.
        let found = content.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
        found.or_else(|| content.pointer(pointer)).ok_or_else(|| {
            let file = if number == Some(0) { "" } else { &document.name };
            format!("The reference {file}#{pointer} points at nothing.")
        })
    }

    /// Counts `steps`, and the handling of `bytes`.
    pub fn spend(&self, steps: usize, bytes: usize) {
        self.steps_left.update(|left| left.saturating_sub(steps + bytes / BYTES_PER_STEP));
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps_left.get() == 0
    }

    pub fn check_work(&self) -> Result<()> {
        if self.is_exhausted() {
            return Err(Error::TooLarge(
                "The description's references multiply into far more than its size suggests. Simplify them."
                    .into(),
            ));
        }
        Ok(())
    }

    pub fn turn_to(&self, subject: &str) {
        subject[..subject.floor_char_boundary(MAX_WARNING_BYTES)].clone_into(&mut self.subject.borrow_mut());
    }

    /// Notes a flaw, once however many operations have it.
    pub fn warn(&self, message: impl AsRef<str>) {
        let message = message.as_ref();
        let message = &message[..message.floor_char_boundary(MAX_WARNING_BYTES)];
        let (mut warnings, subject) = (self.warnings.borrow_mut(), self.subject.borrow());
        let has_room = warnings.len() <= MAX_WARNINGS;
        match warnings.iter_mut().find(|known| known.message == message) {
            Some(known) if known.last_subject != *subject => {
                known.others += 1;
                known.last_subject.clone_from(&subject);
            }
            None if has_room => warnings.push(Warning {
                message: message.to_owned(),
                first_subject: subject.clone(),
                last_subject: subject.clone(),
                others: 0,
            }),
            _ => {}
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let word = |(at, Warning { message, first_subject, others, .. }): (usize, &Warning)| match others {
            _ if at == MAX_WARNINGS => format!("There are more warnings than these {MAX_WARNINGS}."),
            _ if first_subject.is_empty() => message.clone(),
            0 => format!("{first_subject}: {message}"),
            _ => format!("{first_subject} and {others} more: {message}"),
        };
        self.warnings.borrow().iter().enumerate().map(word).collect()
    }
}

/// Empty unless `value` is a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Empty unless `value` is an object.
pub fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Empty unless `value` is a string, or a number, which is what YAML makes of an unquoted `404`.
pub fn text(value: &Value) -> &str {
    match value {
        Value::String(text) => text,
        Value::Number(number) => number.as_str(),
        _ => "",
    }
}

/// A boolean, quoted or not.
pub fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| text(value).parse().ok())
}

pub fn is_set(value: &Value) -> bool {
    flag(value) == Some(true)
}
