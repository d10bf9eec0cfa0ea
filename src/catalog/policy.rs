//! Policies: a condition on a call, and what happens when it holds.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selector::selects_by_its_fields;
use super::{ApprovalFlow, Pattern, Selects, Tool};
use crate::condition::Condition;
use crate::error::{Error, Result};
use crate::store::entries::{self, Author, Entry, Stored};
use crate::store::{Db, tenants, text_enum};

const MAX_LIMIT: u32 = 1_000_000;
const MAX_SECONDS: u32 = 31 * 24 * 60 * 60;
const DEFAULT_PERIOD_SECONDS: u32 = 60;
const DEFAULT_MAX_AGE_SECONDS: u32 = 300;

text_enum! {
    /// Strictest first, which is the order in which they apply.
    #[derive(PartialOrd, Ord)]
    pub enum PolicyAction {
        Deny = "deny",
        RateLimit = "rate_limit",
        StepUp = "step_up",
        Approval = "approval",
    }
}

text_enum! {
    #[derive(Default)]
    pub enum PolicyMode {
        #[default]
        Enforce = "enforce",
        /// A match goes on record, and stops nothing.
        Record = "record",
    }
}

text_enum! {
    /// Whose calls a rate limit counts together.
    pub enum Per {
        User = "user",
        Tenant = "tenant",
        Client = "client",
        Tool = "tool",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Policy {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// Tool names, with `*` wildcards.
    #[serde(default)]
    pub tools: Vec<Pattern>,
    /// Resource names. These cover an MCP server's prompts and resources too.
    #[serde(default)]
    pub resources: Vec<Pattern>,
    /// Narrows the choice to tools with these HTTP methods.
    #[serde(default)]
    pub methods: Vec<String>,
    /// A CEL condition. Without one, or if it cannot be evaluated, the policy matches.
    pub when: Option<Condition>,
    pub action: PolicyAction,
    #[serde(default)]
    pub mode: PolicyMode,
    /// What the caller, or an approver, is told.
    pub message: Option<String>,
    /// For `approval`: the approval flow's name.
    pub flow: Option<String>,
    /// For `rate_limit`: how many calls any one period may have.
    pub limit: Option<u32>,
    /// For `rate_limit`. The default is 60.
    #[serde(alias = "period_seconds")]
    pub period_seconds: Option<u32>,
    /// For `rate_limit`. The default is `user`.
    pub per: Option<Per>,
    /// For `step_up`: how recent the stronger sign-in must be. The default is 300.
    #[serde(alias = "max_age_seconds")]
    pub max_age_seconds: Option<u32>,
    /// For `step_up`: the `acr` that an identity provider must confirm.
    pub acr: Option<String>,
}

selects_by_its_fields!(Policy);

impl Policy {
    pub fn period(&self) -> Duration {
        Duration::from_secs(self.period_seconds.unwrap_or(DEFAULT_PERIOD_SECONDS).into())
    }

    pub fn max_age(&self) -> Duration {
        Duration::from_secs(self.max_age_seconds.unwrap_or(DEFAULT_MAX_AGE_SECONDS).into())
    }

    /// Says where the condition would fail, and so match, for want of an argument.
    pub fn argument_warnings(&self, tools: &[&Tool]) -> Vec<String> {
        let references = self.when.as_ref().map(Condition::references).unwrap_or_default();
        let mut warnings = Vec::new();
        let schemas: Vec<_> = match references.arguments().is_empty() {
            true => return warnings,
            false => tools.iter().map(|tool| (tool, tool.definition.input_schema.argument_names())).collect(),
        };
        for argument in references.arguments() {
            let (lacking, optional): (Vec<_>, Vec<_>) = schemas
                .iter()
                .filter(|(_, names)| !names.required.iter().any(|name| name == argument))
                .partition(|(_, names)| !names.properties.contains_key(argument));
            let is_tested = references.tested.contains(&format!("args.{argument}"));
            if is_tested && lacking.len() < tools.len() {
                continue;
            }
            for (tools, problem) in [(lacking, "is not an argument of"), (optional, "is optional in")] {
                let Some((first, _)) = tools.first() else { continue };
                let others =
                    if tools.len() > 1 { format!(" and {} more", tools.len() - 1) } else { String::new() };
                let effect = match is_tested {
                    true => String::new(),
                    false => format!(" A call without it matches; test for it with has(args.{argument})."),
                };
                warnings.push(format!(
                    "In the policy \"{}\", `{argument}` {problem} {}{others}.{effect}",
                    self.name, first.name
                ));
            }
        }
        warnings
    }
}

impl Entry for Policy {
    const NOUN: &str = "policy";

    fn name(&self) -> &str {
        &self.name
    }

    fn saved(db: &Db<'_>, policy: &Stored<Self>, _: Option<&Self>) -> Result<()> {
        let Some(flow) = &policy.flow else { return Ok(()) };
        let find = |tenant: &str| entries::find::<ApprovalFlow>(db, tenant, flow);
        if find(&policy.tenant)?.or(find(tenants::SHARED)?).is_some() {
            return Ok(());
        }
        Err(Error::field(
            "flow",
            format!("There is no approval flow \"{flow}\" for the policy \"{}\".", policy.name),
        ))
    }

    fn validate(&self, _: &Author) -> Result<()> {
        entries::check_name(&self.name)?;
        self.selector().validate()?;
        self.when.iter().try_for_each(Condition::validate)?;
        let of_one_action = [
            ("flow", PolicyAction::Approval, self.flow.is_some(), true),
            ("limit", PolicyAction::RateLimit, self.limit.is_some(), true),
            ("periodSeconds", PolicyAction::RateLimit, self.period_seconds.is_some(), false),
            ("per", PolicyAction::RateLimit, self.per.is_some(), false),
            ("maxAgeSeconds", PolicyAction::StepUp, self.max_age_seconds.is_some(), false),
            ("acr", PolicyAction::StepUp, self.acr.is_some(), false),
        ];
        for (field, action, is_given, is_required) in of_one_action {
            if is_given && self.action != action {
                return Err(Error::field(field, format!("This goes only with the action \"{action}\".")));
            }
            if is_required && !is_given && self.action == action {
                return Err(Error::field(field, format!("The action \"{action}\" needs `{field}`.")));
            }
        }
        let numbers = [
            ("limit", self.limit, MAX_LIMIT),
            ("periodSeconds", self.period_seconds, MAX_SECONDS),
            ("maxAgeSeconds", self.max_age_seconds, MAX_SECONDS),
        ];
        match numbers
            .into_iter()
            .find(|(_, number, most)| number.is_some_and(|number| !(1..=*most).contains(&number)))
        {
            Some((field, _, most)) => Err(Error::field(field, format!("Give a number from 1 to {most}."))),
            None => Ok(()),
        }
    }
}
