//! The default selection for a returned type: valid, of bounded size, and as full as that size allows.
//!
//! A type with an `id` is a *record*. The records that a field returns, directly or inside connections, payloads
//! and unions, are the result; the records that those point to are *related*, and end the descent.

use std::collections::{HashMap, HashSet};

use apollo_compiler::Schema;
use apollo_compiler::ast::FieldDefinition;
use apollo_compiler::schema::ExtendedType;

/// Of one type. It bounds the selection that is left when no plan fits.
const MAX_SCALARS: usize = 1000;
const MAX_NESTED_CONNECTIONS: usize = 8;
/// Servers such as GitHub's and Saleor's refuse a connection without a page size.
const NESTED_PAGE: &str = "(first: 5)";
/// Connections add levels that a plan's depth does not count.
const MAX_LEVELS: usize = 8;
const IDS: [&str; 3] = ["id", "_id", "uuid"];
/// With its id, what tells a reader which record is meant.
const LABELS: [&str; 10] =
    ["name", "title", "login", "username", "displayName", "slug", "handle", "number", "code", "key"];
/// A record that has no label is told by all its scalars, if it has no more than these.
const MAX_UNLABELLED_SCALARS: usize = 15;

/// Which of a record's scalars are selected.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Nothing,
    Labels,
    All,
}

struct Plan {
    max_fields: usize,
    depth: usize,
    results: Detail,
    related: Detail,
    connections: bool,
    /// Whether an interface or union gets a fragment for each of its types.
    members: bool,
}

/// The first that fits is taken. Leaving out a whole kind of field is less arbitrary than stopping midway.
#[rustfmt::skip]
const PLANS: [Plan; 8] = {
    use Detail::{All, Labels, Nothing};
    [
        Plan { max_fields: 100, depth: 4, results: All,    related: All,     connections: true,  members: true },
        Plan { max_fields: 200, depth: 4, results: All,    related: Labels,  connections: true,  members: true },
        Plan { max_fields: 250, depth: 4, results: All,    related: Labels,  connections: false, members: true },
        Plan { max_fields: 250, depth: 2, results: All,    related: Labels,  connections: false, members: true },
        Plan { max_fields: 250, depth: 1, results: All,    related: Labels,  connections: false, members: true },
        Plan { max_fields: 500, depth: 1, results: All,    related: Nothing, connections: false, members: true },
        Plan { max_fields: 500, depth: 1, results: Labels, related: Nothing, connections: false, members: true },
        Plan { max_fields: 500, depth: 2, results: All,    related: Nothing, connections: false, members: false },
    ]
};

pub(super) fn fields(definition: &ExtendedType) -> impl Iterator<Item = &FieldDefinition> {
    let fields = match definition {
        ExtendedType::Object(object) => Some(&object.fields),
        ExtendedType::Interface(interface) => Some(&interface.fields),
        _ => None,
    };
    fields.into_iter().flat_map(|fields| fields.values()).map(|field| &***field)
}

/// What can be selected from one object, interface or union without knowing any argument.
#[derive(Default)]
struct Outline<'s> {
    scalars: Vec<&'s FieldDefinition>,
    labels: Vec<&'s FieldDefinition>,
    objects: Vec<&'s FieldDefinition>,
    /// The object types that an interface or union can be.
    members: Vec<&'s str>,
    is_abstract: bool,
    is_record: bool,
    is_connection: bool,
}

impl<'s> Outline<'s> {
    fn of(schema: &'s Schema, definition: &'s ExtendedType) -> Self {
        let mut outline = Self { is_abstract: !definition.is_object(), ..Self::default() };
        let is_root =
            |name| schema.schema_definition.iter_root_operations().any(|(_, root)| root.name == name);
        for field in fields(definition) {
            if field.arguments.iter().any(|argument| argument.is_required()) {
                continue;
            }
            let is_paged_list =
                field.ty.is_list() && ["first", "limit", "take"].iter().any(|size| takes(field, size));
            match schema.types.get(field.ty.inner_named_type()) {
                Some(ty) if ty.is_leaf() => outline.scalars.push(field),
                Some(ty)
                    if is_composite(ty)
                        && !is_root(ty.name().as_str())
                        && !is_paged_list
                        && !is_deprecated(field) =>
                {
                    outline.objects.push(field);
                }
                _ => {}
            }
        }
        outline.scalars.truncate(MAX_SCALARS);
        let is_id = |field: &FieldDefinition| IDS.contains(&field.name.as_str());
        let is_label =
            |field: &FieldDefinition| LABELS.contains(&field.name.as_str()) && !is_deprecated(field);
        outline.labels =
            outline.scalars.iter().copied().filter(|field| is_id(field) || is_label(field)).collect();
        outline.is_record = outline.labels.iter().any(|field| is_id(field));
        if outline.labels.iter().all(|field| is_id(field)) && outline.scalars.len() <= MAX_UNLABELLED_SCALARS
        {
            outline.labels = outline.scalars.clone();
        }

        let has = |name: &&str| outline.objects.iter().any(|field| field.name == **name);
        if let Some(page) = ["nodes", "edges"].into_iter().find(has).filter(|_| has(&"pageInfo")) {
            // Its other lists hold the same records again.
            outline.objects.retain(|field| field.name == page || field.name == "pageInfo");
            (outline.is_connection, outline.is_record) = (true, false);
        }
        outline
    }
}

