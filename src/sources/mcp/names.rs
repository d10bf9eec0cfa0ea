//! The names under which a server's prompts and resources are offered. An empty prefix changes nothing.

const SCHEME: &str = "toolgate://";

pub fn public_prompt(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}_{name}") }
}

/// None if the name cannot be one of this server's.
pub fn own_prompt<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    if prefix.is_empty() { Some(name) } else { name.strip_prefix(prefix)?.strip_prefix('_') }
}

/// The server's URI follows unescaped, so that a template still expands.
pub fn public_uri(prefix: &str, uri: &str) -> String {
    if prefix.is_empty() { uri.to_owned() } else { format!("{SCHEME}{prefix}/{uri}") }
}

pub fn own_uri<'a>(prefix: &str, uri: &'a str) -> Option<&'a str> {
    if prefix.is_empty() {
        Some(uri)
    } else {
        uri.strip_prefix(SCHEME)?.strip_prefix(prefix)?.strip_prefix('/')
    }
}
