//! Finding tools among many thousands, and enabling them in bulk. All of it reads the snapshot.

use std::collections::HashSet;
use std::sync::Arc;

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::Body;
use super::paging::{List, Paged};
use super::route::{Context, Route};
use super::tools::ToolView;
use crate::catalog::{Gist, Pattern, Resource, Selector, Status, Tool, tools};
use crate::error::{Error, Result};
use crate::identity::Permission::{ManageTools, ViewCatalog};
use crate::store::entries::Author;

const MAX_QUERY_BYTES: usize = 200;
const MAX_PATTERNS: usize = 1000;
/// How many of the tools that a selection matches are given in full.
const SAMPLE_SIZE: usize = 25;

pub(super) fn routes() -> Vec<Route> {
    vec![
        Route::new("GET /api/tools/search", "searchTools", ViewCatalog, search)
            .summary("Lists tools by name, in brief and without their schemas, and counts all that match."),
        Route::new("POST /api/tools/match", "matchTools", ViewCatalog, matching)
            .summary("Shows which tools a rule or a toolset would select.")
            .changes_nothing(),
        Route::new("PUT /api/tools/status", "setToolsStatus", ManageTools, set_status)
            .summary("Enables or disables many tools at once: all of them, or none."),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ToolFilter {
    /// For an instance admin: another tenant's.
    pub tenant: Option<String>,
    pub resource_id: Option<String>,
    pub status: Option<Status>,
    /// Part of the name, in any letter case.
    pub search: Option<String>,
    /// Words that must each be in the name, the description or the path, in any letter case.
    pub q: Option<String>,
    /// Only those that change nothing, or only the others.
    pub read_only: Option<bool>,
}

type Listed<'a> = &'a (Arc<Resource>, Arc<Tool>);

impl ToolFilter {
    pub fn apply<'a>(
        &self,
        tools: impl IntoIterator<Item = Listed<'a>>,
        author: &Author,
    ) -> Result<Vec<Listed<'a>>> {
        let tenant = author.tenant(self.tenant.as_deref())?;
        let part_of_name = finders("search", self.search.as_deref(), std::iter::once)?;
        let words = finders("q", self.q.as_deref(), str::split_whitespace)?;
        let accepts = |(resource, tool): &Listed<'_>| {
            let is_in_scope = match &self.resource_id {
                Some(id) => *id == resource.id && author.sees(&resource.tenant),
                None => resource.is_listed_in(tenant),
            };
            let path = tool.definition.operation.as_http().map_or("", |operation| &operation.path);
            let texts = [tool.name.as_str(), path, &tool.definition.description];
            is_in_scope
                && self.status.is_none_or(|status| status == tool.status)
                && self.read_only.is_none_or(|read_only| read_only == tool.definition.is_read_only())
                && part_of_name.iter().all(|part| part.is_match(&tool.name))
                && words.iter().all(|word| texts.iter().any(|text| word.is_match(text)))
        };
        Ok(tools.into_iter().filter(accepts).collect())
    }
}