fn is_composite(definition: &ExtendedType) -> bool {
    definition.is_object() || definition.is_interface() || definition.is_union()
}

fn is_deprecated(field: &FieldDefinition) -> bool {
    field.directives.has("deprecated")
}

pub(super) fn takes(field: &FieldDefinition, argument: &str) -> bool {
    field.argument_by_name(argument).is_some()
}

pub(super) struct Selections<'s> {
    outlines: HashMap<&'s str, Outline<'s>>,
    made: HashMap<&'s str, String>,
}

impl<'s> Selections<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        let composites = schema.types.values().filter(|definition| is_composite(definition));
        let mut outlines: HashMap<_, _> = composites
            .map(|definition| (definition.name().as_str(), Outline::of(schema, definition)))
            .collect();
        for definition in schema.types.values() {
            let own = definition.name().as_str();
            let implemented =
                definition.as_object().into_iter().flat_map(|object| &object.implements_interfaces);
            let united = definition.as_union().into_iter().flat_map(|union| &union.members);
            let pairs = implemented.map(|interface| (interface.as_str(), own));
            for (whole, member) in pairs.chain(united.map(|member| (own, member.as_str()))) {
                if let Some(outline) = outlines.get_mut(whole).filter(|outline| outline.is_abstract)
                    && schema.get_object(member).is_some()
                {
                    outline.members.push(member);
                }
            }
        }
        Self { outlines, made: HashMap::new() }
    }

    pub fn is_connection(&self, type_name: &str) -> bool {
        self.outlines.get(type_name).is_some_and(|outline| outline.is_connection)
    }

    /// None for a scalar.
    pub fn of(&mut self, field: &'s FieldDefinition) -> Option<String> {
        let name = field.ty.inner_named_type().as_str();
        let outlines = &self.outlines;
        let outline = outlines.get(name)?;
        let attempt = |plan: &'static Plan| {
            let (fields_left, connections_left) = (plan.max_fields, MAX_NESTED_CONNECTIONS);
            let mut walk = Walk { outlines, plan, fields_left, connections_left, path: Vec::new() };
            walk.set(name, Place::default()).filter(|picks| !picks.is_empty())
        };
        let only_scalars = || {
            let typename = (outline.is_abstract || outline.scalars.is_empty()).then_some("__typename");
            let scalars = outline.scalars.iter().map(|field| field.name.as_str());
            typename.into_iter().chain(scalars).map(Pick::bare).collect()
        };
        let make = || braced(&PLANS.iter().find_map(attempt).unwrap_or_else(only_scalars));
        Some(self.made.entry(name).or_insert_with(make).clone())
    }
}

/// One entry of a selection set.
struct Pick<'s> {
    /// None for a fragment or `__typename`.
    field: Option<&'s FieldDefinition>,
    text: String,
}

impl<'s> Pick<'s> {
    fn bare(text: impl Into<String>) -> Self {
        Self { field: None, text: text.into() }
    }
}

fn braced(picks: &[Pick<'_>]) -> String {
    format!("{{ {} }}", picks.iter().map(|pick| pick.text.as_str()).collect::<Vec<_>>().join(" "))
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: usize,
    in_record: bool,
    in_list: bool,
    in_connection: bool,
}

/// One attempt at a plan. Its methods return None once the plan's size is exceeded.
struct Walk<'w, 's> {
    outlines: &'w HashMap<&'s str, Outline<'s>>,
    plan: &'static Plan,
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
