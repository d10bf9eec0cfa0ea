//! One script in a JavaScript context of its own.

use std::path::Path;
use std::rc::Rc;

use boa_engine::builtins::promise::PromiseState;
use boa_engine::module::IdleModuleLoader;
use boa_engine::object::builtins::JsDate;
use boa_engine::optimizer::OptimizerOptions;
use boa_engine::property::PropertyKey;
use boa_engine::{Context, JsError, JsNativeError, JsObject, JsResult, JsString, JsValue, Script, Source};
use serde_json::Value;

use super::host;

pub(super) struct Loaded {
    context: Context,
    on_event: JsObject,
}

pub(super) fn check(source: &str) -> Result<(), String> {
    new_context().and_then(|mut context| parse(source, &mut context)).map(drop).map_err(describe)
}

impl Loaded {
    /// Runs the script's top level.
    pub fn new(source: &str) -> Result<Self, String> {
        let load = || {
            let mut context = new_context()?;
            host::install(&mut context)?;
            parse(source, &mut context)?.evaluate(&mut context)?;
            let on_event = context.eval(Source::from_bytes("module.exports?.onEvent"))?.as_callable();
            Ok(on_event.map(|on_event| Self { context, on_event }))
        };
        load().map_err(describe)?.ok_or_else(|| "The script must set `exports.onEvent` to a function.".into())
    }

    pub fn call(&mut self, event: &Value) -> Result<Value, String> {
        let Self { context, on_event } = self;
        let mut call = || {
            let event = JsValue::from_json(event, context)?;
            let returned = on_event.call(&JsValue::undefined(), &[event], context)?;
            context.run_jobs()?;
            let returned = settled(returned)?;
            let mut json = returned.to_json(context)?.unwrap_or_default();
            spell_out_dates(&mut json, &|_| Ok(returned.clone()), context).map(|()| json)
        };
        call().map_err(describe)
    }
}

fn new_context() -> JsResult<Context> {
    // The default loader would let `import()` read files.
    let mut context = Context::builder().module_loader(Rc::new(IdleModuleLoader)).build()?;
    // The optimizer works out constants as it parses, which a syntax check must not wait for.
    context.set_optimizer_options(OptimizerOptions::empty());
    Ok(context)
}

fn parse(source: &str, context: &mut Context) -> JsResult<Script> {
    Script::parse(Source::from_bytes(source).with_path(Path::new("script")), None, context)
}

/// Every job has run by now, so a promise that is pending will stay so.
fn settled(returned: JsValue) -> JsResult<JsValue> {
    match returned.as_promise().map(|promise| promise.state()) {
        None => Ok(returned),
        Some(PromiseState::Fulfilled(value)) => Ok(value),
        Some(PromiseState::Rejected(reason)) => Err(JsError::from_opaque(reason)),
        Some(PromiseState::Pending) => {
            Err(JsNativeError::error().with_message("the promise from onEvent never settles").into())
        }
    }
}

/// The engine makes `{}` of a Date. `JSON.stringify` does not, but takes five times as long.
fn spell_out_dates(
    json: &mut Value,
    original: &dyn Fn(&mut Context) -> JsResult<JsValue>,
    context: &mut Context,
) -> JsResult<()> {
    let member =
        |key: PropertyKey, context: &mut Context| original(context)?.to_object(context)?.get(key, context);
    match json {
        Value::Object(fields) if fields.is_empty() => {
            if let Some(date) = original(context)?.as_object().and_then(|it| JsDate::from_object(it).ok()) {
                *json = date.to_json(context)?.to_json(context)?.unwrap_or_default();
            }
            Ok(())
        }
        Value::Object(fields) => fields.iter_mut().try_for_each(|(key, field)| {
            spell_out_dates(field, &|context| member(JsString::from(&**key).into(), context), context)
        }),
        Value::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
            spell_out_dates(item, &|context| member(index.into(), context), context)
        }),
        _ => Ok(()),
    }
}

fn describe(error: JsError) -> String {
    error.to_string().replace(" (native)", "")
}
