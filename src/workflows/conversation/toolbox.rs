//! Which tools a model is offered, and what becomes of a call that names one.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::Conversation;
use crate::catalog::OfferedTool;
use crate::catalog::operation::Operation;
use crate::gateway::Shelf;
use crate::workflows::definition::Confirmation;
use crate::workflows::models::{Labels, Model, ToolSpec};
use crate::workflows::runs::Stop;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Route {
    /// It is not on the allowlist, or the model is not cleared for it.
    Refused,
    BuiltIn,
    Auto,
    AfterConfirmation,
    /// It runs a workflow. In a chat, that needs confirmation.
    Child,
}

#[derive(Default)]
pub(super) struct Offer {
    pub tools: Vec<ToolSpec>,
    /// Why some of the step's tools are not among them.
    pub withheld: Vec<String>,
    routes: HashMap<String, (Route, Labels)>,
}

impl Offer {
    pub fn route(&self, name: &str, speaker: &Model) -> Route {
        let known = self.routes.get(name).filter(|(_, labels)| speaker.uncleared(labels).is_empty());
        known.map_or(Route::Refused, |(route, _)| *route)
    }

    /// Of two tools with one name, the first counts.
    fn add(&mut self, tool: ToolSpec, route: Route, model: &Model) {
        if self.routes.contains_key(&tool.name) {
            return;
        }
        self.routes.insert(tool.name.clone(), (route, tool.labels.clone()));
        match model.check_cleared(&tool.labels) {
            Ok(()) => self.tools.push(tool),
            Err(reason) => self.withheld.push(format!("{} is not offered. {reason}", tool.name)),
        }
    }
}

impl Conversation<'_> {
    /// As things stand now.
    pub(super) async fn offer(&self) -> Result<Offer, Stop> {
        let (shelf, mut offer) = (self.task.shelf().await?, Offer::default());
        self.task.services().gateway.curate(&shelf).await;
        for tool in self.workflow_tools(&shelf).await? {
            offer.add(tool, Route::Child, &self.model);
        }
        for used in &self.task.step().tools {
            let route = match used.confirmation {
                Confirmation::Auto => Route::Auto,
                Confirmation::RequiresConfirmation => Route::AfterConfirmation,
            };
            match shelf.tool(&used.tool) {
                // Labels follow a run's data only by the route above.
                Some(offered) if matches!(offered.tool.definition.operation, Operation::Workflow(_)) => {}
                Some(offered) => offer.add(describe(&shelf, offered)?, route, &self.model),
                None if self.chat.is_none() && !shelf.is_active(&used.tool) => {
                    return Err(Stop::failed(shelf.why_not(&used.tool).error));
                }
                // If the model still calls it, the gateway refuses, and that goes on record.
                None => {
                    offer.withheld.push(shelf.why_not(&used.tool).error);
                    offer.routes.insert(used.tool.clone(), (route, Labels::new()));
                }
            }
        }
        self.built_ins().into_iter().for_each(|tool| offer.add(tool, Route::BuiltIn, &self.model));
        Ok(offer)
    }
}

pub(super) fn describe(shelf: &Shelf, offered: &OfferedTool) -> Result<ToolSpec, Stop> {
    let definition = &shelf.worded(offered).definition;
    Ok(ToolSpec {
        name: offered.tool.name.clone(),
        description: definition.description.clone(),
        schema: definition.input_schema.to_value()?,
        labels: offered.labels.clone(),
    })
}
