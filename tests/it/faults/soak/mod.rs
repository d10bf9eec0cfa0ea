//! Ten minutes of mixed work, over which nothing that the server holds may keep growing.
//!
//!     TOOLGATE_BIN=target/release/toolgate cargo test --test it soak -- --ignored --nocapture

mod work;

use std::time::Duration;

use self::work::World;
use super::{open_files, status};
use crate::support::Toolgate;

const SAMPLES: usize = 120;
const SAMPLE_INTERVAL: Duration = Duration::from_secs(5);
/// Before these, caches and logs still fill.
const MIDDLE: std::ops::Range<usize> = 48..72;
const END: std::ops::Range<usize> = 96..SAMPLES;

/// A checkpoint in the background that does not catch up lets a log grow by up to 8 MiB until the next.
const WAL_SLACK: u64 = 9 << 10;

struct Gauge {
    name: &'static str,
    read: fn(&Toolgate) -> u64,
    /// By how much its median may rise from the middle to the end: about what it swings by from minute to minute.
    slack: u64,
}

const GAUGES: [Gauge; 7] = [
    Gauge { name: "memory KiB", read: own_memory, slack: 16 << 10 },
    Gauge { name: "descriptors", read: |server| open_files(server).len() as u64, slack: 32 },
    Gauge { name: "threads", read: |server| status(server, "Threads:"), slack: 12 },
    Gauge { name: "main WAL KiB", read: |server| kibibytes(server, "toolgate.db-wal"), slack: 1 << 10 },
    Gauge { name: "runs WAL KiB", read: |server| kibibytes(server, "runs.db-wal"), slack: WAL_SLACK },
    Gauge { name: "log WAL KiB", read: |server| kibibytes(server, "activities.db-wal"), slack: WAL_SLACK },
    Gauge { name: "log KiB", read: |server| kibibytes(server, "activities.db"), slack: 1 << 10 },
];

/// Without the executable's pages, which the system drops and reads again as it likes.
fn own_memory(toolgate: &Toolgate) -> u64 {
    status(toolgate, "RssAnon:") + status(toolgate, "VmSwap:")
}

fn kibibytes(toolgate: &Toolgate, file: &str) -> u64 {
    toolgate.path("data").join(file).metadata().unwrap().len() >> 10
}

fn print_row(label: &str, cells: [impl std::fmt::Display; GAUGES.len()]) {
    println!("{label:>8}{}", cells.map(|cell| format!("{cell:>14}")).concat());
}

async fn take_samples(toolgate: &Toolgate) -> Vec<[u64; GAUGES.len()]> {
    print_row("seconds", GAUGES.map(|gauge| gauge.name));
    let mut samples = Vec::new();
    for count in 1..=SAMPLES {
        tokio::time::sleep(SAMPLE_INTERVAL).await;
        let sample = GAUGES.map(|gauge| (gauge.read)(toolgate));
        if count % 6 == 0 {
            print_row(&(count as u64 * SAMPLE_INTERVAL.as_secs()).to_string(), sample);
        }
        samples.push(sample);
    }
    samples
}

fn medians(samples: &[[u64; GAUGES.len()]]) -> [u64; GAUGES.len()] {
    std::array::from_fn(|gauge| {
        let mut values: Vec<u64> = samples.iter().map(|sample| sample[gauge]).collect();
        values.sort_unstable();
        values[values.len() / 2]
    })
}

#[tokio::test]
#[ignore = "takes ten minutes"]
async fn memory_descriptors_and_write_ahead_logs_stay_flat() {
    let world = World::start().await;
    let first_run = world.run().await;

    let samples = tokio::select! {
        samples = take_samples(&world.toolgate) => samples,
        () = world.keep_working() => unreachable!(),
    };

    let (middle, end) = (medians(&samples[MIDDLE]), medians(&samples[END]));
    print_row("middle", middle);
    print_row("end", end);
    println!("Done: {:?}", world.done.borrow());
    let grown = GAUGES.iter().enumerate().filter(|(at, gauge)| end[*at] > middle[*at] + gauge.slack);
    assert_eq!(Vec::from_iter(grown.map(|(_, gauge)| gauge.name)), [""; 0], "these kept growing");
    let log = world.toolgate.log();
    assert!(log.contains("Activities have filled") && !log.contains("ERROR"));
    world.admin.get(&first_run).await.problem(404);
}
