//! The JSON Schema of a tool's arguments: self-contained, without references, and within a given size.
//!
//! Where an input object recurs or lies too deep it is *cut*: only its required fields are listed, and others
//! are let through for the API to judge. So a smaller schema is a looser one, never a stricter one.

use std::collections::HashMap;

use apollo_compiler::ast::{self, InputValueDefinition, Type};
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::{Node, Schema};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::descriptions::{describe, lines};
use super::scalars::{self, JsonTypes};
use crate::catalog::InputSchema;
use crate::catalog::schema_rules::MAX_ARGUMENT_CHARS;
use crate::store::sha256;

const MAX_NOTE_BYTES: usize = 1000;
/// Of objects and lists together, required ones too.
const MAX_LEVELS: usize = 24;
/// How many required values of a tool are looked at for a file.
const MAX_UPLOAD_LOOKS: usize = 256;

struct Plan {
    /// How many levels of objects are listed in full.
    depth: usize,
    /// Whether an object of only scalars, such as a filter's operators, is listed in full below that too.
    flat: bool,
    /// How many levels of values have descriptions.
    described: usize,
    max_enum_values: usize,
    max_bytes: usize,
}

/// The first that fits is taken. Filters that nest without end would fill any room, so they get less of it.
#[rustfmt::skip]
const PLANS: [Plan; 11] = {
    const ANY: usize = usize::MAX;
    const SOME: usize = 24 * 1024;
    [
        Plan { depth: 8, flat: true,  described: 9, max_enum_values: ANY, max_bytes: ANY },
        Plan { depth: 8, flat: true,  described: 2, max_enum_values: ANY, max_bytes: ANY },
        Plan { depth: 4, flat: true,  described: 2, max_enum_values: 300, max_bytes: SOME },
        Plan { depth: 3, flat: true,  described: 2, max_enum_values: 300, max_bytes: SOME },
        Plan { depth: 2, flat: true,  described: 2, max_enum_values: 300, max_bytes: ANY },
        Plan { depth: 2, flat: false, described: 2, max_enum_values: 300, max_bytes: ANY },
        Plan { depth: 1, flat: true,  described: 2, max_enum_values: 300, max_bytes: ANY },
        Plan { depth: 1, flat: false, described: 2, max_enum_values: 300, max_bytes: ANY },
        Plan { depth: 1, flat: false, described: 1, max_enum_values: 50,  max_bytes: ANY },
        Plan { depth: 0, flat: false, described: 1, max_enum_values: 50,  max_bytes: ANY },
        Plan { depth: 0, flat: false, described: 0, max_enum_values: 0,   max_bytes: ANY },
    ]
};

/// What is worked out once for each named type.
enum Input<'s> {
    Scalar(JsonTypes),
    Enum(Vec<&'s str>),
    Object {
        all: Vec<&'s InputValueDefinition>,
        required: Vec<&'s InputValueDefinition>,
        one_of: bool,
        is_flat: bool,
    },
}

pub(super) struct Inputs<'s> {
    /// With what a description says of the type.
    types: HashMap<&'s str, (Input<'s>, String)>,
}

pub(super) struct Fitted {
    pub schema: InputSchema,
    /// Whether anything was left out to make it fit.
    pub shortened: bool,
}

