//! The files of `assets/` that are built into the executable. The console's sources are not among them.

use anyhow::Context;
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "assets/pages/"]
#[prefix = "pages/"]
struct Pages;

#[derive(Embed)]
#[folder = "assets/demo/"]
#[prefix = "demo/"]
struct Demo;

/// The console, as Vite built it.
#[derive(Embed)]
#[folder = "assets/dist/"]
pub struct Console;

/// A file in `pages/` or `demo/`.
pub fn text(path: &str) -> anyhow::Result<String> {
    let file = Pages::get(path).or_else(|| Demo::get(path));
    Ok(String::from_utf8(file.with_context(|| format!("there is no asset {path}"))?.data.into_owned())?)
}
