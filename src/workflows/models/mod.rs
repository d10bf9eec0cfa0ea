//! Asking models.
//!
//! Nothing is sent without an [`Errand`], which states the data's labels and who pays. Every request passes
//! [`Models::persist`], where a model that is not cleared for the labels is refused and the usage is reserved.

mod calls;
mod message;
mod model;
mod schemas;
mod trial;
mod wire;

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

pub use self::message::{Delta, Errand, Labels, Message, Reply, Request, Said, ToolCall, ToolSpec};
pub use self::model::{BYTES_PER_TOKEN, Dialect, Model, ModelKind, Provider};
pub use self::trial::ModelTrial;
use self::wire::{Body, Draft, Fault};
use super::definition::Definitions;
use super::usage::{Meter, Reservation, Usage};
use crate::error::{Error, Result};
use crate::outbound::Outbound;
use crate::store::Cached;
use crate::store::entries::Stored;

/// A model and its fallbacks.
const MAX_MODELS_TRIED: usize = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A server that asks for more has failed.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const MAX_PROBLEM_BYTES: usize = 1000;

#[derive(Clone)]
pub struct Models {
    definitions: Cached<Definitions>,
    outbound: Outbound,
    meter: Meter,
}

impl Models {
    pub fn new(definitions: Cached<Definitions>, outbound: Outbound) -> Self {
        Self { meter: Meter::new(definitions.store().clone()), definitions, outbound }
    }

    /// The chat model of this name, or else the default one.
    pub async fn choose(&self, tenant: &str, name: Option<&str>) -> Result<Arc<Stored<Model>>> {
        choose(&*self.definitions.current().await?, tenant, name).cloned()
    }

    /// An embedding model that may see data with these labels: the default one if it may.
    pub async fn embedder(&self, tenant: &str, labels: &Labels) -> Result<Option<Arc<Stored<Model>>>> {
        let definitions = self.definitions.current().await?;
        let cleared = definitions
            .models(tenant)
            .filter(|model| model.kind == ModelKind::Embedding && model.uncleared(labels).is_empty());
        Ok(cleared.min_by_key(|model| !model.default).cloned())
    }

