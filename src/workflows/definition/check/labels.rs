//! Where labelled data would meet a model that is not cleared for it. These are warnings, since labels and models
//! change with no change to the workflow, and a run checks again.

use super::{Report, Surroundings};
use crate::workflows::definition::{Agent, StepKind, Version};
use crate::workflows::models::{Labels, choose};

pub(super) fn check(report: &mut Report<'_>, around: &Surroundings, agent: Option<&Agent>) {
    let (steps, view) = (&report.workflow.steps, around.catalog.view(&around.tenant));
    let version = Version::new(String::new(), 0, report.workflow.clone());
    // So that each step comes after those that it reads.
    let mut order: Vec<usize> = (0..steps.len()).collect();
    order.sort_by_key(|at| version.ancestors(*at).len());
    let mut outputs = vec![Labels::new(); steps.len()];
    for at in order {
        let step = &steps[at];
        let name = step.model.as_deref().or(agent.and_then(|agent| agent.model.as_deref()));
        let model =
            choose(&around.definitions, &around.tenant, name).ok().filter(|_| step.kind == StepKind::Model);
        let refusal = |labels: &Labels| model?.check_cleared(labels).err();
        let mut seen = Labels::new();
        for read in version.reads(at) {
            if let Some(reason) = refusal(&outputs[*read]) {
                let message =
                    format!("This reads the step \"{}\", and so will fail. {reason}", steps[*read].name);
                report.warning(at, "prompt", message);
            }
            seen.extend(outputs[*read].iter().cloned());
        }
        for (place, used) in step.tools.iter().enumerate() {
            let labels = view.tool(&used.tool).map(|offered| offered.labels.clone()).unwrap_or_default();
            match refusal(&labels) {
                Some(reason) => {
                    report.warning(
                        at,
                        &format!("tools[{place}].tool"),
                        format!("This will not be offered. {reason}"),
                    );
                }
                None => seen.extend(labels),
            }
        }
        if let Some(model) = model.filter(|_| refusal(&seen).is_none())
            && let Some(name) = &model.fallback
            && let Ok(fallback) = choose(&around.definitions, &model.tenant, Some(name))
            && let Err(reason) = fallback.check_cleared(&seen)
        {
            report.warning(at, "model", format!("The fallback cannot always stand in. {reason}"));
        }
        outputs[at] = seen;
    }
}
