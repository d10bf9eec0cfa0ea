//! Makes up values that fit a JSON Schema, as a model would for a tool's arguments.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Map, Value, json};

const ATTEMPTS: usize = 50;
/// Below this, only what is required is filled in, so a schema that refers to itself ends.
const MAX_OPTIONAL_DEPTH: usize = 8;
/// Each of these means something in a URL, a form or JSON.
const AWKWARD: &str = "a b&c=d/é?#+%,;\"z";

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    Required,
    Everything,
}

/// A value that `schema` accepts. The same seed gives the same value.
pub fn sample(schema: &Value, fill: Fill, seed: u64) -> Value {
    let validator = jsonschema::options().should_validate_formats(false).build(schema).unwrap();
    let mut sampler = Sampler { root: schema, fill, random: Rng::with_seed(seed) };
    let mut problem = String::new();
    for _ in 0..ATTEMPTS {
        let value = sampler.value(schema, 0);
        match validator.validate(&value) {
            Ok(()) => return value,
            Err(error) => problem = format!("{}: {error}", error.instance_path()),
        }
    }
    panic!("found no value that fits the schema; the last had this at {problem}");
}

struct Sampler<'a> {
    root: &'a Value,
    fill: Fill,
    random: Rng,
}

impl Sampler<'_> {
    fn value(&mut self, schema: &Value, depth: usize) -> Value {
        let schema = self.settle(schema.clone());
        if let Some(value) = schema.get("const").or_else(|| self.pick(&schema["enum"])) {
            return value.clone();
        }
        let of_type = self.pick(&schema["type"]).unwrap_or(&schema["type"]);
        match of_type.as_str().unwrap_or("string") {
            "object" => self.object(&schema, depth),
            "array" => self.array(&schema, depth),
            "integer" => self.number(&schema, 1.0),
            "number" => self.number(&schema, 0.25),
            "boolean" => self.random.bool().into(),
            "null" => Value::Null,
            _ => self.string(&schema).into(),
        }
    }

    /// One of a list, and no null if there is anything else.
    fn pick<'v>(&mut self, list: &'v Value) -> Option<&'v Value> {
        let is_null = |value: &&Value| value.is_null() || *value == "null" || value["type"] == "null";
        let choices: Vec<&Value> = list.as_array()?.iter().filter(|value| !is_null(value)).collect();
        self.random.choice(choices).or(list.get(0))
    }

    /// One plain schema, with its references followed and a branch of each union chosen.
    fn settle(&mut self, schema: Value) -> Value {
        let Value::Object(mut plain) = schema else { return json!({}) };
        let mut take = |keyword| plain.remove(keyword).unwrap_or_default();
        let (reference, all, any, one) = (take("$ref"), take("allOf"), take("anyOf"), take("oneOf"));
        let referred = reference.as_str().map(|reference| self.root.pointer(&reference[1..]).unwrap());
        let branches = [referred, self.pick(&any), self.pick(&one)].into_iter().flatten();
        let mut plain = Value::Object(plain);
        for part in branches.chain(all.as_array().into_iter().flatten()) {
            merge(&mut plain, self.settle(part.clone()));
        }
        plain
    }

    fn fills(&self, depth: usize) -> bool {
        self.fill == Fill::Everything && depth < MAX_OPTIONAL_DEPTH
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let listed = schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str);
        let mut names: Vec<&str> =
            schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let least = count(schema, "minProperties", 0).max(names.len());
        let most = if self.fills(depth) { count(schema, "maxProperties", usize::MAX) } else { least };
        let is_map = schema.get("properties").is_none() && schema["additionalProperties"] != false;
        for name in listed.chain(is_map.then_some("key")) {
            if names.len() < most && !names.contains(&name) {
                names.push(name);
            }
        }
        let of = |name| schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
        names.into_iter().map(|name| (name, self.value(of(name), depth + 1))).collect()
    }

    fn array(&mut self, schema: &Value, depth: usize) -> Value {
        let wanted = if depth < 2 { 2 } else { usize::from(self.fills(depth)) };
        let length = wanted.max(count(schema, "minItems", 0)).min(count(schema, "maxItems", usize::MAX));
        let mut items = Vec::new();
        for at in 0..length {
            let item = self.value(schema["prefixItems"].get(at).unwrap_or(&schema["items"]), depth + 1);
            if schema["uniqueItems"] != true || !items.contains(&item) {
                items.push(item);
            }
        }
        items.into()
    }

    fn number(&mut self, schema: &Value, unit: f64) -> Value {
        let step = schema["multipleOf"].as_f64().unwrap_or(unit);
        let bound = |inclusive: &str, exclusive: &str, inwards: f64| {
            schema[inclusive].as_f64().or(schema[exclusive].as_f64().map(|bound| bound + inwards))
        };
        let number = (step * f64::from(self.random.u8(1..100)))
            .max(bound("minimum", "exclusiveMinimum", step).unwrap_or(f64::MIN))
            .min(bound("maximum", "exclusiveMaximum", -step).unwrap_or(f64::MAX));
        if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
    }

    fn string(&mut self, schema: &Value) -> String {
        let lengths = count(schema, "minLength", 0)..=count(schema, "maxLength", usize::MAX);
        if let Some(pattern) = schema["pattern"].as_str() {
            let pattern = regex_syntax::parse(pattern).unwrap();
            let mut matches = (1..=ATTEMPTS as u32).map(|repeats| self.matching(&pattern, repeats));
            return matches.find(|text| lengths.contains(&text.chars().count())).unwrap_or_default();
        }
        if schema["contentEncoding"] == "base64" {
            return "AP8NCi0tgA==".into();
        }
        let text = format!("{}{AWKWARD}", self.random.u16(..));
        text.chars().cycle().take(text.chars().count().clamp(*lengths.start(), *lengths.end())).collect()
    }

    fn matching(&mut self, pattern: &Hir, repeats: u32) -> String {
        match pattern.kind() {
            HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into(),
            HirKind::Class(Class::Unicode(class)) => {
                let has = |character: &char| {
                    class.iter().any(|range| (range.start()..=range.end()).contains(character))
                };
                let usual: Vec<char> = ('0'..='z').filter(char::is_ascii_alphanumeric).filter(has).collect();
                self.random.choice(usual).unwrap_or(class.ranges()[0].start()).into()
            }
            HirKind::Repetition(repetition) => {
                let times = repeats.clamp(repetition.min, repetition.max.unwrap_or(u32::MAX));
                (0..times).map(|_| self.matching(&repetition.sub, repeats)).collect()
            }
            HirKind::Capture(capture) => self.matching(&capture.sub, repeats),
            HirKind::Concat(pieces) => pieces.iter().map(|piece| self.matching(piece, repeats)).collect(),
            HirKind::Alternation(choices) => {
                let choice = self.random.choice(choices).unwrap();
                self.matching(choice, repeats)
            }
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
        }
    }
}

fn count(schema: &Value, keyword: &str, default: usize) -> usize {
    schema[keyword].as_u64().map_or(default, |count| count as usize)
}

/// Where they differ, `part` is taken to be the narrower.
fn merge(schema: &mut Value, part: Value) {
    let (Value::Object(schema), Value::Object(part)) = (&mut *schema, &part) else { return *schema = part };
    for (keyword, value) in part.clone() {
        match (schema.entry(&keyword).or_insert(Value::Null), value) {
            (Value::Array(names), Value::Array(more)) if keyword == "required" => names.extend(more),
            (known, value) => merge(known, value),
        }
    }
}
