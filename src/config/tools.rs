//! The config file's `[[tools]]`: what an export must add to its resources for the tools to come out the same.

use std::sync::Arc;

use schemars::{Schema, SchemaGenerator};

use super::entries::Section;
use super::export::{Export, Item};
use super::source::{ConfigError, Table};
use crate::catalog::tools::{CarriedTool, Provenance};
use crate::catalog::{ResourceSpec, imports};
use crate::error::{Error, Result};
use crate::json::{self, Object};
use crate::sources::import::note_upload;
use crate::store::entries::{self, Declaration};
use crate::store::{Db, tenants};

struct Tools(Vec<Declaration<CarriedTool>>);

pub(super) fn read(tables: Vec<Table<'_>>) -> Result<Arc<dyn Section>, ConfigError> {
    let read = |mut table: Table<'_>| {
        let tenant = table.take("tenant")?.unwrap_or_else(|| tenants::DEFAULT.to_owned());
        let value: CarriedTool = table.read(&["tenant"])?;
        value.validate().map_err(|error| table.locate(error))?;
        Ok(Declaration { tenant, value })
    };
    Ok(Arc::new(Tools(tables.into_iter().map(read).collect::<Result<_, _>>()?)))
}

impl Section for Tools {
    fn apply(&self, db: &Db<'_>) -> Result<Vec<String>> {
        let mut added = Vec::new();
        for Declaration { tenant, value: tool } in &self.0 {
            let resource = entries::find::<ResourceSpec>(db, tenant, &tool.resource)?.ok_or_else(|| {
                Error::invalid(format!(
                    "There is no resource \"{}\" for the tool {}.",
                    tool.resource, tool.name
                ))
            })?;
            if tool.store(db, &resource)? {
                added.push(tool.name.clone());
            }
            if tool.provenance == Provenance::Uploaded && resource.spec.is_none() {
                note_upload(db, &resource)?;
            }
        }
        Ok(added)
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        super::schema::of_entry::<CarriedTool>(generator, &[], &[])
    }

    fn export(&self, section: &str, db: &Db<'_>, export: &mut Export) -> Result<()> {
        for resource in entries::all::<ResourceSpec>(db)? {
            let was_uploaded =
                imports::last(db, &resource.id)?.is_some_and(|last| last.inputs.were_uploaded());
            for tool in CarriedTool::all_of(db, &resource, was_uploaded)? {
                let (tenant, name) = (&resource.tenant, &tool.name);
                export.add::<CarriedTool>(Item {
                    section,
                    tenant,
                    name,
                    fields: json::to_object(&tool)?,
                    secrets: Object::new(),
                })?;
            }
        }
        Ok(())
    }
}
