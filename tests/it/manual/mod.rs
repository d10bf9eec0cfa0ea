//! The manual against the product: its guides work as written, and its references leave nothing out.

mod guides;
mod links;
mod references;

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The files directly in `folder`, by their paths from the repository's root.
fn files_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(repository(folder)).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    files.map(|entry| format!("{folder}/{}", entry.file_name().display())).collect()
}

fn pages() -> Vec<String> {
    let files = [vec!["README.md".to_owned()], files_in("docs"), files_in("docs/guides")].concat();
    files.into_iter().filter(|path| path.ends_with(".md")).collect()
}

/// What the one group of `pattern` holds, at each match.
fn find_all<'t>(pattern: &str, text: &'t str) -> Vec<&'t str> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.extract::<1>().1[0]).collect()
}

fn code_blocks<'t>(language: &str, page: &'t str) -> Vec<&'t str> {
    find_all(&format!("(?ms)^```{language}\n(.*?)^```"), page)
}

fn link_targets(markdown: &str) -> Vec<&str> {
    find_all(r"\]\(([^)\s]+)\)", markdown)
}
