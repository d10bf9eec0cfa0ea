//! Whether the tools, agent and the like that a workflow names are there, and fit it.

use super::{Report, Surroundings, labels, no_such};
use crate::catalog::operation::Operation;
use crate::catalog::{Kind, OfferedTool};
use crate::error::Severity;
use crate::store::tenants;
use crate::workflows::definition::{Agent, Arguments, Step, StepKind};
use crate::workflows::models;

pub(super) fn check(report: &mut Report<'_>, around: &Surroundings) {
    let workflow = report.workflow;
    let agent = check_agent(report, around);
    check_exposure(report);
    labels::check(report, around, agent);
    let view = around.catalog.view(&around.tenant);
    for (at, step) in workflow.steps.iter().enumerate() {
        for (place, used) in step.tools.iter().enumerate() {
            let field = format!("tools[{place}].tool");
            let Some(offered) = view.tool(&used.tool) else {
                let names = view.tools.iter().map(|offered| &offered.tool.name);
                // Tools are named after their resource, which spares comparing with ten thousand others.
                let related = names.filter(|name| name.get(..2) == used.tool.get(..2));
                report.error(at, &field, no_such("active tool", &used.tool, related));
                continue;
            };
            if matches!(offered.tool.definition.operation, Operation::Workflow(_)) {
                report.error(
                    at,
                    &field,
                    "A step cannot list a workflow's tool. An Orchestrator agent's model is offered them.",
                );
                continue;
            }
            if let Some(agent) = agent
                && let Some(scope) = offered.scopes().find(|scope| !agent.allows(scope))
            {
                let name = &agent.name;
                report.warning(
                    at,
                    &field,
                    format!("This needs the scope {scope}, which the agent \"{name}\" lacks."),
                );
            }
            if let (StepKind::Deterministic, Arguments::Fields(given)) = (step.kind, &used.args) {
                check_arguments(report, at, &format!("tools[{place}].args"), given, offered);
            }
        }
        if step.kind == StepKind::Model {
            check_model_step(report, around, agent, at, step);
        }
    }
}

fn check_agent<'a>(report: &mut Report<'_>, around: &'a Surroundings) -> Option<&'a Agent> {
    let Some(name) = &report.workflow.default_agent else {
        let message = "Without a default agent, neither MCP clients nor schedules can run it.";
        report.add(Severity::Warning, "defaultAgent", message);
        return None;
    };
    let agent = around.definitions.agent(&around.tenant, name);
    if agent.is_none() {
        let known = around.definitions.agents.iter().filter(|agent| around.has(&agent.tenant));
        report.add(Severity::Error, "defaultAgent", no_such("agent", name, known.map(|agent| &agent.name)));
    }
    agent.map(|agent| &agent.value)
}

fn check_exposure(report: &mut Report<'_>) {
    let workflow = report.workflow;
    let Some(exposure) = &workflow.expose else { return };
    let is_exposed = |name: &str| exposure.inputs.iter().any(|input| input.name == name);
    for input in workflow.inputs.iter().filter(|input| input.required && !is_exposed(&input.name)) {
        let message =
            format!("Its MCP tool does not take the required input `{}`, so every call fails.", input.name);
        report.add(Severity::Warning, "expose.inputs", message);
    }
}

fn check_arguments(
    report: &mut Report<'_>,
    at: usize,
    field: &str,
    given: &[(String, Arguments)],
    offered: &OfferedTool,
) {
    let taken = offered.tool.definition.input_schema.argument_names();
    for name in taken.required.iter().filter(|name| !given.iter().any(|(argument, _)| argument == *name)) {
        report.error(
            at,
            &format!("{field}.{name}"),
            format!("{} needs the argument `{name}`.", offered.tool.name),
        );
    }
    for (name, _) in given.iter().filter(|(name, _)| !taken.properties.contains_key(name)) {
        let (field, unknown) =
            (format!("{field}.{name:.100}"), no_such("argument", name, taken.properties.keys()));
        // An MCP server's tool may take more than it declares.
        if offered.resource.kind == Kind::Mcp {
            report.warning(at, &field, unknown);
        } else {
            report.error(at, &field, unknown);
        }
    }
}

fn check_model_step(
    report: &mut Report<'_>,
    around: &Surroundings,
    agent: Option<&Agent>,
    at: usize,
    step: &Step,
) {
    let Surroundings { tenant, definitions, .. } = around;
    let name = step.model.as_deref().or_else(|| agent?.model.as_deref());
    // Only a warning, so that a workflow can wait for a model's key.
    if let Err(error) = models::choose(definitions, tenant, name) {
        report.warning(at, "model", error.to_string());
    }
    for used in step.skills.iter().filter(|used| definitions.skill(tenant, &used.skill).is_none()) {
        report.error(at, "skills", no_such("skill", &used.skill, []));
    }
    let flows = around.catalog.approval_flows.iter().filter(|flow| around.has(&flow.tenant));
    let flows = flows.map(|flow| &flow.name);
    if let Some(name) = step.notify.as_ref().filter(|name| !flows.clone().any(|flow| flow == *name)) {
        report.error(at, "notify", no_such("approval flow", name, flows));
    }
}

impl Surroundings {
    fn has(&self, owner: &str) -> bool {
        tenants::reaches(owner, &self.tenant)
    }
}
