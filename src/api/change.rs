//! The Activity of a change that is made through the API.

use std::time::Instant;

use http::StatusCode;
use serde_json::json;

use super::input::RawInput;
use super::reply::Reply;
use super::route::Route;
use crate::activity::{Activities, Activity, Kind, Outcome};
use crate::app::App;
use crate::error::{Error, Result};
use crate::identity::Caller;
use crate::sources::platform::Exposure;
use crate::store::tenants;

pub(super) struct Change<'a> {
    log: &'a Activities,
    activity: Activity,
    /// A reply that may be a credential is not kept.
    keeps_reply: bool,
}

impl<'a> Change<'a> {
    /// Keeps only the names of the fields that were sent, since their values may be secret.
    pub fn new(app: &'a App, route: &Route, caller: &Caller, id: &str, input: &RawInput) -> Self {
        let mut activity = caller.activity(Kind::Change, route.operation_id.clone());
        activity.facts.target_id = (!id.is_empty()).then(|| crate::masking::for_record(id, 200).0);
        let fields: Vec<String> =
            input.fields().unwrap_or_default().into_iter().map(|(field, _)| field).collect();
        app.activities.set_arguments(&mut activity, &json!({ "fields": fields }).to_string());
        let keeps_reply = route.exposure != Exposure::Never && route.status != StatusCode::NO_CONTENT;
        Self { log: &app.activities, activity, keeps_reply }
    }

    /// Records `change` if it is made, or is forbidden. While the log is failing, it is not made.
    pub async fn make(self, change: impl Future<Output = Result<Reply>>) -> Result<Reply> {
        let (Self { log, mut activity, keeps_reply }, started) = (self, Instant::now());
        let was_failing = log.is_failing();
        let slot = log.reserve().await;
        if was_failing {
            activity.outcome = Outcome::InProgress;
            log.write(slot.clone(), Box::new(activity.clone())).await?;
        }
        let result = change.await;
        activity.duration = started.elapsed();
        activity.outcome = match &result {
            Ok(_) => Outcome::Ok,
            Err(Error::Forbidden(_)) => Outcome::Denied,
            Err(_) if was_failing => Outcome::Unavailable,
            Err(_) => return result,
        };
        if let Ok(Reply::Json(reply)) = &result {
            activity.facts.target_id = activity.facts.target_id.or(reply["id"].as_str().map(str::to_owned));
            activity.facts.target_name = reply["name"].as_str().map(str::to_owned);
            // What an instance admin does in a tenant is for that tenant's auditors to see.
            if let Some(tenant) = reply["tenant"].as_str().filter(|tenant| *tenant != tenants::SHARED) {
                activity.tenant = tenant.to_owned();
            }
            if keeps_reply {
                log.set_reply(&mut activity, &reply.to_string());
            }
        }
        let recorded = log.write(slot, Box::new(activity)).await;
        let reply = result?;
        recorded.map_err(|_| {
            Error::Unavailable("The change was made, but the Activity log cannot be written.".into())
        })?;
        Ok(reply)
    }
}
