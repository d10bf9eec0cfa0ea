//! The masking stage: nothing that an upstream said reaches the caller or the record before it has been here.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::record::Record;
use super::subject::Subject;
use crate::activity::{Decision, Stage, Verdict};
use crate::catalog::{Mask, OfferedTool};
use crate::condition::Scope;
use crate::heavy;
use crate::json::for_each_scalar;
use crate::masking::{Masked, Masker};
use crate::sources::{Failure, Link, Output};

/// The rules whose condition holds, or cannot be evaluated.
///
/// A run's output is masked as its workflow's tool would have it, whichever tool reads it.
pub(super) fn applying(subject: Subject<'_>) -> Vec<Arc<Mask>> {
    let mut masks = own_masks(subject);
    if let Some(OfferedTool { tool, guards, .. }) = subject.run_tool {
        let mut more = own_masks(Subject { tool: Some(tool), guards, ..subject });
        more.retain(|mask| !masks.iter().any(|own| Arc::ptr_eq(own, mask)));
        masks.extend(more);
    }
    masks
}

fn own_masks(subject: Subject<'_>) -> Vec<Arc<Mask>> {
    let applies = |mask: &&Arc<Mask>| {
        mask.rule.when.as_ref().is_none_or(|when| when.evaluate(&Scope::new(&subject.facts())) != Ok(false))
    };
    subject.guards.masks.iter().filter(applies).cloned().collect()
}

/// Hides the resource's own credentials, where it echoes them, and then what the link's masking rules select.
pub(super) async fn conceal(
    link: Link,
    mut result: Result<Output, Failure>,
    record: &mut Record<'_>,
) -> Result<Output, Failure> {
    let bytes = result.as_ref().map_or(0, |output| output.text().len());
    let (decisions, result) = heavy::run(bytes, move || (hide(&link, &mut result), result)).await?;
    decisions.into_iter().for_each(|decision| record.decide(decision));
    result
}

fn hide(link: &Link, result: &mut Result<Output, Failure>) -> Vec<Decision> {
    match result {
        Ok(output) => link.hide_credentials(output.text_mut()),
        Err(failure) => {
            link.hide_credentials(&mut failure.error);
            failure.details.values_mut().for_each(|value| hide_credentials(link, value));
        }
    }
    let mut decisions = Vec::new();
    for mask in &link.masks {
        let mut hidden = BTreeMap::new();
        let mut apply = |text: &mut String, how: for<'t> fn(&Masker, &'t str) -> Masked<'t>| {
            let Masked { text: masked, hidden: counts } = how(&mask.masker, text);
            counts.into_iter().for_each(|(detector, count)| *hidden.entry(detector).or_default() += count);
            if let std::borrow::Cow::Owned(masked) = masked {
                *text = masked;
            }
        };
        match result {
            Ok(Output::Text(text)) => apply(text, Masker::mask),
            Ok(output) => apply(output.text_mut(), Masker::mask_result),
            Err(failure) => {
                apply(&mut failure.error, Masker::mask);
                // `status` and `url` are Toolgate's own words.
                for (_, value) in failure
                    .details
                    .iter_mut()
                    .filter(|(field, _)| !["status", "url"].contains(&field.as_str()))
                {
                    let mut json = value.to_string();
                    apply(&mut json, Masker::mask);
                    *value = serde_json::from_str(&json).unwrap_or_default();
                }
            }
        }
        let verdict = if hidden.is_empty() { Verdict::Allow } else { Verdict::Masked };
        decisions.push(Decision {
            rules: vec![mask.rule.name.clone()],
            hidden,
            ..Decision::new(Stage::Masking, verdict)
        });
    }
    decisions
}

fn hide_credentials(link: &Link, value: &mut Value) {
    for_each_scalar(value, &|scalar| {
        if let Value::String(text) = scalar {
            link.hide_credentials(text);
        }
    });
}
