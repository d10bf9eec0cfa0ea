//! Rows of the table by number, and sets of them.

use std::ops::{BitAnd, BitOr};
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{Detector, Form, GROUPS};

const COUNT: usize = {
    let (mut count, mut group) = (0, 0);
    while group < GROUPS.len() {
        count += GROUPS[group].len();
        group += 1;
    }
    assert!(count <= u128::BITS as usize, "a `Set` has one bit for each detector");
    count
};

/// Every built-in detector.
pub const DETECTORS: &[&Detector] = &{
    let mut all = [&GROUPS[0][0]; COUNT];
    let (mut index, mut group, mut row) = (0, 0, 0);
    while index < COUNT {
        all[index] = &GROUPS[group][row];
        index += 1;
        (group, row) = if row + 1 < GROUPS[group].len() { (group, row + 1) } else { (group + 1, 0) };
    }
    all
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u8);

impl Id {
    /// For constants: a name that is not in the table does not compile.
    pub const fn named(name: &str) -> Self {
        let mut index = 0;
        while !DETECTORS[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Self(index as u8)
    }

    pub fn detector(self) -> &'static Detector {
        DETECTORS[usize::from(self.0)]
    }

    /// Whether a code's letters and digits match this detector's pattern, which is compiled on first use.
    pub fn fits(self, compact: &[u8]) -> bool {
        static PATTERNS: [OnceLock<Regex>; COUNT] = [const { OnceLock::new() }; COUNT];
        let Form::Code { pattern } = self.detector().form else { return false };
        let compile = || {
            let regex = RegexBuilder::new(&format!("^(?:{pattern})$")).unicode(false).build();
            regex.expect("a test compiles every row's pattern")
        };
        PATTERNS[usize::from(self.0)].get_or_init(compile).is_match(compact)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Set(u128);

impl Set {
    pub const EMPTY: Self = Self(0);

    pub fn of(id: Id) -> Self {
        Self(1 << id.0)
    }

    pub fn matching(is_member: impl Fn(&Detector) -> bool) -> Self {
        let members = (0..COUNT as u8).map(Id).filter(|id| is_member(id.detector()));
        members.fold(Self::EMPTY, |set, id| set | Self::of(id))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, id: Id) -> bool {
        !(self & Self::of(id)).is_empty()
    }

    pub fn ids(mut self) -> impl Iterator<Item = Id> + Clone {
        std::iter::from_fn(move || {
            let id = (!self.is_empty()).then(|| Id(self.0.trailing_zeros() as u8))?;
            self.0 &= self.0 - 1;
            Some(id)
        })
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