impl<'s> Inputs<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        let types =
            schema.types.iter().filter_map(|(name, ty)| Some((name.as_str(), Self::input(schema, ty)?)));
        Self { types: types.collect() }
    }

    fn input(schema: &Schema, ty: &'s ExtendedType) -> Option<(Input<'s>, String)> {
        let (name, about) = (ty.name(), ty.description().map_or("", |text| text.trim()));
        Some(match ty {
            ExtendedType::Scalar(_) if ty.is_built_in() => {
                (Input::Scalar(scalars::json_types(name)), String::new())
            }
            ExtendedType::Scalar(_) => {
                let note =
                    if about.is_empty() { format!("Type {name}.") } else { format!("{name}: {about}") };
                (Input::Scalar(scalars::json_types(name)), note)
            }
            ExtendedType::Enum(choices) => {
                let meaning = |choice: &ast::EnumValueDefinition| {
                    let meaning = describe(&choice.description, &choice.directives);
                    (!meaning.is_empty()).then(|| format!("{}: {meaning}", choice.value))
                };
                let meanings: Vec<_> = choices.values.values().filter_map(|choice| meaning(choice)).collect();
                let note = Some(meanings.join("\n")).filter(|note| note.len() <= MAX_NOTE_BYTES);
                (
                    Input::Enum(choices.values.keys().map(|value| value.as_str()).collect()),
                    note.unwrap_or_default(),
                )
            }
            ExtendedType::InputObject(object) => {
                let all: Vec<_> = object.fields.values().map(|field| &***field).collect();
                let required = all.iter().copied().filter(|field| field.is_required()).collect();
                let one_of = object.directives.has("oneOf");
                let note = if one_of { "Give exactly one field." } else { "" };
                let is_flat =
                    all.iter().all(|field| schema.get_input_object(field.ty.inner_named_type()).is_none());
                (Input::Object { all, required, one_of, is_flat }, note.into())
            }
            _ => return None,
        })
    }

    /// Whether no call can be made without a file.
    pub fn need_upload(&self, arguments: &[Node<InputValueDefinition>]) -> bool {
        let mut waiting: Vec<_> =
            arguments.iter().map(|argument| &**argument).filter(|argument| argument.is_required()).collect();
        for _ in 0..MAX_UPLOAD_LOOKS {
            let Some(name) = waiting.pop().map(|value| value.ty.inner_named_type().as_str()) else { break };
            match self.types.get(name) {
                Some((Input::Object { required, .. }, _)) => {
                    waiting.extend(required.iter().take(MAX_UPLOAD_LOOKS))
                }
                _ if name == "Upload" => return true,
                _ => {}
            }
        }
        false
    }

    /// The fullest schema that fits in `room`, which is scratch space.
    pub fn fit(&self, arguments: &[Node<InputValueDefinition>], room: &mut [u8]) -> Option<Fitted> {
        let fields: Vec<_> = arguments.iter().map(|argument| &**argument).collect();
        PLANS.iter().enumerate().find_map(|(attempt, plan)| {
            // Writing fails when the room is used up, so an attempt costs no more than that.
            let size = room.len().min(plan.max_bytes);
            let mut out = std::io::Cursor::new(&mut room[..size]);
            let scope = Scope { inputs: self, plan, objects: 0, levels: 0, enclosing: None };
            serde_json::to_writer(&mut out, &Arguments { scope, fields: &fields }).ok()?;
            let written = out.position() as usize;
            Some(Fitted { schema: serde_json::from_slice(&room[..written]).ok()?, shortened: attempt > 0 })
        })
    }
}

/// The tool's name for a GraphQL argument, whose length alone can make clients refuse it.
pub(super) fn argument_name(name: &str) -> String {
    if name.len() <= MAX_ARGUMENT_CHARS {
        return name.to_owned();
    }
    let hash = hex::encode(&sha256(name)[..4]);
    format!("{}-{hash}", &name[..MAX_ARGUMENT_CHARS - 1 - hash.len()])
}

/// Where in the arguments a value lies.
#[derive(Clone, Copy)]
struct Scope<'a> {
    inputs: &'a Inputs<'a>,
    plan: &'a Plan,
    objects: usize,
    levels: usize,
    /// The nearest input object around it, and where that lies.
    enclosing: Option<(&'a str, &'a Scope<'a>)>,
}

impl Scope<'_> {
    fn times_inside(&self, name: &str) -> usize {
        self.enclosing.map_or(0, |(nearest, outer)| usize::from(nearest == name) + outer.times_inside(name))
    }

    fn write_fields<M: SerializeMap>(
        self,
        map: &mut M,
        fields: &[&InputValueDefinition],
        one_of: bool,
    ) -> Result<(), M::Error> {
        let key = |field: &InputValueDefinition| match self.objects {
            0 => argument_name(&field.name),
            _ => field.name.to_string(),
        };
        let properties = fields.iter().map(|&field| {
            let nullable = !one_of && !field.ty.is_non_null();
            (key(field), Slot { scope: self, ty: &field.ty, nullable, field: Some(field) })
        });
        map.serialize_entry("properties", &Entries(properties))?;
        let required: Vec<_> =
            fields.iter().filter(|field| field.is_required()).map(|field| key(field)).collect();
        if !required.is_empty() {
            map.serialize_entry("required", &required)?;
        }
        Ok(())
    }
}

/// A JSON object that is made while it is written.
struct Entries<I>(I);

impl<I: Iterator<Item = (String, V)> + Clone, V: Serialize> Serialize for Entries<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

struct Arguments<'a> {
    scope: Scope<'a>,
    fields: &'a [&'a InputValueDefinition],
}

