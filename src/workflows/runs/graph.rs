//! Takes a run through its steps. Each starts as soon as those that it needs have their outputs.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::execution::Execution;
use super::{Stop, Wait};
use crate::time::Timestamp;

#[derive(Clone)]
enum Standing {
    Pending,
    Going,
    Waiting(Vec<Wait>),
    Done,
}

impl Execution<'_> {
    /// After a failure no step starts, and those that are going finish.
    pub async fn drive(&self) -> Result<(), Stop> {
        let mut standings = vec![Standing::Pending; self.version.workflow.steps.len()];
        let (mut going, mut halt) = (FuturesUnordered::new(), None::<Stop>);
        loop {
            for at in 0..standings.len() {
                let is_done = |need: &usize| matches!(standings[*need], Standing::Done);
                if halt.is_none()
                    && matches!(standings[at], Standing::Pending)
                    && self.version.needs(at).iter().all(is_done)
                {
                    standings[at] = Standing::Going;
                    going.push(async move { (at, self.step(at).await) });
                }
            }
            let mut waits = standings.iter().flat_map(Standing::waits).peekable();
            if going.is_empty() {
                let waiting = waits.peek().is_some().then(|| Stop::Waiting(waits.cloned().collect()));
                return halt.or(waiting).map_or(Ok(()), Err);
            }
            // A step that waits need not wait for the others to finish as well.
            let (any_waits, due) = (waits.peek().is_some(), waits.filter_map(|wait| wait.until).min());
            tokio::select! {
                biased;
                Some((at, outcome)) = going.next() => match outcome {
                    Ok(()) => standings[at] = Standing::Done,
                    Err(Stop::Waiting(waits)) => standings[at] = Standing::Waiting(waits),
                    Err(stop) => halt = halt.into_iter().chain([stop]).reduce(Stop::and),
                },
                () = self.woken(due), if any_waits => {
                    let waiting = standings.iter_mut().filter(|it| matches!(it, Standing::Waiting(_)));
                    waiting.for_each(|standing| *standing = Standing::Pending);
                }
            }
        }
    }

    async fn woken(&self, due: Option<Timestamp>) {
        let patience = due.map_or(std::time::Duration::MAX, Timestamp::time_left);
        tokio::time::timeout(patience, self.seat.live.woken.notified()).await.ok();
    }
}

impl Standing {
    fn waits(&self) -> &[Wait] {
        match self {
            Self::Waiting(waits) => waits,
            _ => &[],
        }
    }
}
