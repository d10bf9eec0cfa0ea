//! The files of `assets/`, built into the executable.

use anyhow::Context;

#[derive(rust_embed::Embed)]
#[folder = "assets/"]
struct Assets;

pub fn text(path: &str) -> anyhow::Result<String> {
    Ok(String::from_utf8(
        Assets::get(path).with_context(|| format!("there is no asset {path}"))?.data.into_owned(),
    )?)
}
