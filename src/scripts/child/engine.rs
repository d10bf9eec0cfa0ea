//! One script in a JavaScript context of its own.

use std::path::Path;
use std::rc::Rc;

use boa_engine::builtins::promise::PromiseState;
use boa_engine::module::IdleModuleLoader;
use boa_engine::optimizer::OptimizerOptions;
use boa_engine::{Context, JsError, JsNativeError, JsObject, JsResult, JsValue, Script, Source};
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
            settled(returned)?.to_json(context)
        };
        call().map(Option::unwrap_or_default).map_err(describe)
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

fn describe(error: JsError) -> String {
    error.to_string().replace(" (native)", "")
}
