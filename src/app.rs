//! The parts of a running server, wired together.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::activity::{Activities, CallTotals};
use crate::catalog::Catalog;
use crate::config::Settings;
use crate::error::Result;
use crate::gateway::approvals::Approvals;
use crate::gateway::{Gateway, Hooks};
use crate::identity::Identity;
use crate::identity::accounts::Accounts;
use crate::identity::federation::Federation;
use crate::identity::oauth::AuthorizationServer;
use crate::mcp::Clients;
use crate::notifications::Outbox;
use crate::outbound::Outbound;
use crate::sources::Sources;
use crate::sources::credentials::Credentials;
use crate::sources::import::Importer;
use crate::store::{Cached, DataDir, Retention, Store};
use crate::web::{Load, Site};
use crate::workflows::chat::{Chats, LiveTurns};
use crate::workflows::definition::Definitions;
use crate::workflows::definition::check::Surroundings;
use crate::workflows::models::Models;
use crate::workflows::offer::Offer;
use crate::workflows::results::Results;
use crate::workflows::runs::{Runs, Services};
use crate::workflows::scheduler::Scheduler;

pub struct App {
    pub site: Site,
    pub store: Store,
    pub identity: Identity,
    pub accounts: Accounts,
    pub federation: Federation,
    pub oauth: AuthorizationServer,
    pub catalog: Catalog,
    pub definitions: Cached<Definitions>,
    pub models: Models,
    pub results: Results,
    pub activities: Activities,
    pub call_totals: CallTotals,
    pub credentials: Arc<Credentials>,
    pub sources: Arc<Sources>,
    pub importer: Importer,
    pub gateway: Arc<Gateway>,
    pub runs: Runs,
    pub offer: Arc<Offer>,
    pub chats: Chats,
    pub mcp_clients: Clients,
    pub outbound: Outbound,
    pub load: Arc<Load>,
    pub retention: Retention,
    /// Cancelled when the server starts to stop, so that open streams can end.
    pub stopping: CancellationToken,
}

impl App {
    pub fn open(dir: &DataDir, settings: &Settings, listening_on: SocketAddr) -> Result<Arc<Self>> {
        let store = Store::open(dir)?;
        let activities = Activities::open(dir, settings.activities)?;
        let outbound = Outbound::new(&settings.allowed_networks, &settings.outbound)?;
        let catalog = Catalog::new(&store)?;
        let definitions = Cached::new(&store)?;
        let models = Models::new(definitions.clone(), outbound.clone());
        let results = Results::new(store.clone(), models.clone());
        let site = Site::new(listening_on, settings)?;
        let identity = Identity::new(&store, outbound.clone())?;
        let credentials = Credentials::new(store.clone(), identity.clone(), outbound.clone(), site.url());
        let sources = Arc::new(Sources::new(outbound.clone(), Some(credentials.clone())));
        let outbox = Outbox::new(store.clone(), outbound.clone(), settings.smtp.clone());
        let stopping = CancellationToken::new();
        let approvals =
            Approvals::new(catalog.clone(), identity.directory.clone(), outbox, site.url(), stopping.clone());
        let gateway = Arc::new(Gateway::new(
            catalog.clone(),
            sources.clone(),
            activities.clone(),
            approvals,
            Hooks::new(outbound.clone()),
            site.url(),
        ));
        let services = Services {
            gateway: gateway.clone(),
            directory: identity.directory.clone(),
            definitions: definitions.clone(),
            models: models.clone(),
            results: results.clone(),
            live_turns: LiveTurns::default(),
        };
        let runs = Runs::open(services, settings.runs, stopping.clone())?;
        let offer = Offer {
            settings: settings.mcp_server,
            runs: runs.clone(),
            definitions: definitions.clone(),
            activities: activities.clone(),
            site_url: site.url().to_owned(),
        };
        Ok(Arc::new(Self {
            outbound: outbound.clone(),
            load: Load::new(settings.load),
            retention: settings.retention,
            oauth: AuthorizationServer::new(site.url(), &settings.oauth, &identity, &activities),
            accounts: Accounts::new(identity.directory.clone(), activities.clone()),
            federation: Federation::new(identity.directory.clone(), outbound),
            identity,
            credentials,
            importer: Importer::new(catalog.clone(), sources.clone(), activities.clone()),
            gateway,
            offer: offer.attach_to(&sources),
            chats: Chats::new(runs.clone()),
            runs,
            mcp_clients: Clients::new(store.sealer()),
            store,
            catalog,
            definitions,
            models,
            results,
            activities,
            call_totals: CallTotals::open(dir)?,
            sources,
            site,
            stopping,
        }))
    }

    pub fn scheduler(&self) -> Scheduler<'_> {
        let Self { definitions, identity, runs, activities, .. } = self;
        Scheduler { definitions, directory: &identity.directory, runs, activities }
    }

    /// What a workflow of `tenant` is checked against now.
    pub async fn surroundings(&self, tenant: &str) -> Result<Surroundings> {
        let (catalog, definitions) = (self.catalog.current().await?, self.definitions.current().await?);
        Ok(Surroundings { tenant: tenant.to_owned(), catalog, definitions })
    }
}
