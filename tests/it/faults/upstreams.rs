use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use futures_util::future::join_all;

use super::{expense_id, get_expense, peak_megabytes, start};
use crate::support::{PATIENCE, RawServer, eventually};

const HEALTHY: u64 = 1;
const HANGS: u64 = 2;
const DRIPS: u64 = 3;
const RESETS: u64 = 4;
const STOPS_SHORT: u64 = 5;
const ANNOUNCES_A_GIGABYTE: u64 = 6;
const SENDS_A_GIGABYTE: u64 = 7;
const SENDS_A_BOMB: u64 = 8;

fn misbehave(head: &str, mut connection: TcpStream) -> std::io::Result<()> {
    let (id, megabyte) = (expense_id(head), vec![b' '; 1 << 20]);
    let headers = match id {
        HANGS => return connection.read(&mut [0]).map(drop),
        STOPS_SHORT | RESETS => "content-length: 100\r\n",
        ANNOUNCES_A_GIGABYTE => "content-length: 1073741824\r\n",
        SENDS_A_BOMB => "content-encoding: gzip\r\n",
        _ => "",
    };
    RawServer::begin_reply(&mut connection, headers)?;
    match id {
        DRIPS => loop {
            connection.write_all(b" ")?;
            std::thread::sleep(Duration::from_millis(50));
        },
        RESETS => socket2::SockRef::from(&connection).set_linger(Some(Duration::ZERO)),
        ANNOUNCES_A_GIGABYTE | SENDS_A_GIGABYTE => {
            (0..1024).try_for_each(|_| connection.write_all(&megabyte))
        }
        SENDS_A_BOMB => {
            // A flushed block stands by itself, so repeating it repeats what it holds.
            let mut block = DeflateEncoder::new(Vec::new(), Compression::best());
            block.write_all(&megabyte).and_then(|()| block.flush())?;
            connection.write_all(&[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3])?;
            connection.write_all(&block.get_ref().repeat(1024))
        }
        _ => connection.write_all(b"{}"),
    }
}

#[tokio::test]
async fn an_upstream_that_hangs_or_drips_runs_into_the_timeout_and_is_hung_up_on() {
    let (ended, endings) = sync_channel(2);
    let upstream = RawServer::start(move |head, connection| {
        misbehave(head, connection).ok();
        ended.send(()).map_err(std::io::Error::other)
    });
    let toolgate = start("", &upstream, "timeout_seconds = 2").await;
    let member = toolgate.member();

    for result in join_all([HANGS, DRIPS].map(|id| get_expense(&member, id))).await {
        assert!(result.error("upstream_error").contains("did not answer within 2 seconds"));
        endings.recv_timeout(PATIENCE).unwrap();
    }
    assert_eq!(get_expense(&member, HEALTHY).await.text(), "{}");
    assert_eq!(toolgate.activities(&["--outcome", "upstream_error"]).len(), 2);
}

#[tokio::test]
pub async fn a_connection_is_not_used_again_when_its_server_may_be_closing_it() {
    let upstream = RawServer::start(|_, mut connection| {
        connection.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")?;
        // It hangs up on a second request.
        connection.read(&mut [0]).map(drop)
    });
    let toolgate = start("", &upstream, "").await;
    let member = toolgate.member();

    assert_eq!(get_expense(&member, HEALTHY).await.text(), "{}");
    tokio::time::sleep(Duration::from_millis(4100)).await;
    assert_eq!(get_expense(&member, HEALTHY).await.text(), "{}");
}

#[tokio::test]
async fn a_reply_that_is_reset_or_stops_short_is_an_error_and_is_not_asked_for_again() {
    let upstream = RawServer::start(misbehave);
    let toolgate = start("", &upstream, "").await;
    let member = toolgate.member();

    for id in [RESETS, STOPS_SHORT] {
        assert!(
            get_expense(&member, id)
                .await
                .error("upstream_error")
                .contains("It may have acted on the request")
        );
    }
    assert_eq!(upstream.heads().len(), 2);
    assert_eq!(get_expense(&member, HEALTHY).await.text(), "{}");
}

#[tokio::test]
async fn gigabytes_and_bombs_are_cut_off_in_bounded_memory() {
    let upstream = RawServer::start(misbehave);
    let toolgate = start("", &upstream, "").await;
    let member = toolgate.member();
    let before = peak_megabytes(&toolgate);

    for id in [ANNOUNCES_A_GIGABYTE, SENDS_A_GIGABYTE, SENDS_A_BOMB] {
        assert!(get_expense(&member, id).await.error("upstream_error").contains("larger than the limit"));
    }

    let growth = peak_megabytes(&toolgate) - before;
    assert!(growth < 256, "{growth} MiB");
    assert_eq!(get_expense(&member, HEALTHY).await.text(), "{}");
}

#[tokio::test]
pub async fn only_eight_large_replies_are_read_from_one_server_at_once() {
    let (nearly_sent, gate) = (Arc::new(AtomicUsize::new(0)), Arc::new(OnceLock::new()));
    let shared = (nearly_sent.clone(), gate.clone());
    let upstream = RawServer::start(move |head, mut connection| {
        if expense_id(head) == HEALTHY {
            return misbehave(head, connection);
        }
        // More than the system's buffers hold, so it is sent only if it is read.
        RawServer::begin_reply(&mut connection, "content-length: 13000000\r\n")?;
        connection.write_all(&vec![b' '; 12_000_000])?;
        shared.0.fetch_add(1, Ordering::SeqCst);
        shared.1.wait();
        Ok(())
    });
    let toolgate = start("", &upstream, "").await;
    let member = toolgate.member();
    let count = || nearly_sent.load(Ordering::SeqCst);

    let watch = async {
        eventually("eight are read", async || (count() >= 8).then_some(())).await;
        assert_eq!((get_expense(&member, HEALTHY).await.text(), count()), ("{}", 8));
        gate.set(()).unwrap();
    };
    tokio::join!(join_all([STOPS_SHORT; 12].map(|id| get_expense(&member, id))), watch);
    assert_eq!(count(), 12);
}
