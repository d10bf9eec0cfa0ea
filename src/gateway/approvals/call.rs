//! The call that a request holds, and what came of it.

use std::net::IpAddr;

use aws_lc_rs::hmac;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edits::Edits;
use crate::activity::Via;
use crate::gateway::Shelf;
use crate::gateway::policies::Progress;
use crate::identity::{Principal, Remembered};
use crate::json::{Object, for_each_scalar};
use crate::sources::{Failure, Output};
use crate::store::Sealer;

const MAX_ARGUMENT_BYTES: usize = 1 << 20;

/// As the caller gets it: masked, if it is a result.
pub type Answer = Result<Output, Failure>;

#[derive(Serialize, Deserialize)]
pub(in crate::gateway) struct StoredCall {
    pub caller: Remembered,
    pub via: Via,
    pub client_name: Option<String>,
    pub ip: Option<IpAddr>,
    pub country: Option<String>,
    pub toolset: Option<String>,
    pub arguments: Object,
    pub progress: Progress,
    pub edits: Edits,
}

impl StoredCall {
    pub fn new(shelf: &Shelf, arguments: Object, progress: Progress) -> Self {
        let caller = &shelf.caller;
        Self {
            caller: Remembered::of(&caller.principal),
            via: caller.via,
            client_name: caller.client_name.clone(),
            ip: caller.ip,
            country: caller.country.clone(),
            toolset: shelf.toolset().map(|toolset| toolset.name.clone()),
            arguments,
            progress,
            edits: Edits::default(),
        }
    }
}

/// The same for every repeat of a call, in whatever order its keys come. Keyed, so that it cannot be used to
/// guess the arguments.
pub(super) fn digest(sealer: &Sealer, caller: &Principal, tool_id: &str, arguments: &Object) -> hmac::Tag {
    let mut call = json!([caller.tenant, caller.id, caller.client_id, tool_id, arguments]);
    call.sort_all_objects();
    for_each_scalar(&mut call, &trim_zeros);
    hmac::sign(&sealer.signing_key("approval requests"), call.to_string().as_bytes())
}

/// `3000.0` repeats `3000`.
fn trim_zeros(scalar: &mut Value) {
    let Value::Number(number) = scalar else { return };
    if number.as_str().contains('.') && !number.as_str().contains(['e', 'E']) {
        *number =
            number.as_str().trim_end_matches('0').trim_end_matches('.').parse().unwrap_or(number.clone());
    }
}

pub(super) fn check_size(arguments: &Object) -> Result<(), Failure> {
    if serde_json::to_vec(arguments).is_ok_and(|json| json.len() <= MAX_ARGUMENT_BYTES) {
        return Ok(());
    }
    Err(Failure::invalid_arguments("A call that needs approval can have at most 1 MiB of arguments."))
}
