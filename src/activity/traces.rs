//! OpenTelemetry traces of calls, sent by OTLP over HTTP. A span holds no argument and no reply.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use anyhow::ensure;
use http::HeaderValue;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{SpanBuilder, SpanKind, Status, TraceContextExt, TracerProvider};
use opentelemetry::{Context, KeyValue};
use opentelemetry_otlp::{SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{Sampler, SdkTracer, SdkTracerProvider};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Activity, Outcome};
use crate::outbound::{self, Outbound};
use crate::store::Secret;

pub const TRACEPARENT: &str = "traceparent";
const EXPORT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TraceSettings {
    /// An OTLP/HTTP collector, such as `http://localhost:4318`. Without a path, `/v1/traces` is added.
    pub endpoint: String,
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    /// The share of calls that are traced, of those whose client has not decided. The default is 1.
    pub sample_ratio: Option<f64>,
    /// The default is `toolgate`.
    pub service_name: Option<String>,
}

pub struct Traces {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
}

impl Traces {
    /// Blocks, so call it off the async threads.
    pub fn start(settings: &TraceSettings, outbound: &Outbound) -> anyhow::Result<Self> {
        let ratio = settings.sample_ratio.unwrap_or(1.0);
        ensure!((0.0..=1.0).contains(&ratio), "give a `sample_ratio` from 0 to 1");
        let mut endpoint = outbound::parse_url("endpoint", &settings.endpoint)?;
        if endpoint.path() == "/" {
            endpoint.set_path("/v1/traces");
        }
        let client = outbound.blocking_client(&endpoint)?.timeout(EXPORT_TIMEOUT);
        let client = client.default_headers(outbound::secret_headers(&settings.headers)?).build()?;
        let exporter = SpanExporter::builder().with_http().with_http_client(client).with_endpoint(endpoint);
        let service = Resource::builder()
            .with_service_name(settings.service_name.clone().unwrap_or_else(|| "toolgate".into()))
            .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter.build()?)
            .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(ratio))))
            .with_resource(service.build())
            .build();
        Ok(Self { tracer: provider.tracer("toolgate"), provider })
    }

    /// Sends the spans that wait. Blocks for at most `timeout`.
    pub fn stop(&self, timeout: Duration) {
        if let Err(error) = self.provider.shutdown_with_timeout(timeout) {
            tracing::warn!("The last spans were not sent: {error}");
        }
    }

    /// A `traceparent` that is malformed starts a new trace, as one that is missing does.
    pub fn begin(&self, activity: &mut Activity, traceparent: Option<&str>) -> Trace {
        let carrier =
            HashMap::<String, String>::from_iter(traceparent.map(|id| (TRACEPARENT.into(), id.into())));
        let parent = TraceContextPropagator::new().extract_with_context(&Context::new(), &carrier);
        let span = SpanBuilder::from_name(activity.action.clone()).with_kind(SpanKind::Server);
        let call = parent.with_span(span.start_with_context(&self.tracer, &parent));
        let ids = call.span().span_context().clone();
        activity.facts.trace_id = ids.is_sampled().then(|| ids.trace_id().to_string());
        Trace { tracer: self.tracer.clone(), call }
    }
}

/// The span of one call.
pub struct Trace {
    tracer: SdkTracer,
    call: Context,
}

/// The span of a call's wait for its upstream. It ends when it is dropped.
pub struct Forwarding(Context);

impl Trace {
    pub fn forward(&self, resource: &str) -> Forwarding {
        let span = SpanBuilder::from_name(format!("forward {resource}")).with_kind(SpanKind::Client);
        Forwarding(self.call.with_span(span.start_with_context(&self.tracer, &self.call)))
    }

    pub fn end(self, activity: &Activity) {
        let span = self.call.span();
        let tool = activity.facts.target_id.as_ref().and(activity.tool.as_deref());
        if let Some(tool) = tool {
            span.update_name(format!("{} {tool}", activity.action));
        }
        let failure = (!matches!(activity.outcome, Outcome::Ok | Outcome::InputRequired))
            .then_some(activity.outcome.as_str());
        let attributes = [
            ("mcp.method.name", Some(&*activity.action)),
            ("gen_ai.tool.name", tool),
            ("user.name", Some(&activity.user)),
            ("toolgate.tenant", Some(&activity.tenant)),
            ("toolgate.resource", activity.resource.as_deref()),
            ("error.type", failure),
        ];
        let known =
            attributes.into_iter().filter_map(|(key, value)| Some(KeyValue::new(key, value?.to_owned())));
        span.set_attributes(known);
        if let Some(failure) = failure {
            span.set_status(Status::error(failure));
        }
        span.end();
    }
}

impl Forwarding {
    pub fn traceparent(&self) -> Option<HeaderValue> {
        let mut carrier = HashMap::new();
        TraceContextPropagator::new().inject_context(&self.0, &mut carrier);
        carrier.remove(TRACEPARENT)?.try_into().ok()
    }
}
