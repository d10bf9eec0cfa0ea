//! What workflows, agents and schedules are, and what makes them fit to run.
//!
//! A workflow's entry is its draft, which may be unfinished. Publishing checks it and copies it to a
//! [`Version`], which never changes. Only versions run.

mod agent;
mod assistant;
mod authority;
pub mod check;
mod exposure;
mod expression;
mod graph;
mod inputs;
mod schedule;
mod snapshot;
mod step;
mod timetable;
mod version;
mod workflow;

use std::ops::RangeInclusive;

pub use self::agent::{Agent, AgentKind, SkillMode, SkillUse};
pub use self::assistant::Assistant;
pub use self::authority::{Ingredient, check_may_schedule, check_may_steer};
pub use self::exposure::{McpExposure, check_tool_names};
pub use self::expression::{Arguments, Data, Expression, Outputs, Scope, Template};
pub use self::inputs::{Input, InputType};
pub use self::schedule::{Missed, Schedule};
pub use self::snapshot::{Definitions, Listed, WorkflowStatus};
pub use self::step::{Confirmation, Step, StepKind, StepTool};
pub use self::timetable::Timetable;
pub use self::version::{Version, publish, workflows_left_without};
pub use self::workflow::Workflow;
use crate::error::{Error, Result};

const MAX_DESCRIPTION_CHARS: usize = 2000;

fn check_range(field: &str, value: impl Into<Option<u32>>, range: RangeInclusive<u32>) -> Result<()> {
    if value.into().is_none_or(|value| range.contains(&value)) {
        return Ok(());
    }
    Err(Error::field(field, format!("Give a number from {} to {}.", range.start(), range.end())))
}

fn check_count<T>(field: &str, list: &[T], most: usize) -> Result<()> {
    if list.len() <= most {
        return Ok(());
    }
    Err(Error::field(field, format!("Give at most {most}; there are {}.", list.len())))
}

fn check_length(field: &str, text: &str, most: usize) -> Result<()> {
    if text.chars().count() <= most {
        return Ok(());
    }
    Err(Error::field(field, format!("Write at most {most} characters.")))
}

/// Puts `path` in front of the field that an error names.
fn within(path: &str, error: Error) -> Error {
    match error {
        Error::Invalid { field: Some(field), message } => Error::field(format!("{path}.{field}"), message),
        other => other,
    }
}
