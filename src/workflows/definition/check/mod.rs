//! What publishing checks. Every mistake is reported at once, each with its step and field.

mod expressions;
mod labels;
mod steps;
mod uses;

use std::sync::Arc;

use super::graph::Graph;
use super::{Definitions, StepKind, Workflow};
use crate::catalog::Snapshot;
use crate::error::{Error, Finding, Result, Severity};
use crate::gateway::Hooks;
use crate::store::entries::{Author, Entry};

const MAX_FINDINGS: usize = 200;
const MIN_LIKENESS: f64 = 0.8;

/// What a workflow is checked against.
#[derive(Clone)]
pub struct Surroundings {
    pub tenant: String,
    pub catalog: Arc<Snapshot>,
    pub definitions: Arc<Definitions>,
}

impl Surroundings {
    /// Errors, which stop a draft from being published, and then warnings.
    pub async fn check(&self, draft: &Workflow, hooks: &Hooks) -> Result<Vec<Finding>> {
        let mut report = Report::new(draft);
        if let Err(Error::Invalid { field, message }) = draft.validate(&Author::Tenant(self.tenant.clone())) {
            report.add(Severity::Error, field.unwrap_or_default(), message);
            return Ok(report.findings);
        }
        let (surroundings, workflow) = (self.clone(), draft.clone());
        let parse = move || [by_itself(&workflow), surroundings.check_uses(&workflow)].concat();
        let mut findings = tokio::task::spawn_blocking(parse).await?;
        findings.extend(scripts(draft, &self.tenant, hooks).await?);
        findings.sort_by_key(|finding| finding.severity != Severity::Error);
        findings.truncate(MAX_FINDINGS);
        Ok(findings)
    }

    /// Only what can come right, or go wrong, with no change to the workflow.
    pub fn check_uses(&self, workflow: &Workflow) -> Vec<Finding> {
        let mut report = Report::new(workflow);
        uses::check(&mut report, self);
        report.findings
    }
}

/// What is wrong in any catalog.
pub(super) fn by_itself(workflow: &Workflow) -> Vec<Finding> {
    let (mut report, graph) = (Report::new(workflow), Graph::of(workflow));
    steps::check(&mut report, &graph);
    expressions::check(&mut report, &graph);
    report.findings
}

/// The scripts that do not parse.
pub async fn scripts(workflow: &Workflow, tenant: &str, hooks: &Hooks) -> Result<Vec<Finding>> {
    let mut report = Report::new(workflow);
    for (at, step) in workflow.steps.iter().enumerate().filter(|(_, step)| step.kind == StepKind::Script) {
        match hooks.check_syntax(tenant, &step.script).await {
            Err(Error::Invalid { message, .. }) => report.error(at, "script", message),
            other => other?,
        }
    }
    Ok(report.findings)
}

struct Report<'a> {
    workflow: &'a Workflow,
    findings: Vec<Finding>,
}

impl<'a> Report<'a> {
    fn new(workflow: &'a Workflow) -> Self {
        Self { workflow, findings: Vec::new() }
    }

    fn add(&mut self, severity: Severity, field: impl Into<String>, message: impl Into<String>) {
        let field = field.into();
        let position = field.strip_prefix("steps[").and_then(|rest| rest.split(']').next()?.parse().ok());
        let step = position.map(|at: usize| self.workflow.steps[at].name.clone());
        let finding = Finding { severity, step, field, message: message.into() };
        if self.findings.last() != Some(&finding) {
            self.findings.push(finding);
        }
    }

    fn error(&mut self, step: usize, field: &str, message: impl Into<String>) {
        self.add(Severity::Error, format!("steps[{step}].{field}"), message);
    }

    fn warning(&mut self, step: usize, field: &str, message: impl Into<String>) {
        self.add(Severity::Warning, format!("steps[{step}].{field}"), message);
    }
}

/// Says that there is no such thing, and which of those that there are may have been meant.
fn no_such<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> String {
    let name = format!("{name:.100}");
    let rated = known.into_iter().map(|candidate| (strsim::jaro_winkler(&name, candidate), candidate));
    match rated.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(likeness, _)| *likeness >= MIN_LIKENESS) {
        Some((_, closest)) => format!("There is no {noun} \"{name}\". Did you mean \"{closest}\"?"),
        None => format!("There is no {noun} \"{name}\"."),
    }
}
