//! How soon to try again something that keeps ending: a process, a stream.

use std::time::Duration;

use tokio::time::Instant;

/// The first start and the first restart are free.
const FREE_STARTS: u32 = 2;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// What has run this long was not failing.
const HEALTHY_RUN: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Backoff {
    starts: u32,
    last_start: Option<Instant>,
}

impl Backoff {
    /// Counts a start, or says how much too early it is for one.
    pub fn start(&mut self) -> Result<(), Duration> {
        let since = self.last_start.map_or(HEALTHY_RUN, |last| last.elapsed());
        if since >= HEALTHY_RUN {
            self.starts = 0;
        }
        if let Some(doublings) = self.starts.checked_sub(FREE_STARTS) {
            let pause = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_PAUSE);
            if since < pause {
                return Err(pause - since);
            }
        }
        *self = Self { starts: self.starts + 1, last_start: Some(Instant::now()) };
        Ok(())
    }

    pub async fn wait_to_start(&mut self) {
        while let Err(too_early) = self.start() {
            // With jitter, so that a server that comes back is not met by everyone at once.
            tokio::time::sleep(too_early.mul_f64(1.0 + fastrand::f64() / 4.0)).await;
        }
    }
}
