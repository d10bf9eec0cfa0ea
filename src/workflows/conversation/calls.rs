//! One call of a model, from its proposal to the text that the model reads.

use super::toolbox::Route;
use super::{Conversation, Outcome};
use crate::gateway::approvals::{Ask, Asked, Confirmed};
use crate::json::Object;
use crate::sources::{Code, Failure};
use crate::workflows::models::ToolCall;
use crate::workflows::runs::{Called, Reason, Stop};

impl Conversation<'_> {
    pub(super) async fn make_call(&self, key: &str, call: &ToolCall, route: Route) -> Result<Outcome, Stop> {
        let (task, name) = (self.task, &format!("{:.100}", call.name));
        let refuse = |failure: Failure| task.effect(key, name, async { Ok(Outcome::from(failure)) });
        let arguments = match call.arguments() {
            Ok(arguments) => arguments,
            Err(problem) => return refuse(Failure::invalid_arguments(problem)).await,
        };
        match route {
            Route::Refused => {
                refuse(Failure::new(Code::NotFound, format!("There is no tool named \"{name}\" here."))).await
            }
            Route::BuiltIn => task.effect(key, name, self.call_built_in(key, name, arguments)).await,
            Route::Auto => self.call_tool(key, route, name, &arguments, None).await,
            Route::Child if self.chat.is_none() => self.call_tool(key, route, name, &arguments, None).await,
            Route::AfterConfirmation | Route::Child => {
                let confirmation = self.confirm(key, name, &arguments);
                match task.effect(&format!("{key}.confirmation"), "confirmation", confirmation).await? {
                    Ok(Confirmed { arguments, edits }) => {
                        self.call_tool(key, route, name, &arguments, edits.note()).await
                    }
                    Err(failure) => self.after_failure(name, failure).await,
                }
            }
        }
    }

    async fn call_tool(
        &self,
        key: &str,
        route: Route,
        name: &str,
        arguments: &Object,
        note: Option<String>,
    ) -> Result<Outcome, Stop> {
        let Called { result, labels, edited } = match route {
            Route::Child => Box::pin(self.run_child(key, name, arguments)).await?,
            _ => self.task.call(key, name, arguments).await?,
        };
        let outcome = match result {
            Ok(data) => Outcome::done(data.text().into_owned()),
            Err(failure) => self.after_failure(name, failure).await?,
        };
        let results = &self.task.services().results;
        let shown =
            results.show(self.owner(), outcome.text.unwrap_or_default(), &labels, &self.model).await?;
        let parts: Vec<String> = note.into_iter().chain(edited).chain([shown]).collect();
        Ok(Outcome { text: Some(parts.join("\n\n")), ..outcome })
    }

    /// The model reads a failure and carries on, but a run stops if its user has lost the tool.
    async fn after_failure(&self, name: &str, failure: Failure) -> Result<Outcome, Stop> {
        if failure.code == Code::NotFound && self.chat.is_none() {
            let shelf = self.task.shelf().await?;
            if shelf.tool(name).is_none() {
                return Err(Stop::failed(shelf.why_not(name).error));
            }
        }
        Ok(failure.into())
    }

    async fn confirm(
        &self,
        key: &str,
        name: &str,
        arguments: &Object,
    ) -> Result<Result<Confirmed, Failure>, Stop> {
        let (gateway, shelf) = (&self.task.services().gateway, self.task.shelf().await?);
        let asked = gateway.confirm(&shelf, self.asking(key), name, arguments).await?;
        self.decision(
            asked,
            Reason::Approval,
            format!("The model proposes to call {name}. Approve or reject that."),
        )
    }

    pub(super) fn asking(&self, key: &str) -> Ask<'_> {
        Ask {
            run: self.task.run_ref(),
            key: self.task.unique(key),
            notify: self.task.step().notify.as_deref(),
        }
    }

    pub(super) fn decision<T>(
        &self,
        asked: Asked<T>,
        reason: Reason,
        message: String,
    ) -> Result<Result<T, Failure>, Stop> {
        match asked {
            Asked::Decided(decision) => Ok(decision),
            Asked::Waiting { id, url } => Err(self.task.wait_for(reason, id, message, Some(url))),
        }
    }
}
