//! One attempt to select from a type by a plan. It costs no more than the plan's size.

use std::collections::{HashMap, HashSet};

use apollo_compiler::ast::FieldDefinition;

use super::outline::{Outline, Outlines, is_deprecated, takes};
use super::{Detail, Plan};

const MAX_NESTED_CONNECTIONS: usize = 8;
/// Servers such as GitHub's and Saleor's refuse a connection without a page size.
const NESTED_PAGE: &str = "(first: 5)";
/// Connections add levels that a plan's depth does not count.
const MAX_LEVELS: usize = 8;

/// None if the selection would be larger than `plan` allows.
pub(super) fn attempt<'s>(outlines: &Outlines<'s>, plan: &Plan, name: &'s str) -> Option<Vec<Pick<'s>>> {
    let (fields_left, connections_left) = (plan.max_fields, MAX_NESTED_CONNECTIONS);
    Walk { outlines, plan, fields_left, connections_left, path: Vec::new() }.set(name, Place::default())
}

/// One entry of a selection set.
pub(super) struct Pick<'s> {
    /// None for a fragment or `__typename`.
    field: Option<&'s FieldDefinition>,
    text: String,
}

impl<'s> Pick<'s> {
    pub fn bare(text: impl Into<String>) -> Self {
        Self { field: None, text: text.into() }
    }
}

pub(super) fn braced(picks: &[Pick<'_>]) -> String {
    format!("{{ {} }}", picks.iter().map(|pick| pick.text.as_str()).collect::<Vec<_>>().join(" "))
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    in_record: bool,
    in_list: bool,
    in_connection: bool,
}

/// Its methods return None once the plan's size is exceeded.
struct Walk<'w, 's> {
    outlines: &'w Outlines<'s>,
    plan: &'w Plan,
    fields_left: usize,
    connections_left: usize,
    /// The types whose selection sets are open.
    path: Vec<&'s str>,
}

impl<'s> Walk<'_, 's> {
    fn spend(&mut self, fields: usize) -> Option<()> {
        self.fields_left = self.fields_left.checked_sub(fields)?;
        Some(())
    }

    /// Empty if nothing of the type is wanted here.
    fn set(&mut self, name: &'s str, place: Place) -> Option<Vec<Pick<'s>>> {
        let outline = &self.outlines[name];
        let mut picks = self.own_fields(name, place)?;
        // A related interface's own fields say enough.
        let is_settled = place.in_record && !picks.is_empty();
        if self.plan.members && !is_settled {
            self.add_members(outline, place, &mut picks)?;
        }
        if outline.is_abstract && !picks.is_empty() {
            picks.insert(0, Pick::bare("__typename"));
        }
        Some(picks)
    }

    fn own_fields(&mut self, name: &'s str, place: Place) -> Option<Vec<Pick<'s>>> {
        let outline = &self.outlines[name];
        let is_returned = self.path.is_empty() && !place.in_record;
        let detail = match (outline.is_record, place.in_record) {
            (true, true) => self.plan.related,
            (true, false) if !is_returned => self.plan.results,
            _ => Detail::All,
        };
        let scalars = match detail {
            Detail::Nothing => &[][..],
            Detail::Labels => &outline.labels,
            Detail::All => &outline.scalars,
        };
        let wanted = scalars.iter().filter(|field| is_returned || !is_deprecated(field));
        let mut picks: Vec<_> =
            wanted.map(|&field| Pick { field: Some(field), text: field.name.to_string() }).collect();
        self.spend(picks.len())?;

        let is_end = outline.is_record && (place.in_record || self.plan.related == Detail::Nothing);
        if !is_end && self.path.len() < MAX_LEVELS {
            self.path.push(name);
            for &field in &outline.objects {
                picks.extend(
                    self.object(outline, field, place)?.map(|text| Pick { field: Some(field), text }),
                );
            }
            self.path.pop();
        }
        Some(picks)
    }

    /// The text for `field` of `parent`, if it is wanted.
    fn object(
        &mut self,
        parent: &Outline<'s>,
        field: &'s FieldDefinition,
        place: Place,
    ) -> Option<Option<String>> {
        self.spend(1)?;
        let name = field.ty.inner_named_type().as_str();
        let outline = &self.outlines[name];
        let is_plumbing = parent.is_connection || (place.in_connection && field.name == "node");
        let inner = Place {
            depth: place.depth + usize::from(!is_plumbing),
            in_record: place.in_record || parent.is_record,
            in_list: place.in_list || field.ty.is_list(),
            in_connection: parent.is_connection,
        };
        let is_cycle = !outline.is_record && self.path.contains(&name);
        // Inside a list, a connection would cost the server a page for each item.
        let is_costly = outline.is_connection && (place.in_list || !self.plan.connections);
        if inner.depth > self.plan.depth || is_cycle || is_costly {
            return Some(None);
        }
        self.connections_left = self.connections_left.checked_sub(outline.is_connection.into())?;
        let page = if outline.is_connection && takes(field, "first") { NESTED_PAGE } else { "" };
        let picks = self.set(name, inner)?;
        Some((!picks.is_empty()).then(|| format!("{}{page} {}", field.name, braced(&picks))))
    }

    /// Fields of one name must agree in type across all fragments, so one that does not gets an alias.
    fn add_members(&mut self, outline: &Outline<'s>, place: Place, picks: &mut Vec<Pick<'s>>) -> Option<()> {
        let shared: HashSet<&str> = picks.iter().filter_map(|pick| Some(pick.field?.name.as_str())).collect();
        let mut claims = HashMap::new();
        for &member in &outline.members {
            self.spend(1)?;
            self.path.push(member);
            let mut own = self.own_fields(member, place)?;
            self.path.pop();
            own.retain(|pick| pick.field.is_some_and(|field| !shared.contains(field.name.as_str())));
            for pick in &mut own {
                let field = pick.field?;
                let (mut key, shape) = (field.name.to_string(), (&field.ty, pick.text.clone()));
                while shared.contains(key.as_str())
                    || *claims.entry(key.clone()).or_insert(shape.clone()) != shape
                {
                    key = format!("{key}_{member}");
                }
                if field.name != *key {
                    pick.text = format!("{key}: {}", pick.text);
                }
            }
            if !own.is_empty() {
                picks.push(Pick::bare(format!("... on {member} {}", braced(&own))));
            }
        }
        Some(())
    }
}
