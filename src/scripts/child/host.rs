//! A script's two ways out, `console` and `fetch`. Both lead to the server.

use std::sync::atomic::{AtomicUsize, Ordering};

use boa_engine::native_function::NativeFunctionPointer;
use boa_engine::{Context, JsArgs, JsError, JsNativeError, JsResult, JsValue, NativeFunction, Source};
use serde_json::Value;

use super::{receive, send};
use crate::scripts::MAX_TEXT_BYTES;
use crate::scripts::protocol::{MAX_LOG_LINES, Report};

static LINES_LOGGED: AtomicUsize = AtomicUsize::new(0);

pub(super) fn install(context: &mut Context) -> JsResult<()> {
    let natives = [log as NativeFunctionPointer, fetch]
        .map(|native| NativeFunction::from_fn_ptr(native).to_js_function(context.realm()).into());
    let define_globals = context.eval(Source::from_bytes(include_str!("globals.js")))?;
    define_globals.to_object(context)?.call(&JsValue::undefined(), &natives, context).map(drop)
}

pub(super) fn start_run() {
    LINES_LOGGED.store(0, Ordering::Relaxed);
}

/// Leaves more than the server keeps, so that it can still recognise a secret across its own cut.
pub(super) fn shorten(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(2 * MAX_TEXT_BYTES));
    text
}

/// Each line leaves at once, so that it is on record even if the script is then stopped.
fn log(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let line = match LINES_LOGGED.fetch_add(1, Ordering::Relaxed) + 1 {
        ..MAX_LOG_LINES => shorten(arguments.get_or_undefined(0).to_string(context)?.to_std_string_lossy()),
        MAX_LOG_LINES => "(The rest of the log is left out.)".into(),
        _ => return Ok(JsValue::undefined()),
    };
    send(&Report::Log(line)).map_err(JsError::from_rust)?;
    Ok(JsValue::undefined())
}

fn fetch(_: &JsValue, arguments: &[JsValue], context: &mut Context) -> JsResult<JsValue> {
    let request = arguments.get_or_undefined(0).to_json(context)?.unwrap_or_default();
    let exchange = || -> std::io::Result<Result<Value, String>> {
        send(&Report::Fetch(serde_json::from_value(request)?))?;
        Ok(serde_json::from_str(&receive()?)?)
    };
    match exchange().map_err(JsError::from_rust)? {
        Ok(response) => JsValue::from_json(&response, context),
        Err(problem) => Err(JsNativeError::typ().with_message(format!("fetch failed: {problem}")).into()),
    }
}
