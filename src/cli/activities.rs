//! `toolgate activities`

use std::io::{BufWriter, Write};

use super::storage::Storage;
use crate::activity::{Activities, ActivitySettings, Filter, Order};
use crate::store::DataDir;

/// Short reads, so that a slow pipe does not keep the server from recycling its write-ahead log.
const PAGE: usize = 1000;

#[derive(clap::Args)]
pub(super) struct ListActivities {
    #[command(flatten)]
    storage: Storage,
    #[command(flatten)]
    filter: Filter,
    /// Only the latest N
    #[arg(long, value_name = "N")]
    last: Option<u32>,
}

impl ListActivities {
    pub async fn run(self) -> anyhow::Result<()> {
        let folder = self.storage.locate()?;
        anyhow::ensure!(
            folder.is_dir(),
            "there is no folder {}; name the server's with --data-dir",
            folder.display()
        );
        let activities = Activities::open(&DataDir::open(folder)?, ActivitySettings::default())?;
        let mut after = match self.last {
            Some(last) => activities.id_before_latest(self.filter.clone(), last).await?,
            None => None,
        };
        let mut output = BufWriter::new(std::io::stdout().lock());
        loop {
            let page = activities.page(self.filter.clone(), Order::OldestFirst, after, PAGE).await?;
            for activity in &page {
                writeln!(output, "{}", serde_json::to_string(activity)?)?;
            }
            match page.last() {
                Some(last) if page.len() == PAGE => after = Some(last.id),
                _ => return Ok(output.flush()?),
            }
        }
    }
}
