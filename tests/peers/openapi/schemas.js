// Questions about a description's own schemas, once their references are resolved.

import assert from "node:assert/strict";
import Ajv from "ajv";

const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false, unicodeRegExp: false, code: { optimize: false } });
const PLAIN_KEYWORDS = ["const", "enum", "pattern", "minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum"];

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const branches = (schema) => schema.oneOf ?? schema.anyOf ?? [];
const isReadOnly = (schema) => schema?.readOnly || schema?.allOf?.some(isReadOnly);

/** The properties that a request can have, by name. */
export function topLevelProperties(schema) {
  const parts = [...(schema?.allOf ?? []), ...branches(schema ?? {})];
  const inherited = parts.flatMap((part) => [...topLevelProperties(part)]);
  const all = new Map([...inherited, ...Object.entries(schema?.properties ?? {})]);
  return new Map([...all].filter(([, property]) => !isReadOnly(property)));
}

export function isFile(schema) {
  if (!schema) return false;
  return schema.format === "binary" || schema.type === "file" || isFile(schema.items) || branches(schema).some(isFile);
}

export function assertValid(value, schema, what) {
  assert(ajv.validate(forValue(schema, value, []), value), `${what}: ${ajv.errorsText()}`);
}

/**
 * As much of `schema` as concerns `value`, as plain JSON Schema, which ends even where the schema recurses.
 * `oneOf` is read as `anyOf`, since the branches of real descriptions overlap.
 */
function forValue(schema, value, around) {
  if (!isObject(schema) || around.includes(schema) || schema.type === "file" || schema.format === "binary") return {};
  const same = (part) => forValue(part, value, [...around, schema]);
  const plain = Object.fromEntries(Object.entries(schema).filter(([keyword]) => PLAIN_KEYWORDS.includes(keyword)));
  // No linear-time engine can count this far, so Toolgate leaves such a pattern to the API.
  if (/\d{6}\}/.test(plain.pattern)) delete plain.pattern;
  if (schema.allOf) plain.allOf = schema.allOf.map(same);
  if (branches(schema).length > 0) plain.anyOf = branches(schema).map(same);
  else if (schema.type) plain.type = schema.type;
  if (Array.isArray(value) && value.length > 0) {
    plain.items = value.map((item) => forValue(schema.items, item, []));
  }
  if (isObject(value)) {
    const property = ([name, field]) => [name, forValue(schema.properties?.[name], field, [])];
    plain.properties = Object.fromEntries(Object.entries(value).map(property));
    const required = Array.isArray(schema.required) ? schema.required : [];
    plain.required = required.filter((name) => !isReadOnly(schema.properties?.[name]));
  }
  return plain;
}
