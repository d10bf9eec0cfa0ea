//! An MCP server's prompts, resources and completions, under the same access rules and record as its tools.

use std::collections::HashSet;

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;

use super::access::{self, Admitted, Denial};
use super::record::{MAX_NAME_BYTES, Record};
use super::{Gateway, Shelf};
use crate::catalog::{Kind, OfferedResource, Resource};
use crate::json::Object;
use crate::sources::mcp::{Listing, names};
use crate::sources::{Code, Failure, Output, Peer};

type Server<'a> = Admitted<'a, OfferedResource>;

/// The prompt or resource that a request is about.
struct Subject {
    is_prompt: bool,
    /// As the caller knows it.
    name: String,
    /// Where the request's parameters name it.
    pointer: &'static str,
}

impl Subject {
    fn of(method: &str, params: &Value) -> Result<Self, Failure> {
        let (is_prompt, pointer) = match method {
            "prompts/get" => (true, "/name"),
            "completion/complete" if params["ref"]["type"] == "ref/prompt" => (true, "/ref/name"),
            "completion/complete" => (false, "/ref/uri"),
            _ => (false, "/uri"),
        };
        let name = params.pointer(pointer).and_then(Value::as_str).ok_or_else(|| {
            Failure::invalid_arguments(format!(
                "{method} needs the string `{}`.",
                pointer[1..].replace('/', ".")
            ))
        })?;
        Ok(Self { is_prompt, name: name.to_owned(), pointer })
    }

    /// What `resource` would call it, if its prefix fits.
    fn name_at(&self, resource: &Resource) -> Option<&str> {
        let own = if self.is_prompt { names::own_prompt } else { names::own_uri };
        own(&resource.prefix(), &self.name)
    }

    fn listings(&self) -> &'static [Listing] {
        if self.is_prompt { &[Listing::Prompts] } else { &[Listing::Resources, Listing::Templates] }
    }

    /// A template is matched up to its first variable.
    fn is(&self, listing: Listing, item: &Value) -> bool {
        item[listing.key()].as_str().is_some_and(|name| match name.split_once('{') {
            Some((start, _)) if listing == Listing::Templates => self.name.starts_with(start),
            _ => self.name == name,
        })
    }

    fn unknown(&self) -> Failure {
        let noun = if self.is_prompt { "prompt" } else { "resource" };
        let name = &self.name[..self.name.floor_char_boundary(MAX_NAME_BYTES)];
        Failure::new(Code::NotFound, format!("There is no {noun} named \"{name}\"."))
    }
}

impl Shelf {
    fn all_servers(&self) -> impl Iterator<Item = &OfferedResource> {
        self.view().resources.iter().filter(|offered| offered.resource.kind == Kind::Mcp)
    }

    fn admit<'a>(&'a self, offered: &'a OfferedResource) -> Result<Server<'a>, Denial<'a>> {
        access::admit_to_resource(&self.caller, self.toolset(), offered)
    }

    /// The MCP servers whose prompts and resources the caller may use.
    pub fn servers(&self) -> impl Iterator<Item = &OfferedResource> {
        self.all_servers().filter(|offered| self.admit(offered).is_ok())
    }
}

impl Gateway {
    /// The items of every server that the caller may use, and that answers. Of two with one name, the first.
    pub async fn list(&self, shelf: &Shelf, listing: Listing, peer: &Peer) -> Vec<Value> {
        let lists =
            join_all(shelf.all_servers().map(|offered| self.list_at(shelf, offered, listing, peer))).await;
        let mut seen = HashSet::new();
        lists.into_iter().flatten().filter(|item| seen.insert(item[listing.key()].to_string())).collect()
    }

    async fn list_at(
        &self,
        shelf: &Shelf,
        offered: &OfferedResource,
        listing: Listing,
        peer: &Peer,
    ) -> Vec<Value> {
        let may_have = self.sources.mcp.may_have(&offered.resource, listing);
        let Some(server) = shelf.admit(offered).ok().filter(|_| may_have) else { return Vec::new() };
        let mut record =
            Record::open(&self.activities, &shelf.caller, listing.method(), listing.field()).await;
        record.set_server(offered);
        let result = self.relay_to(server, listing.method(), Object::new(), peer, &mut record).await;
        let Ok(output) = record.close(result).await else { return Vec::new() };
        let listed =
            serde_json::from_str::<Object>(output.text()).unwrap_or_default().remove(listing.field());
        if let Some(Value::Array(items)) = listed { items } else { Vec::new() }
    }

    /// Sends `prompts/get`, `resources/read`, `resources/subscribe` or `completion/complete` to the server
    /// that it is meant for. Returns only once it is on record.
    pub async fn relay(
        &self,
        shelf: &Shelf,
        method: &'static str,
        params: Object,
        peer: &Peer,
    ) -> Result<Output, Failure> {
        let mut params = Value::Object(params);
        let subject = Subject::of(method, &params)?;
        // Before the record is opened: finding it may need records of its own, and their number is bounded.
        let found = self.find(shelf, &subject, peer).await;
        let mut record = Record::open(&self.activities, &shelf.caller, method, &subject.name).await;
        record.begin_trace(peer);
        let admission = found.ok_or(Denial::Unknown).and_then(|offered| {
            record.set_server(offered);
            shelf.admit(offered)
        });
        record.set_arguments(params.to_string()).await;
        let result = match admission {
            Ok(server) => {
                if let Some(name) = params.pointer_mut(subject.pointer) {
                    *name = subject.name_at(&server.offered().resource).into();
                }
                let params = params.as_object_mut().map(std::mem::take).unwrap_or_default();
                // What a server lacks must read the same as what the caller may not use.
                let disguise = |failure: Failure| {
                    if failure.code == Code::NotFound { subject.unknown() } else { failure }
                };
                self.relay_to(server, method, params, peer, &mut record).await.map_err(disguise)
            }
            Err(denial) => {
                record.decide(denial.decision());
                Err(subject.unknown())
            }
        };
        record.close(result).await
    }

    async fn relay_to(
        &self,
        server: Server<'_>,
        method: &'static str,
        params: Object,
        peer: &Peer,
        record: &mut Record<'_>,
    ) -> Result<Output, Failure> {
        let permit = self.clear_relay(server, method, params, record).await?;
        self.forward(permit, peer, record).await
    }

    /// Where several prefixes fit, it is the first server to list it, so that no other sees the request.
    /// A forbidden server is returned only for the record to name.
    async fn find<'a>(
        &self,
        shelf: &'a Shelf,
        subject: &Subject,
        peer: &Peer,
    ) -> Option<&'a OfferedResource> {
        let fits = |offered: &&OfferedResource| subject.name_at(&offered.resource).is_some();
        let candidates: Vec<_> = shelf.servers().filter(fits).collect();
        if candidates.len() < 2 {
            return candidates.first().copied().or_else(|| shelf.all_servers().find(fits));
        }
        let lists_it = async |offered, listing| {
            let items = self.list_at(shelf, offered, listing, peer).await;
            items.iter().any(|item| subject.is(listing, item)).then_some(offered)
        };
        let mut looks = FuturesUnordered::new();
        for offered in candidates {
            looks.extend(subject.listings().iter().map(|listing| lists_it(offered, *listing)));
        }
        looks.filter_map(std::future::ready).next().await
    }
}
