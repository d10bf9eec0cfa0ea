//! JSON as CEL's values.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, CelUInt,
};
use cel::common::value::Val;
use serde_json::Value;

use crate::json::Object;

type Lazy = OnceLock<Box<dyn Val>>;

/// As much of one object as has been asked for, so that a condition on one field does not pay for the others.
#[derive(Default)]
pub(super) struct Converted {
    whole: Lazy,
    fields: OnceLock<BTreeMap<String, Lazy>>,
}

impl Converted {
    pub fn whole(&self, object: &Object) -> &(dyn Val + 'static) {
        &**self.whole.get_or_init(|| map(object))
    }

    /// What is at a dotted path.
    pub fn at(&self, object: &Object, path: &str) -> Option<&(dyn Val + 'static)> {
        let fields =
            self.fields.get_or_init(|| object.keys().map(|name| (name.clone(), Lazy::new())).collect());
        let mut steps = path.split(['.']);
        let name = steps.next()?;
        let field = fields.get(name)?.get_or_init(|| convert(&object[name]));
        steps.try_fold(&**field, |value, key| {
            let fields = value.downcast_ref::<CelMap>()?.inner();
            fields.get(&CelMapKey::from(key.to_owned())).map(|field| &**field)
        })
    }
}

fn map(fields: &Object) -> Box<dyn Val> {
    let entries = fields.iter().map(|(name, value)| (CelMapKey::from(name.clone()), convert(value)));
    Box::new(CelMap::from(entries.collect::<HashMap<_, _>>()))
}

fn convert(value: &Value) -> Box<dyn Val> {
    match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(value) => Box::new(CelBool::from(*value)),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(whole), _) => Box::new(CelInt::from(whole)),
            (_, Some(large)) => Box::new(CelUInt::from(large)),
            // Unlike `as_f64`, this makes a number that is out of range an infinity, which compares rightly.
            _ => Box::new(CelDouble::from(number.as_str().parse().unwrap_or(f64::NAN))),
        },
        Value::String(text) => Box::new(CelString::from(text.clone())),
        Value::Array(items) => Box::new(CelList::from(items.iter().map(convert).collect::<Vec<_>>())),
        Value::Object(fields) => map(fields),
    }
}
