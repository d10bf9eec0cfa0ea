//! Asks an endpoint for its schema, in the newest way that it understands.

use super::{Source, call};
use crate::sources::{Failure, Link};

/// Enough for `[[[T!]!]!]!`.
const TYPE_WRAPPERS: usize = 7;

/// Which editions of introspection a server knows. One refuses a query that names what it lacks.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Edition {
    Original,
    DeprecatedInputs,
    OneOf,
}

pub(super) async fn introspect(link: &Link) -> Result<Source, Failure> {
    let is_objection = |failure: &Failure| {
        failure.details.contains_key("errors")
            || failure.details.get("status").is_some_and(|status| status == 400)
    };
    let mut answer = call::execute(link, &query(Edition::OneOf), &[]).await;
    for older in [Edition::DeprecatedInputs, Edition::Original] {
        if answer.as_ref().is_err_and(is_objection) {
            answer = call::execute(link, &query(older), &[]).await;
        }
    }
    let text = answer.map_err(|failure| {
        let advice = "If it does not allow introspection, give its schema as `spec`.";
        Failure::upstream(format!(
            "Introspection failed: {}. {advice}",
            failure.error.trim_end_matches(['.', ' '])
        ))
    })?;
    Ok(Source { name: format!("The answer of {}", link.resource.name), text })
}

fn query(edition: Edition) -> String {
    let since = |first, text| if edition >= first { text } else { "" };
    let all = since(Edition::DeprecatedInputs, "(includeDeprecated: true)");
    let deprecation = since(Edition::DeprecatedInputs, "isDeprecated deprecationReason");
    let one_of = since(Edition::OneOf, "isOneOf");
    let wrappers = "ofType { kind name ".repeat(TYPE_WRAPPERS) + &"} ".repeat(TYPE_WRAPPERS);
    format!(
        "query IntrospectionQuery {{ __schema {{
          queryType {{ name }} mutationType {{ name }}
          directives {{ name locations args{all} {{ ...InputValue }} }}
          types {{
            kind name description {one_of}
            fields(includeDeprecated: true) {{
              name description isDeprecated deprecationReason args{all} {{ ...InputValue }} type {{ ...TypeRef }}
            }}
            inputFields{all} {{ ...InputValue }}
            enumValues(includeDeprecated: true) {{ name description isDeprecated deprecationReason }}
            interfaces {{ name }} possibleTypes {{ name }}
          }}
        }} }}
        fragment InputValue on __InputValue {{ name description defaultValue {deprecation} type {{ ...TypeRef }} }}
        fragment TypeRef on __Type {{ kind name {wrappers}}}"
    )
}
