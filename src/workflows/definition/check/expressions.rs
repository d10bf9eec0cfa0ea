//! Whether each expression parses, and reads only what will be there when it is evaluated.

use super::{Report, no_such};
use crate::workflows::definition::expression::member;
use crate::workflows::definition::graph::Graph;
use crate::workflows::definition::{Input, Workflow};

pub(super) fn check(report: &mut Report<'_>, graph: &Graph) {
    let workflow = report.workflow;
    for (at, step) in workflow.steps.iter().enumerate() {
        for (field, expression) in step.expressions() {
            if let Err(problem) = expression.check() {
                report.error(at, &field, format!("`{:.200}` is not usable. {problem}", expression.text()));
                continue;
            }
            for path in expression.paths() {
                if let Some(problem) = out_of_reach(workflow, graph, at, &field, path) {
                    report.error(at, &field, problem);
                }
            }
            for name in expression.paths().filter_map(|path| member("input", path)) {
                check_input(report, at, &field, name);
            }
        }
    }
}

/// Why the expression in `field` of the step at `at` cannot read `path`.
fn out_of_reach(workflow: &Workflow, graph: &Graph, at: usize, field: &str, path: &str) -> Option<String> {
    let step = &workflow.steps[at];
    let mut names = path.split('.');
    match (names.next()?, names.next()) {
        // Sensitivity labels follow the steps that are named.
        ("steps", None) => Some("Name the step to read, as in `steps.fetch` or `steps[\"my step\"]`.".into()),
        ("steps", Some(name)) => match workflow.position(name) {
            None => Some(no_such("step", name, workflow.steps.iter().map(|step| &step.name))),
            Some(other) if other == at => Some("A step cannot read its own output.".into()),
            Some(other) => (!graph.ancestors[at].contains(&other))
                .then(|| format!("This step does not wait for \"{name}\". Add that to its `needs`.")),
        },
        (variable @ ("item" | "index"), _) if step.for_each.is_none() => {
            Some(format!("Only a step with `for_each` has `{variable}`."))
        }
        (variable @ ("item" | "index"), _) if ["when", "forEach"].contains(&field) => Some(format!(
            "This is worked out once, before there is an `{variable}`. To choose among items, `filter` the list."
        )),
        ("previous", _) if !field.starts_with("tools[") || field.starts_with("tools[0]") => Some(
            "Only a step's second and later tools have `previous`. Read a step as `steps.<name>`.".into(),
        ),
        _ => None,
    }
}

/// A workflow that declares no inputs of its own takes any.
fn check_input(report: &mut Report<'_>, at: usize, field: &str, name: &str) {
    let Workflow { inputs, expose, .. } = report.workflow;
    let declared: Vec<&Input> = report.workflow.inputs_with(expose.as_ref()).collect();
    if declared.iter().any(|input| input.name == name) {
        return;
    }
    let unknown = no_such("declared input", name, declared.iter().map(|input| &input.name));
    if inputs.is_empty() { report.warning(at, field, unknown) } else { report.error(at, field, unknown) }
}
