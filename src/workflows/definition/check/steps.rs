//! The graph, and whether each step has what its kind needs and nothing that it would ignore.

use super::{Report, no_such};
use crate::catalog::InputSchema;
use crate::error::Severity;
use crate::workflows::definition::graph::Graph;
use crate::workflows::definition::{Arguments, Step, StepKind};

pub(super) fn check(report: &mut Report<'_>, graph: &Graph) {
    let workflow = report.workflow;
    if workflow.steps.is_empty() {
        report.add(Severity::Error, "steps", "A workflow needs at least one step.");
    }
    for (at, step) in workflow.steps.iter().enumerate() {
        for name in step.needs.iter().flatten().filter(|name| workflow.position(name).is_none()) {
            report.error(at, "needs", no_such("step", name, workflow.steps.iter().map(|step| &step.name)));
        }
        check_cycle(report, graph, at);
        check_kind(report, at, step);
        check_tools(report, at, step);
    }
}

/// Reports a cycle once, at its first step.
fn check_cycle(report: &mut Report<'_>, graph: &Graph, at: usize) {
    let ancestors = graph.ancestors[at].iter().copied();
    let cycle: Vec<usize> = ancestors.filter(|other| graph.ancestors[*other].contains(&at)).collect();
    let message = match cycle[..] {
        [_] => "A step cannot wait for itself.".to_owned(),
        [first, ..] if first == at => {
            let names: Vec<&str> = cycle.iter().map(|step| &*report.workflow.steps[*step].name).collect();
            format!(
                "These steps wait for each other, so none can start: {}. A step without `needs` waits for the \
                 one before it.",
                names.join(", ")
            )
        }
        _ => return,
    };
    report.error(at, "needs", message);
}

fn check_kind(report: &mut Report<'_>, at: usize, step: &Step) {
    use StepKind::{Deterministic, Model, Script};
    let fields: [(&str, bool, &[StepKind]); 8] = [
        ("tools", !step.tools.is_empty(), &[Deterministic, Model]),
        ("script", !step.script.trim().is_empty(), &[Script]),
        ("prompt", !step.prompt.as_str().trim().is_empty(), &[Model]),
        ("model", step.model.is_some(), &[Model]),
        ("outputSchema", step.output_schema.is_some(), &[Model]),
        ("allowClarification", step.allow_clarification, &[Model]),
        ("skills", !step.skills.is_empty(), &[Model]),
        ("notify", step.notify.is_some(), &[Model]),
    ];
    let (essential, if_missing) = match step.kind {
        Deterministic => ("tools", "A deterministic step needs a tool to call."),
        Script => ("script", "A script step needs a script that sets `exports.onEvent`."),
        Model => ("prompt", "A model step needs a prompt."),
    };
    for (field, is_given, kinds) in fields {
        if is_given && !kinds.contains(&step.kind) {
            let (kind, fitting) = (step.kind, kinds[0]);
            report.error(
                at,
                field,
                format!("A {kind} step has no use for this. Remove it, or make the step's kind `{fitting}`."),
            );
        } else if !is_given && field == essential {
            report.error(at, field, if_missing);
        }
    }
    if let Some(Err(problem)) = step.output_schema.as_ref().map(InputSchema::compile) {
        report.error(at, "outputSchema", format!("This is not a usable JSON Schema: {problem:.300}"));
    }
}

fn check_tools(report: &mut Report<'_>, at: usize, step: &Step) {
    for (place, tool) in step.tools.iter().enumerate() {
        let args = format!("tools[{place}].args");
        match (step.kind, &tool.args) {
            (_, Arguments::Fields(fields)) if fields.is_empty() => {}
            (StepKind::Model, _) => report.error(at, &args, "The model chooses the arguments. Remove these."),
            (_, Arguments::Fields(_)) => {}
            (_, Arguments::Text(template)) if template.sole_expression().is_some() => {}
            _ => report.error(at, &args, "Give named arguments, or one placeholder that holds them all."),
        }
        if step.kind == StepKind::Model && step.tools[..place].iter().any(|earlier| earlier.tool == tool.tool)
        {
            report.error(at, &format!("tools[{place}].tool"), "This tool is on the step already.");
        }
    }
}
