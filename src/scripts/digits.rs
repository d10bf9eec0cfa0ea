//! JavaScript rounds every number to about 16 digits. Those that a script only passed on get theirs back.

use std::collections::HashMap;

use serde_json::{Number, Value};

use crate::json::Object;

/// A number of no more characters than this comes through JavaScript with its value intact.
const SAFE_CHARS: usize = 15;

/// By what JavaScript makes of them. None where it makes the same of two.
type LongNumbers<'a> = HashMap<Option<u64>, Option<&'a Number>>;

/// Fails if the script moved a number that can no longer be told from another.
pub fn restore_digits(returned: &mut Object, given: &Object) -> Result<(), String> {
    let mut long = LongNumbers::new();
    given.values().for_each(|value| collect(value, &mut long));
    returned.iter_mut().try_for_each(|(key, value)| restore(value, given.get(key), &long))
}

fn rounded(number: &Number) -> Option<u64> {
    // Adding zero turns -0 into 0.
    number.as_f64().map(|float| (float + 0.0).to_bits())
}

fn collect<'a>(value: &'a Value, long: &mut LongNumbers<'a>) {
    match value {
        Value::Number(number) if number.as_str().len() > SAFE_CHARS => {
            long.entry(rounded(number)).or_insert(Some(number)).take_if(|other| *other != number);
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, long)),
        Value::Object(fields) => fields.values().for_each(|field| collect(field, long)),
        _ => {}
    }
}

/// `given` is what was in the same place.
fn restore(returned: &mut Value, given: Option<&Value>, long: &LongNumbers<'_>) -> Result<(), String> {
    if let Some(given) = given.filter(|given| !given.is_object() && look_alike(returned, given)) {
        given.clone_into(returned);
        return Ok(());
    }
    match returned {
        Value::Object(fields) => fields
            .iter_mut()
            .try_for_each(|(key, field)| restore(field, given.and_then(|given| given.get(key)), long)),
        // In a list that has changed, a position says nothing.
        Value::Array(items) => items.iter_mut().try_for_each(|item| restore(item, None, long)),
        Value::Number(number) => {
            *number = match long.get(&rounded(number)) {
                Some(Some(exact)) => (*exact).clone(),
                Some(None) => {
                    return Err(format!(
                        "The script moved a number near {number}, which JavaScript cannot tell from another."
                    ));
                }
                // The engine writes some whole numbers as 5.0, which an API that wants an integer may refuse.
                None => number
                    .as_str()
                    .strip_suffix(".0")
                    .and_then(|whole| whole.parse().ok())
                    .unwrap_or_else(|| number.clone()),
            };
            Ok(())
        }
        _ => Ok(()),
    }
}

fn look_alike(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => rounded(a) == rounded(b),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| look_alike(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| look_alike(a, b)))
        }
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restored(given: &str, returned: &str) -> Result<String, String> {
        let mut returned = serde_json::from_str(returned).unwrap();
        restore_digits(&mut returned, &serde_json::from_str(given).unwrap())?;
        Ok(serde_json::to_string(&returned).unwrap())
    }

    #[test]
    fn a_number_keeps_its_digits_where_it_was_and_where_it_is_moved_to() {
        assert_eq!(
            restored(
                r#"{"a":1.10,"b":[1,9007199254740993]}"#,
                r#"{"a":1.1,"b":[9007199254740992.0],"c":4.0}"#
            )
            .unwrap(),
            r#"{"a":1.10,"b":[9007199254740993],"c":4}"#
        );
    }

    #[test]
    fn numbers_that_round_alike_may_stay_but_not_move() {
        let given = r#"{"ids":[9007199254740992,9007199254740993]}"#;
        assert_eq!(restored(given, r#"{"ids":[9007199254740992.0,9007199254740992.0]}"#).unwrap(), given);
        assert!(restored(given, r#"{"ids":[9007199254740992.0]}"#).is_err());
    }
}
