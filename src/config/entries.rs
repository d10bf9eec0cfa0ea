//! The config file's `[[...]]` lists. Each entry is the same type that the REST API takes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::{Schema, SchemaGenerator};

use super::export::Export;
use super::source::{ConfigError, Table};
use crate::catalog::{AccessRule, ApprovalFlow, Hook, Kind, MaskingRule, Policy, ResourceSpec, Toolset};
use crate::error::Result;
use crate::identity::federation::IdentityProvider;
use crate::identity::oauth::OAuthClient;
use crate::identity::{Issuer, Role};
use crate::store::entries::{self, Author, Declaration, Entry, Stored};
use crate::store::{Db, tenants};
use crate::workflows::definition::{Agent, Assistant, Schedule, Workflow};
use crate::workflows::models::Model;
use crate::workflows::skills::Skill;
use crate::workflows::usage::UsageLimit;

type ReadSection = fn(Vec<Table<'_>>) -> Result<Arc<dyn Section>, ConfigError>;

/// In the order in which they are applied.
pub(super) const SECTIONS: [(&str, ReadSection); 19] = [
    ("roles", read::<Role>),
    ("issuers", read::<Issuer>),
    ("identity_providers", read::<IdentityProvider>),
    ("oauth_clients", read::<OAuthClient>),
    ("resources", read::<ResourceSpec>),
    ("tools", super::tools::read),
    ("access_rules", read::<AccessRule>),
    ("toolsets", read::<Toolset>),
    ("approval_flows", read::<ApprovalFlow>),
    ("policies", read::<Policy>),
    ("hooks", read::<Hook>),
    ("masking_rules", read::<MaskingRule>),
    ("models", read::<Model>),
    ("usage_limits", read::<UsageLimit>),
    ("skills", read::<Skill>),
    ("agents", read::<Agent>),
    ("assistants", read::<Assistant>),
    ("workflows", read::<Workflow>),
    ("schedules", read::<Schedule>),
];

/// An entry that the config file can declare.
pub(super) trait Declared: Entry {
    /// Keys that only the file has, since they name local files.
    const FILE_KEYS: &[&str] = &[];
    /// Fields that Toolgate fills in, as the API spells them.
    const FILLED_IN: &[&str] = &[];

    fn from_table(table: &mut Table<'_>) -> Result<Self, ConfigError> {
        read_fields(table)
    }

    /// What an export declares for it, if anything. Where that differs from what is stored, it adds a warning.
    fn exported(_db: &Db<'_>, entry: &Stored<Self>, _warnings: &mut Vec<String>) -> Result<Option<Self>> {
        Ok(Some(entry.value.clone()))
    }
}

impl Declared for Role {}
impl Declared for IdentityProvider {}
impl Declared for AccessRule {}
impl Declared for Toolset {}
impl Declared for Policy {}
impl Declared for MaskingRule {}
impl Declared for OAuthClient {}
impl Declared for Model {}
impl Declared for UsageLimit {}
impl Declared for Agent {}
impl Declared for Assistant {}
impl Declared for Schedule {}

impl Declared for ApprovalFlow {
    const FILLED_IN: &[&str] = &["webhookOrigins"];
}

impl Declared for Issuer {
    const FILE_KEYS: &[&str] = &["jwks_file"];

    fn from_table(table: &mut Table<'_>) -> Result<Self, ConfigError> {
        let file = table.take::<PathBuf>("jwks_file")?;
        let mut issuer: Self = read_fields(table)?;
        if let Some(file) = file {
            let keys = super::read_text(&table.folder().join(file))
                .and_then(|text| Ok(serde_json::from_str(&text)?));
            issuer.jwks =
                Some(keys.map_err(|error| table.error_at("jwks_file", format!("`jwks_file`: {error:#}")))?);
        }
        Ok(issuer)
    }
}

impl Declared for Hook {
    const FILE_KEYS: &[&str] = &["file"];

    fn from_table(table: &mut Table<'_>) -> Result<Self, ConfigError> {
        let file = table.take::<PathBuf>("file")?;
        let mut hook: Self = read_fields(table)?;
        if let Some(file) = file {
            if !hook.script.is_empty() {
                return Err(table.error_at("file", "Give a hook `script` or `file`, not both.".into()));
            }
            hook.script = super::read_text(&table.folder().join(file))
                .map_err(|error| table.error_at("file", format!("`file`: {error:#}")))?;
        }
        Ok(hook)
    }
}

impl Declared for Skill {
    const FILE_KEYS: &[&str] = &["file"];

    /// Keys beside `file` replace what the document says.
    fn from_table(table: &mut Table<'_>) -> Result<Self, ConfigError> {
        let file = table.take::<PathBuf>("file")?;
        let skill: Self = read_fields(table)?;
        let Some(mut path) = file.map(|file| table.folder().join(file)) else { return Ok(skill) };
        if path.is_dir() {
            path.push("SKILL.md");
        }
        let document =
            super::read_text(&path).map_err(|error| table.error_at("file", format!("`file`: {error:#}")))?;
        let (read, either) =
            (Self::from_document(&document), |own: String, read| if own.is_empty() { read } else { own });
        Ok(Self {
            name: either(skill.name, read.name),
            description: either(skill.description, read.description),
            instructions: either(skill.instructions, read.instructions),
        })
    }
}

impl Declared for ResourceSpec {
    fn from_table(table: &mut Table<'_>) -> Result<Self, ConfigError> {
        let mut resource: Self = read_fields(table)?;
        if resource.kind == Kind::OpenApi && resource.spec.is_none() && resource.base_url.is_none() {
            return Err(table.error_at(
                "kind",
                "An OpenAPI resource needs `spec`: its description's file or URL.".into(),
            ));
        }
        let folder = table.folder();
        for (key, locations) in
            [("spec", resource.spec.as_mut_slice()), ("operations", &mut resource.operations)]
        {
            for location in locations.iter_mut().filter(|location| !crate::outbound::is_web_url(location)) {
                let path = folder.join(&*location);
                if !path.is_file() {
                    return Err(table.error_at(
                        key,
                        format!(
                            "There is no file {}. Paths start at the config file's folder.",
                            path.display()
                        ),
                    ));
                }
                *location = path.to_string_lossy().into_owned();
            }
        }
        if let Some(command) = &mut resource.command {
            // A bare name is looked up on the PATH.
            if command.contains(std::path::is_separator) {
                *command = folder.join(&*command).to_string_lossy().into_owned();
            }
            resource.cwd = Some(resource.cwd.map_or_else(|| folder.to_owned(), |cwd| folder.join(cwd)));
        }
        Ok(resource)
    }

    fn exported(db: &Db<'_>, entry: &Stored<Self>, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        super::export::resource(db, entry, warnings)
    }
}

impl Declared for Workflow {
    const FILLED_IN: &[&str] = &["createdBy"];

    fn exported(db: &Db<'_>, entry: &Stored<Self>, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        super::export::workflow(db, entry, warnings)
    }
}

fn read_fields<T: Declared>(table: &Table<'_>) -> Result<T, ConfigError> {
    table.read(&[&["tenant"], T::FILE_KEYS].concat())
}

fn read<T: Declared>(tables: Vec<Table<'_>>) -> Result<Arc<dyn Section>, ConfigError> {
    let mut declarations: Vec<Declaration<T>> = Vec::new();
    for mut table in tables {
        let tenant = table.take("tenant")?.unwrap_or_else(|| tenants::DEFAULT.to_owned());
        if tenant != tenants::SHARED {
            tenants::check_name(&tenant).map_err(|error| table.locate(error))?;
        }
        let value = T::from_table(&mut table)?;
        value.validate(&Author::ConfigFile).map_err(|error| table.locate(error))?;
        if declarations.iter().any(|earlier| earlier.tenant == tenant && earlier.value.name() == value.name())
        {
            return Err(table.error_at(
                "name",
                format!("An earlier {} is named \"{}\" too. Rename one.", T::NOUN, value.name()),
            ));
        }
        declarations.push(Declaration { tenant, value });
    }
    Ok(Arc::new(declarations))
}

pub(super) trait Section: Send + Sync {
    /// Returns the names of the entries that changed.
    fn apply(&self, db: &Db<'_>) -> Result<Vec<String>>;

    /// Of one entry.
    fn schema(&self, generator: &mut SchemaGenerator) -> Schema;

    /// Adds the stored entries of its kind, whoever made them.
    fn export(&self, section: &str, db: &Db<'_>, export: &mut Export) -> Result<()>;
}

impl<T: Declared> Section for Vec<Declaration<T>> {
    fn apply(&self, db: &Db<'_>) -> Result<Vec<String>> {
        entries::declare(db, self.clone())
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        super::schema::of_entry::<T>(generator, T::FILE_KEYS, T::FILLED_IN)
    }

    fn export(&self, section: &str, db: &Db<'_>, export: &mut Export) -> Result<()> {
        entries::all::<T>(db)?.iter().try_for_each(|entry| export.add_entry(section, db, entry))
    }
}

#[derive(Clone)]
pub(super) struct Declarations(Vec<(&'static str, Arc<dyn Section>)>);

impl Declarations {
    /// Every section, each without entries.
    pub fn none() -> Self {
        Self(SECTIONS.map(|(key, read)| (key, read(Vec::new()).expect("no entry is wrong"))).into())
    }

    pub fn schemas(&self, generator: &mut SchemaGenerator) -> Vec<(&'static str, Schema)> {
        self.0.iter().map(|(key, section)| (*key, section.schema(generator))).collect()
    }

    pub fn export(&self, db: &Db<'_>, export: &mut Export) -> Result<()> {
        self.0.iter().try_for_each(|(key, section)| section.export(key, db, export))
    }

    pub fn take_from(root: &mut Table<'_>) -> Result<Self, ConfigError> {
        SECTIONS
            .into_iter()
            .map(|(key, read)| Ok((key, read(root.take_list(key)?)?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// Returns what changed, by section.
    pub fn apply(&self, db: &Db<'_>) -> Result<BTreeMap<&'static str, Vec<String>>> {
        let mut changed = self
            .0
            .iter()
            .map(|(key, section)| Ok((*key, section.apply(db)?)))
            .collect::<Result<BTreeMap<_, _>>>()?;
        changed.retain(|_, names| !names.is_empty());
        Ok(changed)
    }
}
