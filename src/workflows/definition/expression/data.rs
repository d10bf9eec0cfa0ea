//! JSON as CEL values that lose nothing: fields keep their order, and numbers their digits.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use cel::common::traits::{
    Adder, Comparer, Container, Divider, Indexer, Iterable, Multiplier, Negator, Sizer, Subtractor, Zeroer,
};
use cel::common::types::{CelDouble, CelList, CelMap, CelString, DOUBLE_TYPE, MAP_TYPE, Type};
use cel::common::value::{BuiltinRef, CowVal, StaticVal, Val};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Number, Value};

use crate::condition::Conversion;
use crate::json::Object;

/// A run's inputs, a step's output or an item. It is cheap to clone, and each of its forms is made once, when
/// something asks for it.
#[derive(Clone, Debug, Default)]
pub struct Data(Arc<Forms>);

#[derive(Debug, Default)]
struct Forms {
    raw: OnceLock<Box<RawValue>>,
    json: OnceLock<Value>,
    cel: OnceLock<Box<dyn Val>>,
}

impl Data {
    pub fn new(json: Value) -> Self {
        Self(Arc::new(Forms { json: json.into(), ..Forms::default() }))
    }

    pub fn raw(raw: Box<RawValue>) -> Self {
        Self(Arc::new(Forms { raw: raw.into(), ..Forms::default() }))
    }

    /// JSON that is nested too deeply to be parsed is its text.
    pub fn json(&self) -> &Value {
        let parse = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
        self.0.json.get_or_init(|| self.0.raw.get().map_or(Value::Null, |raw| parse(raw.get())))
    }

    pub fn as_raw(&self) -> &RawValue {
        self.0.raw.get_or_init(|| to_raw_value(self.json()).expect("JSON values serialize"))
    }

    /// A string as it is, and anything else as JSON.
    pub fn text(&self) -> Cow<'_, str> {
        let json = self.as_raw().get();
        let string = json.starts_with('"').then(|| serde_json::from_str(json).ok()).flatten();
        string.map_or(Cow::Borrowed(json), Cow::Owned)
    }

    /// The JSON that `text` holds, or else the text as a string.
    pub fn from_text(text: String) -> Self {
        let json = serde_json::from_str(&text).map(RawValue::to_owned);
        json.map_or_else(|_| Self::new(text.into()), Self::raw)
    }

    pub(super) fn cel(&self) -> &(dyn Val + 'static) {
        &**self.0.cel.get_or_init(|| Lossless::convert(self.json()))
    }
}

impl Serialize for Data {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        self.as_raw().serialize(output)
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Box::deserialize(input).map(Self::raw)
    }
}

struct Lossless;

impl Conversion for Lossless {
    fn decimal(nearest: CelDouble, written: &Number) -> Box<dyn Val> {
        Box::new(Decimal { nearest, digits: written.clone() })
    }

    fn object(map: CelMap<'static>, written: &Object) -> Box<dyn Val> {
        let names = written.keys().map(|name| Box::new(CelString::from(name.clone())) as Box<dyn Val>);
        Box::new(Fields(Arc::new((map, names.collect::<Vec<_>>().into()))))
    }
}

/// Implements accessors of [`Val`] by handing out one of the value's parts.
macro_rules! lend {
    ($self:ident => $part:expr; $($accessor:ident: $capability:ident),*) => {$(
        fn $accessor<'b, 'v>(&'b $self) -> Option<&'b (dyn $capability + 'v)>
        where
            Self: 'v,
        {
            Some($part)
        }
    )*};
}

pub(super) use lend;

/// A map, and its keys in order. CEL's own would give a loop over it another order in each process.
#[derive(Clone, Debug)]
pub(super) struct Fields(Arc<(CelMap<'static>, CelList<'static>)>);

impl Fields {
    pub fn in_order(&self) -> impl Iterator<Item = (&str, &(dyn Val + 'static))> {
        let (map, names) = &*self.0;
        names.inner().iter().filter_map(|name| {
            let CowVal::Borrowed(field) = Indexer::get(map, &**name).ok()? else { return None };
            Some((name.downcast_ref::<CelString>()?.inner(), field))
        })
    }
}

impl StaticVal for Fields {}

impl Val for Fields {
    fn get_type(&self) -> &Type {
        &MAP_TYPE
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    lend!(self => &self.0.0; as_indexer: Indexer);
    lend!(self => &self.0.1; as_iterable: Iterable);

    fn as_container(&self) -> Option<&dyn Container> {
        Some(&self.0.0)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(&self.0.0)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(&self.0.0)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        self.0.0.equals(other)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }

    fn as_builtin<'b, 'v>(&'b self) -> BuiltinRef<'b, 'v>
    where
        Self: 'v,
    {
        BuiltinRef::Map(&self.0.0)
    }
}

/// A number that is not a 64-bit integer. It computes as a double, and is passed on as it was written.
#[derive(Clone)]
struct Decimal {
    nearest: CelDouble,
    digits: Number,
}

/// The digits that a double came with. A [`Decimal`] has to downcast to CEL's own double for operators to take
/// it, which leaves `Debug` as the way to reach them.
pub(super) fn digits(value: &dyn Val) -> Option<Number> {
    value.downcast_ref::<CelDouble>()?;
    format!("{value:?}").parse().ok()
}

impl fmt::Debug for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.digits.as_str())
    }
}

impl Val for Decimal {
    fn get_type(&self) -> &Type {
        &DOUBLE_TYPE
    }

    fn cel_type() -> &'static Type {
        &DOUBLE_TYPE
    }

    lend!(self => &self.nearest; as_adder: Adder, as_subtractor: Subtractor, as_multiplier: Multiplier,
        as_divider: Divider, as_negator: Negator);

    fn as_comparer(&self) -> Option<&dyn Comparer> {
        Some(&self.nearest)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(&self.nearest)
    }

    /// Two long ids that round to the same double are still two.
    fn equals(&self, other: &dyn Val) -> bool {
        let is_whole = |number: &Number| !number.as_str().contains(['.', 'e', 'E']);
        let differs = |theirs: Number| is_whole(&theirs) && is_whole(&self.digits) && theirs != self.digits;
        self.nearest.equals(other) && !digits(other).is_some_and(differs)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(&self.nearest)
    }
}