/// One for each part of `text`. They ignore letter case without copying what they search.
fn finders<'t, Parts: Iterator<Item = &'t str>>(
    field: &str,
    text: Option<&'t str>,
    split: impl Fn(&'t str) -> Parts,
) -> Result<Vec<Regex>> {
    if text.is_some_and(|text| text.len() > MAX_QUERY_BYTES) {
        return Err(Error::field(field, format!("Search for at most {MAX_QUERY_BYTES} bytes.")));
    }
    let finder = |part| RegexBuilder::new(&regex::escape(part)).case_insensitive(true).build();
    Ok(text.into_iter().flat_map(split).map(finder).collect::<Result<_, _>>().map_err(anyhow::Error::from)?)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolSummary {
    id: String,
    name: String,
    /// Empty for a workflow's tool.
    resource_id: String,
    resource: String,
    status: Status,
    #[serde(flatten)]
    gist: Gist,
}

impl ToolSummary {
    pub fn of((resource, tool): Listed<'_>) -> Self {
        Self {
            id: tool.id.clone(),
            name: tool.name.clone(),
            resource_id: resource.id.clone(),
            resource: resource.name.clone(),
            status: tool.status,
            gist: tool.definition.gist(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct FoundTools {
    #[serde(flatten)]
    page: List<ToolSummary>,
    /// On all pages.
    total: usize,
}

async fn search(context: Context, Paged(filter, page): Paged<ToolFilter>) -> Result<FoundTools> {
    let snapshot = context.app.catalog.current().await?;
    let found = filter.apply(&snapshot.tools, &context.author()?)?;
    let total = found.len();
    let page = page.of(found.into_iter(), |(_, tool)| (&tool.name, &tool.id))?.map(ToolSummary::of);
    Ok(FoundTools { page, total })
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Selection {
    /// For an instance admin: another tenant's.
    tenant: Option<String>,
    tools: Vec<Pattern>,
    resources: Vec<Pattern>,
    methods: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct MatchedTools {
    total: usize,
    /// The first 25, by name.
    sample: Vec<ToolView>,
    /// The patterns that match nothing.
    unmatched: Vec<String>,
}

async fn matching(context: Context, Body(selection): Body<Selection>) -> Result<MatchedTools> {
    let (author, snapshot) = (context.author()?, context.app.catalog.current().await?);
    if selection.tools.len() + selection.resources.len() > MAX_PATTERNS {
        return Err(Error::field("tools", format!("Try at most {MAX_PATTERNS} patterns at once.")));
    }
    let work = move || {
        let tenant = author.tenant(selection.tenant.as_deref())?;
        let Selection { tools, resources, methods, .. } = &selection;
        let selector = Selector { tools, resources, methods };
        selector.validate()?;
        let selected: Vec<_> = snapshot.selected(tenant, selector).collect();
        let sample = selected.iter().take(SAMPLE_SIZE).map(|(resource, tool)| ToolView::new(resource, tool));
        let unmatched = snapshot.unmatched_names(tenant, selector);
        Ok(MatchedTools { total: selected.len(), sample: sample.collect(), unmatched })
    };
    tokio::task::spawn_blocking(work).await?
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BulkChange {
    status: Status,
    /// Which tools. With `ids` too, those of them that have these ids.
    filter: Option<ToolFilter>,
    ids: Option<HashSet<String>>,
}

#[derive(Serialize, JsonSchema)]
struct ChangedTools {
    /// The names of those that did not already have the status.
    changed: Vec<String>,
}

async fn set_status(context: Context, Body(change): Body<BulkChange>) -> Result<ChangedTools> {
    let BulkChange { status, filter, ids } = change;
    if status == Status::Deleted {
        return Err(Error::field("status", "Give Active or Inactive. Tools are deleted one at a time."));
    }
    if filter.is_none() && ids.is_none() {
        return Err(Error::field("ids", "Say which tools, with `ids` or `filter`."));
    }
    let (author, snapshot) = (context.author()?, context.app.catalog.current().await?);
    let mut chosen = filter.unwrap_or_default().apply(&snapshot.tools, &author)?;
    if let Some(ids) = ids {
        chosen.retain(|(_, tool)| ids.contains(&tool.id));
        if chosen.len() < ids.len() {
            return Err(Error::NotFound("Not all of these tools were found, so none was changed.".into()));
        }
    }
    chosen.retain(|(_, tool)| tool.status != status);
    chosen.iter().try_for_each(|(resource, _)| author.check_owns(resource))?;
    let (ids, changed): (Vec<_>, _) = chosen.iter().map(|(_, it)| (it.id.clone(), it.name.clone())).unzip();
    context.app.catalog.change(move |db| tools::set_status(db, &ids, status)).await?;
    Ok(ChangedTools { changed })
}
