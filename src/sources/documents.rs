//! Reads the documents that describe a resource: from files, from URLs, or from an upload.
//!
//! Every location is a URL. A document can refer only to what its own kind of place may reach: an
//! uploaded or downloaded one never to a local file.

use std::collections::BTreeMap;
use std::path::Path;

use http::Method;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{Failure, Link};
use crate::error::{Error, Result};
use crate::outbound::{self, Reach, Request};
use crate::store::sha256;

/// For all the documents of one resource together.
pub const MAX_DESCRIPTION_BYTES: usize = 64 * 1024 * 1024;
const MAX_DOCUMENTS: usize = 5000;
const UPLOAD_SCHEME: &str = "upload";

/// A description that comes with the request, in place of the resource's `spec`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Upload {
    /// The description itself: OpenAPI as JSON or YAML, or a GraphQL schema.
    pub spec_text: Option<String>,
    /// The files that it refers to, by relative path. For GraphQL, operation documents.
    pub files: BTreeMap<String, String>,
}

pub struct Documents {
    link: Link,
    root: Option<Url>,
    operations: Vec<Url>,
    uploaded: BTreeMap<Url, String>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// By URL, so that a document counts once however often it is read.
    sizes: BTreeMap<Url, usize>,
    bytes: usize,
    digests: BTreeMap<String, String>,
}

impl Progress {
    fn room_for(&self, location: &Url) -> usize {
        MAX_DESCRIPTION_BYTES.saturating_sub(self.bytes - self.sizes.get(location).unwrap_or(&0))
    }
}

impl Documents {
    pub fn new(link: Link, upload: Upload) -> Result<Self> {
        let upload_root =
            Url::parse(&format!("{UPLOAD_SCHEME}:///description")).map_err(anyhow::Error::from)?;
        let mut operations: Vec<Url> =
            link.resource.operations.iter().map(|text| locate(text)).collect::<Result<_>>()?;
        let mut uploaded = BTreeMap::new();
        for (path, text) in upload.files {
            let url = upload_root.join(&path).ok().filter(|url| url.scheme() == UPLOAD_SCHEME);
            let url =
                url.ok_or_else(|| Error::field("files", format!("\"{path}\" is not a relative path.")))?;
            operations.push(url.clone());
            uploaded.insert(url, text);
        }
        let root = match upload.spec_text {
            Some(text) => {
                uploaded.insert(upload_root.clone(), text);
                Some(upload_root)
            }
            None => link.resource.spec.as_deref().map(locate).transpose()?,
        };
        Ok(Self { link, root, operations, uploaded, progress: Mutex::default() })
    }

    pub fn link(&self) -> &Link {
        &self.link
    }

    /// Where the description is, if the resource has one.
    pub fn root(&self) -> Option<&Url> {
        self.root.as_ref()
    }

    /// Where a GraphQL resource's operation documents are.
    pub fn operations(&self) -> &[Url] {
        &self.operations
    }

    /// The digest of each document that has been read, by URL.
    pub fn digests(&self) -> BTreeMap<String, String> {
        self.progress.lock().digests.clone()
    }

    /// The text at `location`, which has no fragment. The error is `TooLarge` only past a limit.
    pub async fn read(&self, location: &Url) -> Result<String> {
        let name = Self::name(location);
        let room = self.progress.lock().room_for(location);
        let bytes = match location.scheme() {
            "http" | "https" => self.download(location, room).await,
            "file" if self.is_named(location) || self.root().is_some_and(|root| root.scheme() == "file") => {
                read_file(location, room).await
            }
            _ => {
                self.uploaded.get(location).map(|text| text.clone().into_bytes()).ok_or(Problem::NotUploaded)
            }
        };
        let bytes = bytes.map_err(|problem| problem.about(&name))?;
        let mut progress = self.progress.lock();
        progress.digests.insert(location.to_string(), hex::encode(sha256(&bytes)));
        progress.bytes += bytes.len();
        progress.bytes -= progress.sizes.insert(location.clone(), bytes.len()).unwrap_or_default();
        if progress.digests.len() > MAX_DOCUMENTS {
            return Err(Error::TooLarge(format!("A description has at most {MAX_DOCUMENTS} files.")));
        }
        crate::text::decode(&bytes)
            .ok_or_else(|| Error::invalid(format!("{name} is not UTF-8 text. Save it as UTF-8.")))
    }

    /// What to call a document in a message. A URL's query is left out, as it may hold a key.
    pub fn name(location: &Url) -> String {
        match location.to_file_path() {
            _ if location.scheme() == UPLOAD_SCHEME => location.path().trim_start_matches('/').to_owned(),
            Ok(path) if location.scheme() == "file" => path.display().to_string(),
            _ => location[..url::Position::AfterPath].to_owned(),
        }
    }

    fn is_named(&self, location: &Url) -> bool {
        self.root.iter().chain(&self.operations).any(|named| named == location)
    }

    async fn download(&self, location: &Url, room: usize) -> Result<Vec<u8>, Problem> {
        let resource = &self.link.resource;
        let request = Request::new(Method::GET, location.clone());
        let is_here = |url: &Url| url.origin() == location.origin();
        let downloaded = if resource.endpoint.as_ref().is_some_and(is_here) {
            self.link.download(request, room).await.map_err(Problem::NoToken)?
        } else {
            let named_origin = self.root.iter().chain(&self.operations).any(is_here);
            let reach = if named_origin { resource.reach() } else { Reach::Public };
            self.link.outbound.fetch(request, reach, room).await
        };
        downloaded.map_err(|error| match error {
            outbound::SendError::TooLarge(_) => Problem::TooLarge,
            error => Problem::Download(error),
        })
    }
}

/// A `spec` is a URL or, from the config file or the command line, a path.
fn locate(text: &str) -> Result<Url> {
    if outbound::is_web_url(text) {
        return outbound::parse_url("spec", text);
    }
    let url = std::path::absolute(Path::new(text)).ok().and_then(|path| Url::from_file_path(path).ok());
    url.ok_or_else(|| Error::field("spec", format!("\"{text}\" is neither a file nor a URL.")))
}

async fn read_file(location: &Url, room: usize) -> Result<Vec<u8>, Problem> {
    let path = location.to_file_path().map_err(|()| Problem::File(std::io::ErrorKind::NotFound.into()))?;
    let metadata = tokio::fs::metadata(&path).await.map_err(Problem::File)?;
    if !metadata.is_file() {
        return Err(Problem::File(std::io::Error::other("it is not a file")));
    }
    if metadata.len() > room as u64 {
        return Err(Problem::TooLarge);
    }
    tokio::fs::read(&path).await.map_err(Problem::File)
}

enum Problem {
    TooLarge,
    NotUploaded,
    File(std::io::Error),
    Download(outbound::SendError),
    NoToken(Failure),
}

impl Problem {
    fn about(self, name: &str) -> Error {
        match self {
            Self::TooLarge => Error::TooLarge(format!(
                "{name} is too large: a description has at most {} MiB in all.",
                MAX_DESCRIPTION_BYTES >> 20
            )),
            Self::NotUploaded => Error::invalid(format!("{name} is not among the uploaded files.")),
            Self::File(error) => Error::invalid(format!("Cannot read {name}: {error}.")),
            Self::NoToken(failure) => failure.into(),
            Self::Download(error) => Error::Upstream(format!("Cannot download {name}: {error}.")),
        }
    }
}
