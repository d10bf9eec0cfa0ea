//! Writes values in OpenAPI's parameter styles.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::catalog::operation::http::{Notation, Style};

const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ALL_BUT_SLASHES: &AsciiSet = &ALL_BUT_UNRESERVED.remove(b'/');
/// `&`, `;` and `#` would end a value in a query, and `+` would become a space.
const ALL_BUT_RESERVED: &AsciiSet = &without(ALL_BUT_UNRESERVED, b":/?[]@!$'()*,=");
/// Many servers do not decode cookies, so only what a cookie cannot hold is encoded.
const NOT_IN_COOKIES: &AsciiSet = &without(ALL_BUT_UNRESERVED, b"!#$&'()*+/:<=>?@[]^`{|}");
const NOT_IN_ENCODED_COOKIES: &AsciiSet = &NOT_IN_COOKIES.remove(b'%');
/// Enough for a 128-bit integer. Without a limit, `1e999` would grow two hundredfold.
const MAX_EXPANDED_DIGITS: usize = 40;

const fn without(set: &AsciiSet, bytes: &[u8]) -> AsciiSet {
    match bytes {
        [] => set.union(AsciiSet::EMPTY),
        [first, rest @ ..] => without(&set.remove(*first), rest),
    }
}

/// Which characters of a value are percent-encoded.
#[derive(Clone, Copy)]
pub struct Escape(Option<&'static AsciiSet>);

impl Escape {
    pub const NOTHING: Self = Self(None);
    pub const COMPONENT: Self = Self(Some(ALL_BUT_UNRESERVED));
    pub const SEGMENTS: Self = Self(Some(ALL_BUT_SLASHES));

    pub fn query(notation: Notation) -> Self {
        Self(Some(if notation.allow_reserved { ALL_BUT_RESERVED } else { ALL_BUT_UNRESERVED }))
    }

    pub fn cookie(notation: Notation) -> Self {
        Self(Some(if notation.allow_reserved { NOT_IN_ENCODED_COOKIES } else { NOT_IN_COOKIES }))
    }

    pub fn apply(self, text: &str) -> Cow<'_, str> {
        self.0.map_or(text.into(), |set| utf8_percent_encode(text, set).into())
    }
}

/// A value as one piece of text: a string as it is, a number in plain digits, and anything nested as JSON.
pub fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Number(number) => plain_digits(number.as_str()),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}

/// `2.1e7` and `21000000.0` are integers to a schema, but not to most servers.
fn plain_digits(number: &str) -> Cow<'_, str> {
    let Some((mantissa, exponent)) = number.split_once(['e', 'E']) else {
        let integer =
            number.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
        return integer.map_or(number, |(whole, _)| whole).into();
    };
    let Ok(exponent) = exponent.parse::<i16>() else { return number.into() };
    let (sign, mantissa) = mantissa.split_at(usize::from(mantissa.starts_with('-')));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.len() + fraction.len() + usize::from(exponent.unsigned_abs()) > MAX_EXPANDED_DIGITS {
        return number.into();
    }
    let zeros = "0".repeat(exponent.unsigned_abs().into());
    let digits = format!("{zeros}{whole}{fraction}{zeros}");
    let (whole, fraction) =
        digits.split_at((zeros.len() + whole.len()).saturating_add_signed(exponent.into()));
    let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
    let fraction = fraction.trim_end_matches('0');
    format!("{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." }).into()
}

/// A list's items, or any other value by itself.
pub fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The value as it stands in a path or a header, or after the `=` of a parameter that is not exploded.
pub fn joined<'v>(value: &'v Value, notation: Notation, escape: Escape) -> Cow<'v, str> {
    let separator = match notation.style {
        Style::Json => return escape.apply(&value.to_string()).into_owned().into(),
        Style::Label if notation.explode => ".".into(),
        Style::SpaceDelimited => escape.apply(" "),
        Style::PipeDelimited => escape.apply("|"),
        Style::TabDelimited => escape.apply("\t"),
        _ => ",".into(),
    };
    let escaped = |value: &'v Value| match plain(value) {
        Cow::Borrowed(text) => escape.apply(text),
        Cow::Owned(text) => escape.apply(&text).into_owned().into(),
    };
    let pieces: Vec<Cow<'_, str>> = match value {
        Value::Array(items) => items.iter().map(escaped).collect(),
        Value::Object(fields) => {
            let link = if notation.explode { "=" } else { &separator };
            fields
                .iter()
                .map(|(key, field)| format!("{}{link}{}", escape.apply(key), escaped(field)).into())
                .collect()
        }
        scalar => return escaped(scalar),
    };
    pieces.join(&separator).into()
}

/// Gives `emit` each name, which is not escaped yet, and each value, which is.
pub fn pairs(
    name: &str,
    value: &Value,
    notation: Notation,
    escape: Escape,
    emit: &mut dyn FnMut(&str, &str),
) {
    let mut emit_each = |name: &str, value: &Value| {
        each(value).iter().for_each(|item| emit(name, &escape.apply(&plain(item))));
    };
    match value {
        _ if notation.style == Style::DeepObject => deep_pairs(name, value, escape, emit),
        _ if notation.style == Style::Json || !notation.explode => {
            emit(name, &joined(value, notation, escape))
        }
        Value::Object(fields) => {
            fields
                .iter()
                .filter(|(_, field)| !field.is_null())
                .for_each(|(key, field)| emit_each(key, field));
        }
        _ => emit_each(name, value),
    }
}

/// OpenAPI defines one level of `a[b]=c`. Below that, this is what Rails, PHP, Express and Stripe read.
fn deep_pairs(name: &str, value: &Value, escape: Escape, emit: &mut dyn FnMut(&str, &str)) {
    match value {
        _ if is_empty(value) => emit(name, ""),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| deep_pairs(&format!("{name}[{key}]"), field, escape, emit));
        }
        Value::Array(items) => {
            let name = name.trim_end_matches("[]");
            let is_flat = !items.iter().any(|item| item.is_object() || item.is_array());
            for (at, item) in items.iter().enumerate() {
                deep_pairs(
                    &if is_flat { format!("{name}[]") } else { format!("{name}[{at}]") },
                    item,
                    escape,
                    emit,
                );
            }
        }
        scalar => emit(name, &escape.apply(&plain(scalar))),
    }
}

pub fn is_empty(value: &Value) -> bool {
    value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|fields| fields.is_empty())
}

/// Adds `name=value` to a query, a form or a cookie header.
pub fn append(text: &mut String, separator: &str, name: &str, value: &str) {
    let separator = if text.is_empty() { "" } else { separator };
    text.extend([separator, &Escape::COMPONENT.apply(name), "=", value]);
}
