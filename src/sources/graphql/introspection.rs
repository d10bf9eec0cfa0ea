//! Turns an introspection result into the definitions that SDL gives.

use apollo_compiler::ast::{self, Definition, DirectiveLocation, OperationType, Type};
use apollo_compiler::{Name, Node, name};
use serde::Deserialize;

use super::Source;
use crate::catalog::operation::graphql::parse;

/// A saved result is the whole reply, or only its `data`.
#[derive(Deserialize)]
pub(super) struct Saved<S> {
    data: Option<Box<Self>>,
    #[serde(rename = "__schema")]
    schema: Option<S>,
}

impl<S> Saved<S> {
    pub fn schema(self) -> Option<S> {
        self.schema.or(self.data.and_then(|data| data.schema))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Schema {
    query_type: Option<Named>,
    mutation_type: Option<Named>,
    types: Vec<FullType>,
    directives: Option<Vec<Member>>,
}

#[derive(Deserialize)]
struct Named {
    name: Name,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Kind {
    Scalar,
    Object,
    Interface,
    Union,
    Enum,
    InputObject,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FullType {
    kind: Kind,
    name: Name,
    description: Option<String>,
    is_one_of: Option<bool>,
    fields: Option<Vec<Member>>,
    input_fields: Option<Vec<Member>>,
    enum_values: Option<Vec<Member>>,
    interfaces: Option<Vec<Named>>,
    possible_types: Option<Vec<Named>>,
}

/// A field, an argument, an enum value or a directive.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Member {
    name: Name,
    description: Option<String>,
    #[serde(rename = "type")]
    ty: Option<TypeRef>,
    args: Option<Vec<Member>>,
    default_value: Option<String>,
    is_deprecated: Option<bool>,
    deprecation_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypeRef {
    kind: Option<String>,
    name: Option<Name>,
    of_type: Option<Box<TypeRef>>,
}

pub(super) fn read(source: &Source) -> Result<ast::Document, String> {
    let unusable =
        |problem: String| format!("{} is not a usable introspection result: {problem}", source.name);
    let saved: Saved<Schema> =
        serde_json::from_str(&source.text).map_err(|error| unusable(error.to_string()))?;
    let schema = saved.schema().ok_or_else(|| unusable("it has no \"__schema\"".into()))?;
    let roots = [(OperationType::Query, schema.query_type), (OperationType::Mutation, schema.mutation_type)];
    let roots = ast::SchemaDefinition {
        description: None,
        directives: ast::DirectiveList::new(),
        root_operations: roots
            .into_iter()
            .filter_map(|(kind, root)| Some(Node::new((kind, root?.name))))
            .collect(),
    };
    let types = schema.types.into_iter().map(FullType::define);
    let directives = schema.directives.into_iter().flatten().map(Member::directive);
    let definitions = types.chain(directives).chain([Ok(roots.into())]).collect::<Result<_, _>>();
    Ok(ast::Document { definitions: definitions.map_err(unusable)?, ..ast::Document::new() })
}

impl FullType {
    fn define(self) -> Result<Definition, String> {
        let (name, description) = (self.name, self.description.map(Node::from));
        let one_of = (self.is_one_of == Some(true)).then(|| ast::Directive::new(name!(oneOf)));
        let directives = one_of.into_iter().collect();
        let names = |types: Option<Vec<Named>>| types.into_iter().flatten().map(|named| named.name).collect();
        let (fields, implements_interfaces) = (each(self.fields, Member::field)?, names(self.interfaces));
        Ok(match self.kind {
            Kind::Scalar => ast::ScalarTypeDefinition { description, name, directives }.into(),
            Kind::Object => {
                ast::ObjectTypeDefinition { description, name, implements_interfaces, directives, fields }
                    .into()
            }
            Kind::Interface => {
                ast::InterfaceTypeDefinition { description, name, implements_interfaces, directives, fields }
                    .into()
            }
            Kind::Union => {
                let members = names(self.possible_types);
                ast::UnionTypeDefinition { description, name, directives, members }.into()
            }
            Kind::Enum => {
                let values = each(self.enum_values, Member::enum_value)?;
                ast::EnumTypeDefinition { description, name, directives, values }.into()
            }
            Kind::InputObject => {
                let fields = each(self.input_fields, Member::input)?;
                ast::InputObjectTypeDefinition { description, name, directives, fields }.into()
            }
        })
    }
}

fn each<T>(
    members: Option<Vec<Member>>,
    define: fn(Member) -> Result<T, String>,
) -> Result<Vec<Node<T>>, String> {
    members.into_iter().flatten().map(|member| define(member).map(Node::new)).collect()
}

impl Member {
    fn field(self) -> Result<ast::FieldDefinition, String> {
        Ok(ast::FieldDefinition {
            ty: self.ty()?,
            directives: self.deprecation(),
            arguments: each(self.args, Self::input)?,
            description: self.description.map(Node::from),
            name: self.name,
        })
    }

    fn input(self) -> Result<ast::InputValueDefinition, String> {
        Ok(ast::InputValueDefinition {
            ty: self.ty()?.into(),
            directives: self.deprecation(),
            // Some servers print a default that is not GraphQL. That there is one still makes the value optional.
            default_value: self
                .default_value
                .map(|text| literal(&text).unwrap_or_else(|| ast::Value::Null.into())),
            description: self.description.map(Node::from),
            name: self.name,
        })
    }

    fn enum_value(self) -> Result<ast::EnumValueDefinition, String> {
        let directives = self.deprecation();
        Ok(ast::EnumValueDefinition {
            description: self.description.map(Node::from),
            value: self.name,
            directives,
        })
    }

    /// A team's operations may use it. Where and how often is left for the server to judge.
    fn directive(self) -> Result<Definition, String> {
        use DirectiveLocation as At;
        let locations = vec![
            At::Query,
            At::Mutation,
            At::Field,
            At::FragmentDefinition,
            At::FragmentSpread,
            At::InlineFragment,
            At::VariableDefinition,
        ];
        let arguments = each(self.args, Self::input)?;
        Ok(ast::DirectiveDefinition {
            description: None,
            name: self.name,
            arguments,
            repeatable: true,
            locations,
        }
        .into())
    }

    fn ty(&self) -> Result<Type, String> {
        self.ty
            .as_ref()
            .and_then(TypeRef::resolve)
            .ok_or_else(|| format!("the type of {} is cut short", self.name))
    }

    fn deprecation(&self) -> ast::DirectiveList {
        let reason = self.deprecation_reason.as_deref();
        let reason =
            reason.map(|reason| Node::new(ast::Argument { name: name!(reason), value: reason.into() }));
        let deprecated =
            || ast::Directive { name: name!(deprecated), arguments: reason.into_iter().collect() };
        (self.is_deprecated == Some(true)).then(deprecated).into_iter().collect()
    }
}

impl TypeRef {
    fn resolve(&self) -> Option<Type> {
        match self.kind.as_deref() {
            Some("NON_NULL") => Some(self.of_type.as_ref()?.resolve()?.non_null()),
            Some("LIST") => Some(self.of_type.as_ref()?.resolve()?.list()),
            _ => self.name.clone().map(Type::Named),
        }
    }
}

/// The value that `text` is in GraphQL's notation.
pub(super) fn literal(text: &str) -> Option<Node<ast::Value>> {
    let document = parse(&format!("scalar S @holds(value: {text})"), "value").ok()?;
    Some(document.definitions.first()?.directives().first()?.arguments.first()?.value.clone())
}
