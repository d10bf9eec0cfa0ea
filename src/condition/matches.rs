//! CEL's `matches`. The library's own compiles its pattern each time, which takes longer than a whole call.

use std::sync::{Arc, LazyLock};

use cel::common::types::{CelBool, CelString};
use cel::{Env, ExecutionError};
use quick_cache::sync::Cache;
use regex::Regex;

const MAX_KEPT_PATTERNS: usize = 512;

static COMPILED: LazyLock<Cache<String, Arc<Regex>>> = LazyLock::new(|| Cache::new(MAX_KEPT_PATTERNS));

pub(super) fn declare(env: &mut Env) {
    cel::add_overload!(env, fn matches: (CelString, CelString) -> Result<CelBool>, id = "matches")
        .and_then(|()| cel::add_member_overload!(env, fn matches: (CelString, CelString) -> Result<CelBool>))
        .expect("the library's own is left out");
}

fn matches(text: &CelString<'_>, pattern: &CelString<'_>) -> Result<CelBool, ExecutionError> {
    let regex = COMPILED.get_or_insert_with(pattern.inner(), || Regex::new(pattern.inner()).map(Arc::new));
    let regex = regex.map_err(|error| ExecutionError::function_error("matches", error))?;
    Ok(regex.is_match(text.inner()).into())
}
