//! The life of a server: start, reload and stop.

mod endpoints;
mod listener;
mod metrics;
mod mistakes;
mod signals;
mod tls;
mod trial;
mod upkeep;

use std::net::{SocketAddr, TcpListener};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use futures_util::FutureExt;
use futures_util::future::{join, join3};

pub use self::mistakes::mistakes;
use self::signals::{Signal, Signals};
pub use self::trial::Trial;
use self::upkeep::Upkeep;
use crate::activity::Activities;
use crate::api::Api;
use crate::app::App;
use crate::config::{Config, Settings};
use crate::error::{Result, Severity};
use crate::sources::import::Watcher;
use crate::store::{DataDir, ServerLock};
use crate::text::counted;

/// How long start-up waits for the first import from a remote resource, which then goes on without it.
const FIRST_IMPORT_PATIENCE: Duration = Duration::from_secs(3);
/// How soon open streams hear of a change that another process made. Requests see it at once.
const OUTSIDE_CHANGE_INTERVAL: Duration = Duration::from_secs(1);
const ROOM_CHECK_INTERVAL: Duration = Duration::from_secs(1);
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Server {
    pub app: Arc<App>,
    api: Arc<Api>,
    dir: DataDir,
    settings: Settings,
    listener: TcpListener,
    signals: Signals,
    upkeep: Arc<Upkeep>,
    _lock: ServerLock,
}

impl Server {
    /// Takes the address and applies the config. Connections wait until [`Self::run`].
    pub async fn start(dir: DataDir, settings: Settings, config: Option<&Config>) -> anyhow::Result<Self> {
        settings.check()?;
        let signals = Signals::listen()?;
        let _lock = dir.lock_for_serving()?;
        dir.make_files_private();
        let listener = listener::bind(settings.listen).with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", settings.listen)
        })?;
        let abandoned = Activities::close_abandoned(&dir)?;
        if abandoned > 0 {
            let calls = counted(abandoned, "call");
            tracing::warn!("The last stop cut off {calls}. See `toolgate activities --outcome unknown`.");
        }
        let (app, api) = assemble(&dir, &settings, listener.local_addr()?)?;
        let upkeep = Upkeep::prepare(&app, &settings).await?;
        apply(&app, config).await?;
        app.gateway.resume_approvals().await?;
        app.runs.take_over(settings.workers.map(Into::into)).await?;
        Ok(Self { app, api, dir, settings, listener, signals, upkeep, _lock })
    }

    /// Serves until told to stop. `config_path` is read again on SIGHUP.
    pub async fn run(self, config_path: Option<PathBuf>) -> anyhow::Result<()> {
        let Self { app, api, dir, settings, listener, mut signals, upkeep, _lock } = self;
        let address = listener.local_addr()?;
        let imported = Arc::new(tokio::sync::SetOnce::new());
        let http = endpoints::serve(app.clone(), api, upkeep.clone(), listener, &settings, imported.clone())?;
        let watch = async {
            let interval = Duration::from_secs(settings.sync_interval_seconds.get().into());
            let mut watcher = Watcher::new(app.importer.clone(), interval);
            watcher.start(FIRST_IMPORT_PATIENCE).await?;
            warn_of_likely_mistakes(&app).await?;
            imported.set(())?;
            upkeep.state_retention();
            let scheme = if upkeep.tls.is_some() { "https" } else { "http" };
            tracing::info!("Listening on {scheme}://{address}. The MCP endpoint is {}/mcp", app.site.url());
            join(watcher.run(), app.scheduler().run()).await;
            Ok(())
        };
        let follow_signals = async {
            while signals.next().await == Signal::Reload {
                match &config_path {
                    Some(path) => match reload(&app, &dir, path).await {
                        Ok(()) => tracing::info!(
                            "Applied the entries of {}. Its settings apply at the next start.",
                            path.display()
                        ),
                        Err(error) => tracing::error!("The config was not reloaded: {error:#}"),
                    },
                    None => tracing::warn!("There is no config file to reload."),
                }
            }
            tracing::info!("Stopping once the calls in progress have ended.");
            app.activities.note_stop();
            app.stopping.cancel();
            std::future::pending().await
        };
        // These finish what they have started.
        let runs = app.runs.serve(imported.wait());
        let serve = join3(http.inspect(|_| app.stopping.cancel()), app.gateway.run_approved_calls(), runs);
        let served = tokio::select! {
            (served, ..) = serve => served.map_err(anyhow::Error::from),
            () = app.gateway.time_approvals() => Ok(()),
            () = app.gateway.approvals.outbox.run() => Ok(()),
            () = follow_signals => Ok(()),
            () = upkeep.run() => Ok(()),
            () = app.oauth.keep_sweeping() => Ok(()),
            () = app.call_totals.keep_counting() => Ok(()),
            watched = watch => watched,
            () = notice_outside_changes(&app) => Ok(()),
        };
        app.sources.mcp.shut_down().await;
        tokio::time::timeout(FLUSH_TIMEOUT, app.activities.drain()).await.ok();
        upkeep.finish(FLUSH_TIMEOUT).await;
        served
    }
}

/// Breaks off if the process is told to stop.
pub async fn wait_for_room(dir: &DataDir) -> std::io::Result<ControlFlow<()>> {
    let mut signals = Signals::listen()?;
    while dir.is_full() {
        if tokio::time::timeout(ROOM_CHECK_INTERVAL, signals.next()).await == Ok(Signal::Stop) {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn assemble(dir: &DataDir, settings: &Settings, address: SocketAddr) -> Result<(Arc<App>, Arc<Api>)> {
    let app = App::open(dir, settings, address)?;
    let api = Api::attach_to(&app);
    Ok((app, api))
}

/// Without a config file, what an earlier one declared stays: dropping its access rules would open tools.
async fn apply(app: &App, config: Option<&Config>) -> Result<()> {
    if let Some(config) = config {
        config.apply(&app.catalog, &app.identity, &app.activities).await?;
        app.importer.import_local().await?;
        mistakes::check_scripts(app).await?;
    }
    Ok(())
}

async fn reload(app: &App, dir: &DataDir, path: &std::path::Path) -> anyhow::Result<()> {
    let config = Config::read(path)?;
    // A description that cannot be imported shows only after the entries are applied, so try on a copy first.
    let trial = Trial::of(&config, dir.path()).await?;
    trial.check_settings(&config.settings).await?;
    let unread = trial.app.importer.outdated().await?;
    // A mistake that is being served already must not block its own repair, or any other change.
    let known = mistakes(app, &[]).await?;
    let mut found = mistakes(&trial.app, &unread).await?.into_iter();
    if let Some(mistake) = found.find(|it| it.severity == Severity::Error && !known.contains(it)) {
        anyhow::bail!(mistake.message);
    }
    apply(app, Some(&config)).await?;
    Ok(warn_of_likely_mistakes(app).await?)
}

async fn warn_of_likely_mistakes(app: &App) -> Result<()> {
    mistakes(app, &[]).await?.iter().for_each(|mistake| tracing::warn!("{}", mistake.message));
    Ok(())
}

async fn notice_outside_changes(app: &App) {
    loop {
        if let Err(error) = tokio::try_join!(app.identity.directory.current(), app.catalog.current()) {
            tracing::error!("Cannot read the database: {error}");
        }
        tokio::time::sleep(OUTSIDE_CHANGE_INTERVAL).await;
    }
}
