//! The order of a workflow's steps, which are known by their positions.

use std::collections::BTreeSet;

use super::Workflow;

#[derive(Debug)]
pub(super) struct Graph {
    /// The steps that each one waits for itself. Names of no step are left out.
    pub needs: Vec<Vec<usize>>,
    /// Those, and all that they wait for in turn. A step on a cycle is its own ancestor.
    pub ancestors: Vec<BTreeSet<usize>>,
}

impl Graph {
    pub fn of(workflow: &Workflow) -> Self {
        let needs_of = |at: usize| match &workflow.steps[at].needs {
            Some(names) => names.iter().filter_map(|name| workflow.position(name)).collect(),
            None => Vec::from_iter(at.checked_sub(1)),
        };
        let needs: Vec<Vec<usize>> = (0..workflow.steps.len()).map(needs_of).collect();
        let ancestors_of = |own: &Vec<usize>| {
            let (mut found, mut pending) = (BTreeSet::new(), own.clone());
            while let Some(step) = pending.pop() {
                if found.insert(step) {
                    pending.extend(&needs[step]);
                }
            }
            found
        };
        Self { ancestors: needs.iter().map(ancestors_of).collect(), needs }
    }
}
