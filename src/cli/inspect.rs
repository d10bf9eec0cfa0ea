//! `toolgate inspect`

use std::collections::HashSet;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use serde::Serialize;

use super::printable;
use crate::catalog::operation::Operation;
use crate::catalog::{Definition, Discovery, Kind, Notes, Resource, ResourceSpec, names};
use crate::outbound::{Outbound, OutboundSettings};
use crate::sources::{Documents, Sources, Upload, graphql};
use crate::store::entries::Author;
use crate::text::counted;

#[derive(clap::Args)]
pub(super) struct Inspect {
    /// A file or URL: OpenAPI as JSON or YAML, GraphQL SDL, or GraphQL introspection JSON
    spec: String,
    /// Print the tools as tools/list gives them, without a prefix
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub async fn run(self) -> anyhow::Result<()> {
        let Discovery { tools, notes } = discover(&self.spec).await?;
        let names = names::assign("", &tools.iter().collect::<Vec<_>>(), &mut HashSet::new());
        let mut output = BufWriter::new(std::io::stdout().lock());
        if self.json {
            let tools: Vec<_> = tools.iter().zip(&names).map(|(tool, name)| tool.listed(name)).collect();
            writeln!(output, "{}", serde_json::to_string(&Report { tools, notes })?)?;
        } else {
            print_table(&mut output, &tools, &names, &notes)?;
        }
        Ok(output.flush()?)
    }
}

#[derive(Serialize)]
struct Report<T> {
    tools: Vec<T>,
    #[serde(flatten)]
    notes: Notes,
}

async fn discover(spec: &str) -> anyhow::Result<Discovery> {
    let sources = Sources::new(Outbound::new(&[], &OutboundSettings::default())?, None);
    let documents_as = async |kind: Kind| {
        let resource = ResourceSpec {
            name: spec.to_owned(),
            kind,
            spec: Some(spec.to_owned()),
            ..ResourceSpec::default()
        };
        Documents::new(
            sources.own_link(&Arc::new(Resource::unsaved(resource, &Author::ConfigFile)?), None).await?,
            Upload::default(),
        )
    };
    let mut documents = documents_as(Kind::OpenApi).await?;
    if let Some(root) = documents.root()
        && graphql::is_schema(&documents.read(root).await?)
    {
        documents = documents_as(Kind::Graphql).await?;
    }
    Ok(sources.discover(&documents).await?)
}

fn print_table(
    output: &mut impl Write,
    tools: &[Definition],
    names: &[String],
    notes: &Notes,
) -> std::io::Result<()> {
    let width = names.iter().map(String::len).max().unwrap_or_default();
    for (tool, name) in tools.iter().zip(names) {
        let request = match &tool.operation {
            Operation::Http(operation) => format!("{} {}", operation.method, operation.path),
            Operation::Graphql(operation) if operation.mutation => "mutation".into(),
            _ => "query".into(),
        };
        writeln!(output, "{name:width$}  {}", printable(&request))?;
    }
    for skipped in &notes.skipped {
        writeln!(output, "skipped: {}: {}", printable(&skipped.operation), printable(&skipped.reason))?;
    }
    for warning in &notes.warnings {
        writeln!(output, "warning: {}", printable(warning))?;
    }
    writeln!(output, "{}, {} skipped", counted(tools.len(), "tool"), notes.skipped.len())
}
