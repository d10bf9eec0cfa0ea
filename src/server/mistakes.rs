//! What is wrong with a config file, as only shows once it has been applied.

use std::sync::Arc;

use crate::app::App;
use crate::catalog::{Resource, Unmatched};
use crate::error::{Error, Finding, Result, Severity};
use crate::workflows::definition::{Workflow, check};

#[derive(PartialEq)]
pub struct Mistake {
    pub severity: Severity,
    pub message: String,
}

/// A script that does not parse never will, so it stops the start.
pub(super) async fn check_scripts(app: &App) -> Result<()> {
    for hook in app.catalog.current().await?.guards.hooks.iter().filter(|hook| hook.declared) {
        let checked = app.gateway.hooks.check_syntax(&hook.tenant, &hook.script).await;
        checked.map_err(|error| Error::invalid(format!("In the hook \"{}\": {error}", hook.name)))?;
    }
    for listed in app.definitions.current().await?.all_workflows().filter(|listed| listed.entry.declared) {
        let workflow = &listed.entry;
        if let Some(finding) = check::scripts(workflow, &workflow.tenant, &app.gateway.hooks).await?.first() {
            return Err(Error::invalid(located(workflow, finding)));
        }
    }
    Ok(())
}

/// These do not stop the start, since a tool that is missing may be imported later. What the tools of the `unread`
/// resources may put right is only a warning.
pub async fn mistakes(app: &App, unread: &[Arc<Resource>]) -> Result<Vec<Mistake>> {
    let snapshot = app.catalog.current().await?;
    let warning = |message| Mistake { severity: Severity::Warning, message };
    let of_pattern = |unmatched: Unmatched| match unread.iter().find(|it| might_match(&unmatched, it)) {
        Some(resource) => {
            warning(format!("\"{}\" cannot be checked without {}.", unmatched.pattern, resource.name))
        }
        None if !unmatched.declared => warning(format!("{unmatched} It was made through the API.")),
        None => Mistake { severity: Severity::Error, message: unmatched.to_string() },
    };
    let of_policies = snapshot.policy_warnings(None, app.site.knows_countries()).into_iter().map(warning);
    let of_patterns = snapshot.unmatched_patterns(None).into_iter().map(of_pattern);
    Ok(of_policies.chain(of_patterns).chain(of_workflows(app, unread).await?).collect())
}

fn might_match(unmatched: &Unmatched, resource: &Resource) -> bool {
    let (start, prefix) = (unmatched.pattern.split('*').next().unwrap_or_default(), resource.prefix());
    unmatched.field == "methods"
        || unmatched.field == "tools" && (start.starts_with(&prefix) || prefix.starts_with(start))
}

async fn of_workflows(app: &App, unread: &[Arc<Resource>]) -> Result<Vec<Mistake>> {
    let may_exist = |tool: String| unread.iter().any(|resource| tool.starts_with(&resource.prefix()));
    let (definitions, directory) =
        (app.definitions.current().await?, app.identity.directory.current().await?);
    let mut mistakes = Vec::new();
    for listed in definitions.all_workflows().filter(|listed| listed.entry.declared) {
        let workflow = &listed.entry;
        let findings = app.surroundings(&workflow.tenant).await?.check_uses(workflow);
        mistakes.extend(findings.iter().map(|finding| Mistake {
            severity: match tool_at(workflow, &finding.field).is_some_and(may_exist) {
                true => Severity::Warning,
                false => finding.severity,
            },
            message: located(workflow, finding),
        }));
    }
    for schedule in definitions.schedules.iter().filter(|schedule| schedule.declared) {
        let mut add = |severity, problem: String| {
            let message = format!("In the schedule \"{}\": {problem}", schedule.name);
            mistakes.push(Mistake { severity, message });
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
