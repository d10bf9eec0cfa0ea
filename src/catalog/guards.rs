//! The entries that guard tools.

use std::sync::Arc;

use super::{AccessRule, Hook, Mask, MaskingRule, Policy, Selector, Selects};
use crate::condition::Condition;
use crate::error::Result;
use crate::store::Db;
use crate::store::entries::{self, Entry, Stored};
use crate::store::tenants::SHARED;

/// All of them, or those that apply to one tenant or to one thing. Shared ones come last, to have the last word.
#[derive(Default)]
pub struct Guards {
    pub access_rules: Vec<Arc<Stored<AccessRule>>>,
    pub policies: Vec<Arc<Stored<Policy>>>,
    pub hooks: Vec<Arc<Stored<Hook>>>,
    pub masks: Vec<Arc<Mask>>,
}

impl Guards {
    /// What `previous` has compiled is kept.
    pub(super) fn load(db: &Db<'_>, previous: &Self) -> Result<Self> {
        let prepare = |policy: Stored<Policy>| {
            policy.when.iter().for_each(Condition::prepare);
            Ok(policy)
        };
        let compile = |rule: Stored<MaskingRule>| {
            rule.when.iter().for_each(Condition::prepare);
            Ok(Mask { masker: rule.masker(db.sealer, &rule.tenant)?, rule })
        };
        Ok(Self {
            access_rules: load(db, &previous.access_rules, |entry| entry, Ok)?,
            policies: load(db, &previous.policies, |entry| entry, prepare)?,
            hooks: load(db, &previous.hooks, |entry| entry, Ok)?,
            masks: load(db, &previous.masks, |mask| &mask.rule, compile)?,
        })
    }

    /// Those whose tenant and selector `keep` accepts. It is asked about each, always in the same order.
    pub(super) fn filter(&self, mut keep: impl FnMut(&str, Selector<'_>) -> bool) -> Self {
        fn those<T>(all: &[Arc<T>], mut keep: impl FnMut(&T) -> bool) -> Vec<Arc<T>> {
            all.iter().filter(|item| keep(item)).cloned().collect()
        }
        Self {
            access_rules: those(&self.access_rules, |rule| keep(&rule.tenant, rule.selector())),
            policies: those(&self.policies, |policy| keep(&policy.tenant, policy.selector())),
            hooks: those(&self.hooks, |hook| keep(&hook.tenant, hook.selector())),
            masks: those(&self.masks, |mask| keep(&mask.rule.tenant, mask.rule.selector())),
        }
    }

    /// In the order in which [`Self::filter`] asks.
    pub(super) fn outlines(&self) -> impl Iterator<Item = Outline<'_>> {
        let access_rules = self.access_rules.iter().map(|rule| Outline::of(rule));
        access_rules
            .chain(self.policies.iter().map(|policy| Outline::of(policy)))
            .chain(self.hooks.iter().map(|hook| Outline::of(hook)))
            .chain(self.masks.iter().map(|mask| Outline::of(&mask.rule)))
    }
}

/// What every entry that selects tools has in common.
#[derive(Clone, Copy)]
pub(super) struct Outline<'a> {
    pub id: &'a str,
    pub kind: &'static str,
    pub tenant: &'a str,
    pub name: &'a str,
    pub declared: bool,
    pub selector: Selector<'a>,
}

impl<'a> Outline<'a> {
    pub fn of<T: Selects>(entry: &'a Stored<T>) -> Self {
        let Stored { id, tenant, declared, value, .. } = entry;
        Self {
            id,
            kind: T::NOUN,
            tenant,
            name: value.name(),
            declared: *declared,
            selector: value.selector(),
        }
    }
}

pub(super) fn load<T: Entry, Ready>(
    db: &Db<'_>,
    previous: &[Arc<Ready>],
    entry_of: fn(&Ready) -> &Stored<T>,
    prepare: impl Fn(Stored<T>) -> Result<Ready>,
) -> Result<Vec<Arc<Ready>>> {
    let known: std::collections::HashMap<_, _> = previous
        .iter()
        .map(|ready| ((entry_of(ready).id.as_str(), entry_of(ready).version), ready))
        .collect();
    let mut all = entries::all::<T>(db)?;
    all.sort_by_key(|entry| entry.tenant == SHARED);
    let ready = |entry: Stored<T>| match known.get(&(entry.id.as_str(), entry.version)).copied().cloned() {
        Some(ready) => Ok(ready),
        None => prepare(entry).map(Arc::new),
    };
    all.into_iter().map(ready).collect()
}
