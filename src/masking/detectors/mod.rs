//! The table of detectors. A row says what a value looks like, which words name it and how it is checked;
//! `scan` does the finding. Where two rows take the same value, the earlier one names it.

mod americas;
mod asia_pacific;
pub(super) mod checksums;
mod europe;
mod id;
mod payment;
mod personal;
mod secrets;
#[cfg(test)]
mod tests;

use self::Category::{Ccpa, Coppa, Gdpr, Phi, Pii};
pub use self::id::DETECTORS;
pub(super) use self::id::{Id, Set};
use super::scan::Trigger;
use crate::store::text_enum;

const GROUPS: &[&[Detector]] =
    &[payment::ROWS, secrets::ROWS, americas::ROWS, europe::ROWS, asia_pacific::ROWS, personal::ROWS];

text_enum! {
    pub enum Category {
        Pii = "pii",
        Phi = "phi",
        Pci = "pci",
        Gdpr = "gdpr",
        Ccpa = "ccpa",
        Coppa = "coppa",
        Secrets = "secrets",
    }
}

/// What identifies a person under every one of the privacy laws.
const IDENTIFYING: &[Category] = &[Pii, Phi, Gdpr, Ccpa, Coppa];
/// Identifying, but not something that a child gives away.
const PERSONAL: &[Category] = &[Pii, Phi, Gdpr, Ccpa];
const FINANCIAL: &[Category] = &[Pii, Gdpr, Ccpa];
const HEALTH: &[Category] = &[Phi, Gdpr, Ccpa];

/// Words that could stand before any country's number.
const ID_HINTS: &str = "id number,id no,identity,identification,national id,personal id,tax,taxpayer,tin,\
    social security,insurance,health,patient,document";

pub struct Detector {
    pub name: &'static str,
    pub title: &'static str,
    pub categories: &'static [Category],
    pub(super) form: Form,
    pub(super) triggers: &'static [Trigger],
    /// Phrases of up to three words that name such a value, with commas between them.
    pub(super) words: &'static str,
    /// Phrases that only make it likelier.
    pub(super) hints: &'static str,
    pub(super) shared_hints: &'static str,
    /// Phrases that rule it out.
    pub(super) vetoes: &'static str,
    /// Ways of writing a code that need no word beside them: `9` is any digit and `A` any capital.
    pub(super) layouts: &'static [&'static str],
    /// Given a code that matches its pattern, or a key that has its prefix and length.
    pub(super) check: fn(&[u8]) -> bool,
    /// A made-up or published sample. `{n}` stands for that many random letters and digits, which keeps what
    /// looks like a real key out of the source, and `«»` mark the value where it needs text around it.
    pub example: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// It has a finder of its own in `scan`.
    Own,
    /// `pattern` is a regular expression over its letters, in capitals, and digits.
    Code { pattern: &'static str },
    /// One word that starts with one of `prefixes`, which have spaces between them.
    Key { prefixes: &'static str, min_length: usize },
    /// Whatever stands under a key that ends with one of its words.
    Field(Extent),
}

/// How far a field's value goes in plain text, when it has no quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    Word,
    /// A word, unless it is an ordinary one, as in `Invalid token: expired`.
    Token,
    Line,
}

type Str = &'static str;

const fn own(
    name: Str,
    title: Str,
    categories: &'static [Category],
    triggers: &'static [Trigger],
) -> Detector {
    Detector {
        name,
        title,
        categories,
        form: Form::Own,
        triggers,
        words: "",
        hints: "",
        shared_hints: "",
        vetoes: "",
        layouts: &[],
        check: |_| true,
        example: "",
    }
}

const fn code(name: Str, title: Str, categories: &'static [Category], pattern: Str) -> Detector {
    Detector { form: Form::Code { pattern }, ..own(name, title, categories, &[Trigger::Number]) }
}

const fn key(name: Str, title: Str, prefixes: Str, min_length: usize) -> Detector {
    let row = own(name, title, &[Category::Secrets], &[Trigger::Key]);
    Detector { form: Form::Key { prefixes, min_length }, check: checksums::looks_random, ..row }
}

const fn wallet(name: Str, title: Str, prefixes: Str, min_length: usize) -> Detector {
    Detector { form: Form::Key { prefixes, min_length }, ..own(name, title, FINANCIAL, &[Trigger::Wallet]) }
}

const fn field(name: Str, title: Str, categories: &'static [Category], extent: Extent) -> Detector {
    Detector { form: Form::Field(extent), ..own(name, title, categories, &[Trigger::Assignment]) }
}

impl Detector {
    pub(super) fn prefixes(&self) -> impl Iterator<Item = Str> + use<> {
        let prefixes = if let Form::Key { prefixes, .. } = self.form { prefixes } else { "" };
        prefixes.split_whitespace()
    }

    const fn words(self, words: Str) -> Self {
        Self { words, ..self }
    }

    const fn hints(self, hints: Str) -> Self {
        Self { hints, ..self }
    }

    const fn vetoes(self, vetoes: Str) -> Self {
        Self { vetoes, ..self }
    }

    const fn layouts(self, layouts: &'static [Str]) -> Self {
        Self { layouts, ..self }
    }

    const fn check(self, check: fn(&[u8]) -> bool) -> Self {
        Self { check, ..self }
    }

    /// With a checksum, a word for any kind of identity number is enough of a label.
    const fn checksum(self, check: fn(&[u8]) -> bool) -> Self {
        Self { shared_hints: ID_HINTS, check, ..self }
    }

    const fn example(self, example: Str) -> Self {
        Self { example, ..self }
    }
}
