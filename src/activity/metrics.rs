//! Counts and times Activities for Prometheus. No caller can make up a label, and their number is bounded.

use std::hash::Hash;
use std::ops::Deref;
use std::sync::atomic::{AtomicIsize, Ordering};

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

use super::{Activity, Kind, Outcome};

/// Past these, new resources and tools are counted together as [`OTHER`].
const MAX_COUNTERS: isize = 5000;
const MAX_HISTOGRAMS: isize = 200;
const OTHER: &str = "(other)";
const BUCKET_SECONDS: [f64; 14] =
    [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Call {
    resource: String,
    tool: String,
    outcome: &'static str,
}

#[derive(Debug)]
pub struct Metrics {
    calls: Bounded<Call, Counter>,
    others: Family<[(&'static str, &'static str); 2], Counter>,
    durations: Bounded<[(&'static str, String); 1], Histogram>,
    overhead: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(BUCKET_SECONDS);
        Self {
            calls: Bounded::new(MAX_COUNTERS, Counter::default),
            others: Family::default(),
            durations: Bounded::new(MAX_HISTOGRAMS, histogram),
            overhead: histogram(),
        }
    }
}

impl Metrics {
    pub(super) fn observe(&self, activity: &Activity) {
        let outcome = activity.outcome.as_str();
        if activity.outcome == Outcome::InProgress {
            return;
        }
        if activity.kind != Kind::Call {
            self.others.get_or_create(&[("kind", activity.kind.as_str()), ("outcome", outcome)]).inc();
            return;
        }
        // Only a tool that exists has an id. Any other name is the caller's own text.
        let tool = activity.facts.target_id.as_ref().and(activity.tool.clone()).unwrap_or_default();
        let call = Call { resource: activity.resource.clone().unwrap_or_default(), tool, outcome };
        let overflow = || Call { resource: OTHER.into(), tool: OTHER.into(), outcome };
        self.calls.series(&call, overflow).inc();

        let seconds = activity.duration.as_secs_f64();
        self.durations
            .series(&[("resource", call.resource)], || [("resource", OTHER.into())])
            .observe(seconds);
        if let Some(micros) = activity.facts.upstream_micros {
            self.overhead.observe((seconds - micros as f64 / 1e6).max(0.0));
        }
    }

    pub fn register(&self, registry: &mut Registry) {
        registry.register("calls", "Calls that have ended", self.calls.family.clone());
        registry.register("activities", "Changes and sign-ins", self.others.clone());
        let (durations, overhead) = (self.durations.family.clone(), self.overhead.clone());
        registry.register_with_unit("call_duration", "How long calls took", Unit::Seconds, durations);
        let about = "How long forwarded calls took, less the wait for the upstream";
        registry.register_with_unit("call_overhead", about, Unit::Seconds, overhead);
    }
}

#[derive(Debug)]
struct Bounded<Labels, Metric> {
    family: Family<Labels, Metric>,
    /// For how many more series.
    room: AtomicIsize,
}

impl<Labels: Clone + Eq + Hash, Metric> Bounded<Labels, Metric> {
    fn new(most: isize, metric: fn() -> Metric) -> Self {
        Self { family: Family::new_with_constructor(metric), room: most.into() }
    }

    /// The series with `labels`, or the one for `overflow` if there is no room for another.
    fn series(&self, labels: &Labels, overflow: impl FnOnce() -> Labels) -> impl Deref<Target = Metric> {
        self.family.get(labels).unwrap_or_else(|| {
            let has_room = self.room.fetch_sub(1, Ordering::Relaxed) > 0;
            self.family.get_or_create(&if has_room { labels.clone() } else { overflow() })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn series_past_the_limit_are_counted_together() {
        let counters = Bounded::<u8, Counter>::new(2, Counter::default);
        for label in [1, 2, 3, 4, 1] {
            counters.series(&label, || 0).inc();
        }
        let count = |label| counters.family.get(&label).map(|counter| counter.get());
        assert_eq!([0, 1, 2, 3].map(count), [Some(2), Some(2), Some(1), None]);
    }
}
