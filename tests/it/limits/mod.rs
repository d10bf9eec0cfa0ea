//! The limits in `docs/limits.md`. These tests take their figures from that page, so it cannot drift from the code.

mod at_once;
mod calls;
mod counts;
mod descriptions;
mod expiry;
mod fields;
mod left_out;
mod models;
// It names tests of faults, which run only there.
#[cfg(target_os = "linux")]
mod page;
mod replies;
mod requests;
mod retention;
mod setups;
mod waits;

use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::{Answer, Api, Mcp, Reply, Setup, Toolgate, Upstream, eventually};

/// The name and the limit in each row of the page.
fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../../../docs/limits.md").lines().filter(|line| !line.starts_with("| What |"));
    lines
        .filter_map(|line| line.strip_prefix("| ")?.split_once(" | "))
        .map(|(name, rest)| (name, rest.split(" | ").next().unwrap()))
}

fn stated(row: &str) -> &'static str {
    rows().find(|(name, _)| *name == row).unwrap_or_else(|| panic!("no row is named {row:?}")).1
}

/// Every figure in a row, as it is written.
fn figures(row: &str) -> Vec<usize> {
    let digits = Regex::new(r"\d[\d,]*").unwrap();
    digits.find_iter(stated(row)).map(|found| found.as_str().replace(',', "").parse().unwrap()).collect()
}

/// The first figure in a row: as it is written, and with KiB and MiB multiplied out.
fn figure(row: &str) -> (usize, usize) {
    let (_, [digits, unit]) =
        Regex::new(r"(\d[\d,]*)( [KM]iB|)").unwrap().captures(stated(row)).unwrap().extract();
    let written = digits.replace(',', "").parse().unwrap();
    (written, written << [("", 0), (" KiB", 10), (" MiB", 20)].iter().find(|it| it.0 == unit).unwrap().1)
}

fn limit(row: &str) -> usize {
    figure(row).1
}

/// A clear refusal says what the limit is.
#[track_caller]
fn assert_names(refusal: &str, row: &str) {
    let (written, limit) = figure(row);
    assert!(
        Regex::new(&format!(r"\b({written}|{limit})\b")).unwrap().is_match(refusal),
        "{row}: {refusal:.500}"
    );
}

/// `send` must succeed at the limit, and be refused one past it.
async fn assert_ends_at(row: &str, send: impl AsyncFn(usize) -> Result<(), String>) {
    send(limit(row)).await.unwrap_or_else(|refusal| panic!("{row} is refused at its limit: {refusal:.500}"));
    assert_names(&send(limit(row) + 1).await.expect_err(row), row);
}

impl Answer {
    fn outcome(self) -> Result<(), String> {
        assert!(self.status < 500, "{}", self.text);
        if self.status < 400 { Ok(()) } else { Err(self.text) }
    }
}

fn letters(count: usize) -> String {
    "a".repeat(count)
}

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

fn database(setup: &Setup, name: &str) -> rusqlite::Connection {
    rusqlite::Connection::open(setup.path(format!("data/{name}.db"))).unwrap()
}

/// What a query of the main database counts.
fn number(setup: &Setup, query: &str) -> usize {
    database(setup, "toolgate").query_row(query, [], |row| row.get::<_, u32>(0)).unwrap() as usize
}