impl Serialize for Arguments<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", "object")?;
        self.scope.write_fields(&mut map, self.fields, false)?;
        map.serialize_entry("additionalProperties", &false)?;
        map.end()
    }
}

/// The schema of one argument, input field or list item.
struct Slot<'a> {
    scope: Scope<'a>,
    ty: &'a Type,
    nullable: bool,
    field: Option<&'a InputValueDefinition>,
}

impl Serialize for Slot<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Scope { inputs, plan, objects, levels, .. } = self.scope;
        let name = self.ty.inner_named_type().as_str();
        let unknown = (Input::Scalar(scalars::ANY), String::new());
        let (input, about_type) = inputs.types.get(name).filter(|_| levels < MAX_LEVELS).unwrap_or(&unknown);
        let is_list = self.ty.is_list() && levels < MAX_LEVELS;
        let times_inside = self.scope.times_inside(name);
        let is_too_deep =
            objects >= plan.depth && !(plan.flat && matches!(input, Input::Object { is_flat: true, .. }));
        let mut map = serializer.serialize_map(None)?;

        let types = match input {
            _ if is_list => &["array"],
            Input::Scalar(types) => *types,
            Input::Enum(_) => &["string"],
            Input::Object { .. } => &["object"],
        };
        match (types, self.nullable) {
            ([only], false) => map.serialize_entry("type", only)?,
            (_, false) => map.serialize_entry("type", types)?,
            (_, true) => map.serialize_entry("type", &[types, &["null"]].concat())?,
        }
        if let Some(field) = self.field.filter(|_| objects < plan.described) {
            let own = describe(&field.description, &field.directives);
            let cut = match input {
                Input::Object { .. } if times_inside > 0 => {
                    format!("Takes the fields of the {name} around it.")
                }
                Input::Object { .. } if is_too_deep => {
                    format!("Type {name}; not every field is listed.")
                }
                _ => String::new(),
            };
            let notes = [own.as_str(), about_type, &cut]
                .map(|note| &note[..note.floor_char_boundary(MAX_NOTE_BYTES)]);
            if let Some(description) = Some(lines(notes)).filter(|text| !text.is_empty()) {
                map.serialize_entry("description", &description)?;
            }
            if let Some(default) = field.default_value.as_deref().filter(|default| !default.is_null()) {
                map.serialize_entry("default", &to_json(default))?;
            }
        }

        match input {
            _ if is_list => {
                let (scope, ty) = (Scope { levels: levels + 1, ..self.scope }, self.ty.item_type());
                map.serialize_entry("items", &Slot { scope, ty, nullable: !ty.is_non_null(), field: None })?;
            }
            Input::Scalar(types) if types.contains(&"array") => map.serialize_entry("items", &json!({}))?,
            Input::Enum(values) if (1..=plan.max_enum_values).contains(&values.len()) => {
                let values: Vec<_> = values.iter().map(Some).chain(self.nullable.then_some(None)).collect();
                map.serialize_entry("enum", &values)?;
            }
            Input::Scalar(_) | Input::Enum(_) => {}
            Input::Object { all, required, one_of, .. } => {
                let is_cut = times_inside > 0 || is_too_deep;
                let fields = match is_cut {
                    false => all,
                    true if times_inside < 2 && plan.depth > 0 => required,
                    true => &[][..],
                };
                let enclosing = Some((name, &self.scope));
                let inner = Scope { objects: objects + 1, levels: levels + 1, enclosing, ..self.scope };
                inner.write_fields(&mut map, fields, *one_of)?;
                map.serialize_entry("additionalProperties", &is_cut)?;
                if *one_of {
                    map.serialize_entry("minProperties", &1)?;
                    map.serialize_entry("maxProperties", &1)?;
                }
            }
        }
        map.end()
    }
}

fn to_json(value: &ast::Value) -> Value {
    match value {
        ast::Value::Null | ast::Value::Variable(_) => Value::Null,
        ast::Value::Enum(name) => name.as_str().into(),
        ast::Value::String(text) => text.as_str().into(),
        ast::Value::Boolean(truth) => (*truth).into(),
        ast::Value::Int(digits) => digits.as_str().parse().map_or(Value::Null, Value::Number),
        ast::Value::Float(digits) => digits.as_str().parse().map_or(Value::Null, Value::Number),
        ast::Value::List(items) => items.iter().map(|item| to_json(item)).collect(),
        ast::Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.as_str(), to_json(field))).collect()
        }
    }
}
