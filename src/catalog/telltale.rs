//! What gives a credential away in a reply.

use std::sync::Arc;

use memchr::memmem::Finder;

/// Anything shorter is too likely to occur in a reply by chance.
const MIN_CREDENTIAL_BYTES: usize = 8;

/// One spelling of a secret. Its search is prepared once, which for a JWT costs more than the search.
#[derive(Clone)]
pub struct Telltale(Arc<Finder<'static>>);

impl Telltale {
    /// The secret as it is, and as some JSON writers escape it.
    pub fn all_of(secret: &str) -> Vec<Self> {
        let mut spellings = vec![secret.to_owned(), secret.replace('/', r"\/")];
        spellings.dedup();
        spellings.retain(|_| secret.len() >= MIN_CREDENTIAL_BYTES);
        spellings.iter().map(|spelling| Self(Arc::new(Finder::new(spelling).into_owned()))).collect()
    }

    pub fn expose(&self) -> &str {
        str::from_utf8(self.0.needle()).expect("it was made from text")
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.find(text.as_bytes()).is_some()
    }
}
