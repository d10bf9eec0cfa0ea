//! The variables of an expression. None changes when a run is replayed, which is why there is no `now`.

use std::collections::BTreeMap;

use cel::ExecutionError;
use cel::common::traits::Indexer;
use cel::common::types::{CelInt, CelString, CelTimestamp, MAP_TYPE, Type};
use cel::common::value::{CowVal, Val};
use cel::context::VariableResolver;

use super::data::{Data, lend};
use crate::time::Timestamp;

/// Those with fields of any name.
pub(super) const DATA_VARIABLES: [&str; 4] = ["input", "steps", "item", "previous"];
pub(super) const VARIABLES: [&str; 10] = [
    "input",
    "steps",
    "item",
    "index",
    "previous",
    "run.id",
    "run.started_at",
    "user",
    "user.id",
    "user.name",
];

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub input: &'a Data,
    pub steps: &'a Outputs,
    /// In a `for_each` step, with its index from 0.
    pub item: Option<(usize, &'a Data)>,
    /// In a deterministic step, the result of the tool before this one.
    pub previous: Option<&'a Data>,
    pub run_id: &'a str,
    pub started_at: Timestamp,
    pub user_id: &'a str,
    pub user_name: &'a str,
}

impl VariableResolver for Scope<'_> {
    fn resolve<'b>(&'b self, variable: &str) -> Option<CowVal<'b, 'b>> {
        let text = |text: &'b str| CowVal::owned(CelString::from(text));
        Some(match variable {
            "input" => CowVal::Borrowed(self.input.cel()),
            "steps" => CowVal::Borrowed(self.steps),
            "item" => CowVal::Borrowed(self.item?.1.cel()),
            "index" => CowVal::owned(CelInt::from(i64::try_from(self.item?.0).ok()?)),
            "previous" => CowVal::Borrowed(self.previous?.cel()),
            "run.id" => text(self.run_id),
            "run.started_at" => CowVal::owned(CelTimestamp::from(self.started_at.0.fixed_offset())),
            "user" | "user.name" => text(self.user_name),
            "user.id" => text(self.user_id),
            _ => return None,
        })
    }
}

/// The outputs of steps, by name. That of a skipped step is null.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Outputs(pub BTreeMap<String, Data>);

impl FromIterator<(String, Data)> for Outputs {
    fn from_iter<T: IntoIterator<Item = (String, Data)>>(outputs: T) -> Self {
        Self(outputs.into_iter().collect())
    }
}

/// It can be indexed and nothing else, so only the outputs that an expression names are converted.
impl Val for Outputs {
    fn get_type(&self) -> &Type {
        &MAP_TYPE
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    lend!(self => self; as_indexer: Indexer);

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl Indexer for Outputs {
    fn get<'b, 'v>(&'b self, step: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let name = step.downcast_ref::<CelString>().map_or("", |name| name.inner());
        let output = self.0.get(name).ok_or_else(|| ExecutionError::no_such_key(name))?;
        Ok(CowVal::Borrowed(output.cel()))
    }

    fn steal<'v>(self: Box<Self>, step: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(step).map(CowVal::into_owned)
    }
}
