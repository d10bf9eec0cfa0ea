//! The schema's output types, sorted once into what a selection can take from each.

use std::collections::HashMap;

use apollo_compiler::Schema;
use apollo_compiler::ast::FieldDefinition;
use apollo_compiler::schema::ExtendedType;

/// Of one type. It bounds the selection that is left when no plan fits.
const MAX_SCALARS: usize = 1000;
const IDS: [&str; 3] = ["id", "_id", "uuid"];
/// With its id, what tells a reader which record is meant.
const LABELS: [&str; 10] =
    ["name", "title", "login", "username", "displayName", "slug", "handle", "number", "code", "key"];
/// A record that has no label is told by all its scalars, if it has no more than these.
const MAX_UNLABELLED_SCALARS: usize = 15;

pub(super) type Outlines<'s> = HashMap<&'s str, Outline<'s>>;

pub(super) fn all(schema: &Schema) -> Outlines<'_> {
    let composites = schema.types.values().filter(|definition| is_composite(definition));
    let mut outlines: Outlines<'_> =
        composites.map(|definition| (definition.name().as_str(), Outline::of(schema, definition))).collect();
    for definition in schema.types.values() {
        let own = definition.name().as_str();
        let implemented = definition.as_object().into_iter().flat_map(|object| &object.implements_interfaces);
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
    outlines
}

pub fn fields(definition: &ExtendedType) -> impl Iterator<Item = &FieldDefinition> {
    let fields = match definition {
        ExtendedType::Object(object) => Some(&object.fields),
        ExtendedType::Interface(interface) => Some(&interface.fields),
        _ => None,
    };
    fields.into_iter().flat_map(|fields| fields.values()).map(|field| &***field)
}

/// What can be selected from one object, interface or union without knowing any argument.
#[derive(Default)]
pub(super) struct Outline<'s> {
    pub scalars: Vec<&'s FieldDefinition>,
    pub labels: Vec<&'s FieldDefinition>,
    pub objects: Vec<&'s FieldDefinition>,
    /// The object types that an interface or union can be.
    pub members: Vec<&'s str>,
    pub is_abstract: bool,
    pub is_record: bool,
    pub is_connection: bool,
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

pub(super) fn is_deprecated(field: &FieldDefinition) -> bool {
    field.directives.has("deprecated")
}

pub fn takes(field: &FieldDefinition, argument: &str) -> bool {
    field.argument_by_name(argument).is_some()
}
