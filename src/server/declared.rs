//! What is wrong with the config file's workflows and schedules, as only shows once it has been applied.

use crate::app::App;
use crate::error::{Error, Finding, Result, Severity};
use crate::workflows::definition::{Workflow, check};

pub struct Mistake {
    pub severity: Severity,
    pub message: String,
    /// The name that a step gives, if the mistake is that there is no such tool.
    pub missing_tool: Option<String>,
}

/// A script that does not parse never will, so it stops the start.
pub(super) async fn check_scripts(app: &App) -> Result<()> {
    for listed in app.definitions.current().await?.all_workflows().filter(|listed| listed.entry.declared) {
        let workflow = &listed.entry;
        if let Some(finding) = check::scripts(workflow, &workflow.tenant, &app.gateway.hooks).await?.first() {
            return Err(Error::invalid(located(workflow, finding)));
        }
    }
    Ok(())
}

/// These do not stop the start, since a tool that is missing may be imported later.
pub async fn workflow_mistakes(app: &App) -> Result<Vec<Mistake>> {
    let (definitions, directory) =
        (app.definitions.current().await?, app.identity.directory.current().await?);
    let mut mistakes = Vec::new();
    for listed in definitions.all_workflows().filter(|listed| listed.entry.declared) {
        let workflow = &listed.entry;
        let findings = app.surroundings(&workflow.tenant).await?.check_uses(workflow);
        mistakes.extend(findings.iter().map(|finding| Mistake {
            severity: finding.severity,
            message: located(workflow, finding),
            missing_tool: tool_at(workflow, &finding.field),
        }));
    }
    for schedule in definitions.schedules.iter().filter(|schedule| schedule.declared) {
        let mut add = |severity, problem: String| {
            let message = format!("In the schedule \"{}\": {problem}", schedule.name);
            mistakes.push(Mistake { severity, message, missing_tool: None });
        };
        let listed = definitions.workflow_named(&schedule.tenant, &schedule.workflow);
        if let Err(error) = schedule.version_to_start(listed.map(AsRef::as_ref)) {
            add(Severity::Error, error.to_string());
        }
        if directory.principal_named(&schedule.tenant, &schedule.run_as).is_none() {
            add(Severity::Warning, format!("There is no user \"{}\" yet.", schedule.run_as));
        }
    }
    Ok(mistakes)
}

fn located(workflow: &Workflow, finding: &Finding) -> String {
    format!("In the workflow \"{}\": {finding}", workflow.name)
}

fn tool_at(workflow: &Workflow, field: &str) -> Option<String> {
    let (step, tool) = field.strip_prefix("steps[")?.strip_suffix("].tool")?.split_once("].tools[")?;
    Some(
        workflow.steps.get(step.parse::<usize>().ok()?)?.tools.get(tool.parse::<usize>().ok()?)?.tool.clone(),
    )
}
