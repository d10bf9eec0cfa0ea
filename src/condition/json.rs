//! JSON as CEL's values.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString, CelUInt,
};
use cel::common::value::Val;
use serde_json::{Number, Value};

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
        &**self.whole.get_or_init(|| Plain::map(object))
    }

    /// What is at a dotted path.
    pub fn at(&self, object: &Object, path: &str) -> Option<&(dyn Val + 'static)> {
        let fields =
            self.fields.get_or_init(|| object.keys().map(|name| (name.clone(), Lazy::new())).collect());
        let mut steps = path.split(['.']);
        let name = steps.next()?;
        let field = fields.get(name)?.get_or_init(|| Plain::convert(&object[name]));
        steps.try_fold(&**field, |value, key| {
            let fields = value.downcast_ref::<CelMap>()?.inner();
            fields.get(&CelMapKey::from(key.to_owned())).map(|field| &**field)
        })
    }
}

/// A way to make CEL's values of JSON. Ways differ only in what they keep of decimals and objects.
pub trait Conversion {
    /// Of a number that is not a 64-bit integer.
    fn decimal(nearest: CelDouble, written: &Number) -> Box<dyn Val>;

    fn object(map: CelMap<'static>, written: &Object) -> Box<dyn Val>;

    fn convert(value: &Value) -> Box<dyn Val> {
        match value {
            Value::Null => Box::new(CelNull),
            Value::Bool(value) => Box::new(CelBool::from(*value)),
            Value::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(whole), _) => Box::new(CelInt::from(whole)),
                (_, Some(large)) => Box::new(CelUInt::from(large)),
                // Unlike `as_f64`, this makes a number that is out of range an infinity, which compares rightly.
                _ => Self::decimal(number.as_str().parse().unwrap_or(f64::NAN).into(), number),
            },
            Value::String(text) => Box::new(CelString::from(text.clone())),
            Value::Array(items) => {
                Box::new(CelList::from(items.iter().map(Self::convert).collect::<Vec<_>>()))
            }
            Value::Object(fields) => Self::map(fields),
        }
    }

    fn map(fields: &Object) -> Box<dyn Val> {
        let entries =
            fields.iter().map(|(name, value)| (CelMapKey::from(name.clone()), Self::convert(value)));
        Self::object(CelMap::from(entries.collect::<HashMap<_, _>>()), fields)
    }
}

/// A condition passes nothing on, so it needs neither digits nor the order of fields.
struct Plain;

impl Conversion for Plain {
    fn decimal(nearest: CelDouble, _: &Number) -> Box<dyn Val> {
        Box::new(nearest)
    }

    fn object(map: CelMap<'static>, _: &Object) -> Box<dyn Val> {
        Box::new(map)
    }
}
