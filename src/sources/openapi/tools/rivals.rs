//! Finds each operation's rivals: the more literal paths of its method that its own can be filled in to match.
//!
//! Paths are compared only by the segments near their ends, so one may be listed that can never match. None
//! that can is missed.

use std::collections::HashMap;

use http::Method;

use crate::catalog::Definition;
use crate::catalog::operation::http::template::{self, Piece};
use crate::catalog::operation::{HttpOperation, Operation};
use crate::error::{Error, Result};

/// How many segments are compared from each end.
const DEPTH: usize = 8;
/// In paths compared and bytes of rivals kept.
const MAX_WORK: usize = 64 * 1024 * 1024;

/// What a path has at one distance from an end.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot<'p> {
    Literal(&'p str),
    Any,
    Nothing,
}

struct Route<'p> {
    method: &'p Method,
    path: &'p str,
    slots: Vec<Slot<'p>>,
    /// How literal each segment is. As in a router, the first that differs decides.
    rank: Vec<usize>,
}

pub fn mark(tools: &mut [Definition]) -> Result<()> {
    let operations: Vec<&mut HttpOperation> = tools
        .iter_mut()
        .filter_map(|tool| match &mut tool.operation {
            Operation::Http(operation) => Some(operation),
            _ => None,
        })
        .collect();
    let comparable = |operation: &&mut HttpOperation| {
        (operation.method.clone(), template::comparable(template::split(&operation.path).0))
    };
    let paths: Vec<_> = operations.iter().map(comparable).collect();
    let routes: Vec<_> = paths.iter().map(|(method, path)| Route::new(method, path)).collect();
    let mut index: HashMap<_, Vec<&Route<'_>>> = HashMap::new();
    for route in &routes {
        for (at, slot) in route.slots.iter().enumerate() {
            index.entry((route.method, at, *slot)).or_default().push(route);
        }
    }

    let mut work = 0;
    for (route, operation) in routes.iter().zip(operations).filter(|(route, _)| route.path.contains('{')) {
        let having = |at, slot| index.get(&(route.method, at, slot)).map_or(&[][..], Vec::as_slice);
        // Only the paths that agree with its rarest segment are looked at.
        let fixed = route.slots.iter().enumerate().filter(|(_, slot)| **slot != Slot::Any);
        let agreeing = fixed.map(|(at, slot)| [having(at, *slot), having(at, Slot::Any)]);
        let candidates = match agreeing.min_by_key(|[same, any]| same.len() + any.len()) {
            Some(lists) => lists.concat(),
            None => routes.iter().collect(),
        };
        let rivals = candidates.iter().filter(|other| other.outranks(route));
        operation.rivals = rivals.map(|rival| rival.path.to_owned()).collect();
        operation.rivals.sort_unstable();
        operation.rivals.dedup();
        work += candidates.len() + operation.rivals.iter().map(String::len).sum::<usize>();
        if work > MAX_WORK {
            return Err(Error::TooLarge(
                "Too many of the description's paths overlap. Split it into several resources.".into(),
            ));
        }
    }
    Ok(())
}

impl<'p> Route<'p> {
    fn new(method: &'p Method, path: &'p str) -> Self {
        let segments = || path.split('/').skip(1);
        let slots = slots(segments()).chain(slots(path.rsplit('/').take(segments().count()))).collect();
        Self { method, path, slots, rank: segments().map(rank).collect() }
    }

    fn outranks(&self, other: &Self) -> bool {
        let agree = |(one, other): (&Slot<'_>, &Slot<'_>)| one == other || [one, other].contains(&&Slot::Any);
        self.method == other.method
            && self.rank > other.rank
            && self.slots.iter().zip(&other.slots).all(agree)
    }
}

fn slots<'p>(mut segments: impl Iterator<Item = &'p str>) -> impl Iterator<Item = Slot<'p>> {
    // Past a placeholder that keeps its slashes, anything can be at any distance.
    let mut is_open = false;
    (0..DEPTH).map(move |_| {
        let segment = segments.next();
        is_open |= segment.is_some_and(|segment| segment.contains("{+"));
        match segment {
            _ if is_open => Slot::Any,
            Some(segment) if segment.contains('{') => Slot::Any,
            Some(segment) => Slot::Literal(segment),
            None => Slot::Nothing,
        }
    })
}

fn rank(segment: &str) -> usize {
    let text_bytes = |piece| if let Piece::Text(text) = piece { text.len() } else { 0 };
    if segment.contains('{') { template::pieces(segment).map(text_bytes).sum() } else { usize::MAX }
}
