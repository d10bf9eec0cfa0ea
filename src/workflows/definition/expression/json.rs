//! CEL values as JSON text.
//!
//! This is a CEL function that is wrapped around each expression, since the library applies its limits on
//! loops only to evaluations whose result it converts itself, and that would round the numbers.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use cel::ExecutionError;
use cel::common::types::{CelList, CelMap, CelNull, CelOptional, CelString};
use cel::common::value::{CowVal, Val};
use cel::objects::{Key, Value};
use serde::ser::{Error, Serialize, Serializer};

use super::data::{self, Fields};

/// No expression can spell it.
pub(super) const FUNCTION: &str = "@json";
pub(super) const MAX_VALUE_BYTES: usize = 64 * 1024 * 1024;

/// Gives null for an empty optional.
pub(super) fn to_text<'b, 'v>(values: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    let value = values[0].as_ref();
    if value.downcast_ref::<CelOptional>().is_some_and(|optional| optional.option().is_none()) {
        return Ok(CowVal::owned(CelNull));
    }
    let failed = |why: &dyn ToString| ExecutionError::function_error(FUNCTION, why.to_string());
    let mut text = Bounded(Vec::new());
    serde_json::to_writer(&mut text, &Json(value)).map_err(|error| failed(&error))?;
    Ok(CowVal::owned(CelString::from(String::from_utf8(text.0).map_err(|error| failed(&error))?)))
}

struct Json<'b, 'v>(&'b (dyn Val + 'v));

impl Serialize for Json<'_, '_> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let value = self.0;
        if let Some(text) = value.downcast_ref::<CelString>() {
            return output.serialize_str(text.inner());
        }
        if let Some(list) = value.downcast_ref::<CelList>() {
            return output.collect_seq(list.inner().iter().map(|item| Json(&**item)));
        }
        if let Some(fields) = value.downcast_ref::<Fields>() {
            return output.collect_map(fields.in_order().map(|(name, field)| (name, Json(field))));
        }
        if let Some(map) = value.downcast_ref::<CelMap>() {
            let entries = map.inner().iter().map(|(key, field)| (Key::from(key.clone()), Json(&**field)));
            return output.collect_map(entries.collect::<BTreeMap<_, _>>());
        }
        if let Some(optional) = value.downcast_ref::<CelOptional>() {
            return optional.option().map(Json).serialize(output);
        }
        if let Some(digits) = data::digits(value) {
            return digits.serialize(output);
        }
        match Value::try_from(value) {
            Ok(Value::Null) => output.serialize_unit(),
            Ok(Value::Bool(value)) => output.serialize_bool(value),
            Ok(Value::Int(whole)) => output.serialize_i64(whole),
            Ok(Value::UInt(whole)) => output.serialize_u64(whole),
            Ok(Value::Float(number)) if number.is_finite() => output.serialize_f64(number),
            Ok(Value::Float(_)) => Err(Error::custom("it is infinite or not a number")),
            Ok(Value::Timestamp(time)) => time.serialize(output),
            Ok(Value::Duration(length)) => output.collect_str(&format_args!("{}s", length.as_seconds_f64())),
            Ok(Value::Bytes(bytes)) => output.serialize_str(&BASE64_STANDARD.encode(&**bytes)),
            _ => Err(Error::custom(format!("JSON has no {}", value.get_type().name()))),
        }
    }
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > MAX_VALUE_BYTES {
            return Err(io::Error::other(format!("its value is larger than {} MiB", MAX_VALUE_BYTES >> 20)));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
