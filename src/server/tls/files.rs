//! A certificate from files. A pair that cannot be used, as halfway through a renewal, leaves the last one serving.

use std::time::Duration;

use anyhow::Context;

use super::{Certificate, Served};
use crate::config::TlsSettings;

const POLL_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Files(TlsSettings);

impl Files {
    pub fn open(settings: &TlsSettings, served: &Served) -> anyhow::Result<Self> {
        let files = Self(settings.clone());
        served.install(files.read()?);
        Ok(files)
    }

    /// Compares the certificates themselves, since the files may be links, or keep their times.
    pub async fn watch(&self, served: &Served) {
        let mut last_problem = None;
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            match self.read() {
                Ok(found) => {
                    last_problem = None;
                    if served.certificate.load().as_ref().is_none_or(|old| old.key.cert != found.key.cert) {
                        served.install(found);
                    }
                }
                Err(error) => {
                    let problem = format!("{error:#}");
                    if last_problem.replace(problem.clone()).is_none_or(|last| last != problem) {
                        tracing::warn!("The last certificate stays in use: {problem}");
                    }
                }
            }
        }
    }

    fn read(&self) -> anyhow::Result<Certificate> {
        let TlsSettings { certificate_file, key_file } = &self.0;
        let [chain, key] = [certificate_file, key_file]
            .map(|path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display())));
        Certificate::from_pem(&chain?, &key?)
            .with_context(|| format!("cannot use {}", certificate_file.display()))
    }
}