    /// One turn of `model`, or of a fallback if it fails.
    pub async fn ask(
        &self,
        model: &Arc<Stored<Model>>,
        request: Request<'_>,
        errand: Errand<'_>,
        hear: &dyn Fn(Delta<'_>),
    ) -> Result<Reply> {
        let mut problems = match self.ask_one(model, request, errand, hear).await {
            Err(Error::Upstream(problem)) => vec![problem],
            outcome => return outcome,
        };
        let definitions = self.definitions.current().await?;
        let mut tried = vec![model];
        while let Some(last) = tried.last().filter(|_| tried.len() < MAX_MODELS_TRIED)
            && let Some(name) = &last.fallback
        {
            let outcome = match choose(&definitions, &last.tenant, Some(name)) {
                Ok(next) if tried.iter().any(|earlier| earlier.id == next.id) => break,
                Ok(next) => {
                    tried.push(next);
                    self.ask_one(next, request, errand, hear).await
                }
                Err(missing) => {
                    problems.push(missing.to_string());
                    break;
                }
            };
            match outcome {
                Err(Error::Upstream(problem) | Error::Forbidden(problem)) => problems.push(problem),
                outcome => return outcome,
            }
        }
        Err(Error::Upstream(problems.join(" Its fallback did not help. ")))
    }

    async fn ask_one(
        &self,
        model: &Stored<Model>,
        request: Request<'_>,
        errand: Errand<'_>,
        hear: &dyn Fn(Delta<'_>),
    ) -> Result<Reply> {
        let body = Body::chat(model, request)?;
        let input = body.estimated_tokens();
        let output = model.output_tokens().min(request.max_output_tokens.unwrap_or(u32::MAX));
        let attempt = async |reservation: &Reservation| {
            let has_spoken = Cell::new(false);
            let heard = |draft: &Draft, text: &str| {
                reservation.observe(draft.usage(model, input));
                if !text.is_empty() {
                    has_spoken.set(true);
                    hear(Delta::Text(text));
                }
            };
            let draft = wire::chat(&self.outbound, model, &body, reservation.output_tokens, heard).await;
            let draft = draft.and_then(|draft| calls::settle(draft, model, request));
            // Text is taken back if the attempt failed, or if it turned out to be a call.
            if has_spoken.get() && !draft.as_ref().is_ok_and(|draft| !draft.said.text.is_empty()) {
                hear(Delta::Restart);
            }
            Ok((draft?, reservation.shortened_by.clone()))
        };
        let ((Draft { said, cut_off, .. }, shortened_by), usage) =
            self.persist(model, errand, (input, output), attempt).await?;
        match shortened_by {
            Some(limit) if cut_off => Err(Error::Throttled(limit)),
            _ => Ok(Reply { said, cut_off, model: model.name.clone(), usage }),
        }
    }

    /// One vector for each text.
    pub async fn embed(
        &self,
        model: &Stored<Model>,
        texts: &[&str],
        errand: Errand<'_>,
    ) -> Result<Vec<Vec<f32>>> {
        let body = Body::embedding(model, texts);
        let input = body.estimated_tokens();
        let attempt = async |reservation: &Reservation| {
            let (vectors, counted) = wire::embed(&self.outbound, model, &body).await?;
            reservation.observe(model.price(counted.unwrap_or(input), 0, 0));
            Ok(vectors)
        };
        Ok(self.persist(model, errand, (input, 0), attempt).await?.0)
    }

    /// Makes attempts until one succeeds or no more are worth it. The usage is that of all of them.
    async fn persist<T>(
        &self,
        model: &Stored<Model>,
        errand: Errand<'_>,
        (input_tokens, output_tokens): (u32, u32),
        attempt: impl AsyncFn(&Reservation) -> Result<T, Fault>,
    ) -> Result<(T, Usage)> {
        model.check_cleared(errand.labels)?;
        let (mut usage, mut retries) = (Usage::default(), 0);
        loop {
            let reservation = self.meter.reserve(errand.payer, model, input_tokens, output_tokens).await?;
            let outcome = attempt(&reservation).await;
            usage = usage + reservation.settle().await?;
            let fault = match outcome {
                Ok(value) => return Ok((value, usage)),
                Err(fault) => fault,
            };
            let backoff = FIRST_PAUSE.mul_f64(f64::from(1 << retries) * (1.0 + fastrand::f64() / 4.0));
            let pause = fault.retry_after.unwrap_or(backoff.min(LONGEST_PAUSE));
            if !fault.is_passing || retries >= model.max_retries || pause > LONGEST_PAUSE {
                return Err(failure(model, &fault, retries));
            }
            retries += 1;
            tokio::time::sleep(pause).await;
        }
    }
}

/// The chat model of this name, or else the default one.
pub fn choose<'a>(
    definitions: &'a Definitions,
    tenant: &str,
    name: Option<&str>,
) -> Result<&'a Arc<Stored<Model>>> {
    let mut all: Vec<_> = definitions.models(tenant).filter(|model| model.kind == ModelKind::Chat).collect();
    let has_default = all.iter().any(|model| model.default);
    all.retain(|model| name.map_or(model.default == has_default, |name| model.name == name));
    let how = "Add one under Models in the console, or as [[models]] in the config file.";
    all.dedup_by_key(|model| model.name.clone());
    match (&all[..], name) {
        ([], Some(name)) => Err(Error::invalid(format!("There is no chat model \"{name}\". {how}"))),
        ([], None) => Err(Error::invalid(format!("No model is configured. {how}"))),
        ([_, _, ..], None) if !has_default => Err(Error::invalid(
            "There are several models. Name one as the agent's or step's `model`, or set `default` on one.",
        )),
        ([first, ..], _) => Ok(first),
    }
}

fn failure(model: &Model, fault: &Fault, retries: u32) -> Error {
    // Servers quote the key that they refuse.
    let secrets = model.headers.values().map(|value| value.expose().trim()).chain(model.key());
    let secrets = secrets.filter_map(|secret| secret.rsplit(' ').next()).filter(|secret| secret.len() >= 8);
    let mut problem =
        secrets.fold(fault.problem.clone(), |problem, secret| problem.replace(secret, "[secret]"));
    problem.truncate(problem.floor_char_boundary(MAX_PROBLEM_BYTES));
    let mut message = format!("The model \"{}\" {}.", model.name, problem.trim_end_matches(['.', '\n']));
    if let Some(pause) = fault.retry_after {
        message += &format!(" It asks to wait {} s.", pause.as_secs_f64().ceil());
    }
    if retries > 0 {
        message += &format!(" It was asked {} times.", retries + 1);
    }
    // Without the server's words, which may quote the prompt.
    tracing::warn!(model = model.name, retries, "A model {}", problem.split(':').next().unwrap_or_default());
    Error::Upstream(message)
}
