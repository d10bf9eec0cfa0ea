// Checks requests against the OpenAPI description that they should follow, using none of Toolgate's code.
//
// Reads {description, base, tools, calls: [{tool, arguments, minimal, request}]} and prints {operations, problems}.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { $RefParser } from "@apidevtools/json-schema-ref-parser";
import qs from "qs";
import { parseTemplate } from "url-template";
import { assertValid, isFile, topLevelProperties } from "./schemas.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];
const NEVER_ARGUMENTS = ["accept", "authorization", "content-type", "content-length"];
const DELIMITERS = { ssv: "%20", spaceDelimited: "%20", pipes: "%7C", pipeDelimited: "%7C", tsv: "%09" };

const { description, base, tools, calls } = await json(process.stdin);
const parser = new $RefParser();
// A dangling reference is left as null.
await parser.dereference(description, { continueOnError: true, resolve: { http: false } }).catch((error) => {
  if (!error.errors?.every(({ code }) => code === "EMISSINGPOINTER")) throw error;
});
const api = parser.schema;
const schemes = Object.values(api.components?.securitySchemes ?? api.securityDefinitions ?? {});
const operations = Object.entries(api.paths).flatMap(([path, item]) =>
  METHODS.filter((method) => item[method]).map((method) => ({ path, method, item, ...item[method] })),
);

const text = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));
const letters = (name) => name.replace("<", "lt").replace(">", "gt").replace(/[^A-Za-z0-9]/g, "");
const sorted = (pairs) => pairs.toSorted(([one], [other]) => one.localeCompare(other));
const rawPairs = (query) => query.split("&").filter(Boolean).map((pair) => pair.split("="));
const decode = (piece) => decodeURIComponent(piece.replaceAll("+", " "));

/** Removes and returns the argument that stands for `name`: under that name, after a clash, or rewritten. */
function take(unused, name, place) {
  const names = Object.keys(unused);
  const found = [name, `${place}_${name}`].find((candidate) => names.includes(candidate));
  const rewritten = /^[\w.-]+$/.test(name) ? undefined : names.find((other) => letters(other) === letters(name));
  const value = unused[found ?? rewritten];
  delete unused[found ?? rewritten];
  return value;
}

/** The pairs that a query parameter or a form's field must make, still encoded. */
function pairsOf(name, value, { style = "form", explode = style === "form", collectionFormat = "csv" }) {
  if (api.swagger) [style, explode] = [collectionFormat, collectionFormat === "multi"];
  if (style === "deepObject") return rawPairs(qs.stringify({ [name]: value }));
  const flat = Array.isArray(value) ? value.map(text) : typeof value === "object" ? value : text(value);
  const query = parseTemplate(explode ? "{?v*}" : "{?v}").expand({ v: flat }).slice(1);
  const isSpread = explode && typeof value === "object" && !Array.isArray(value);
  return rawPairs(query).map(([key, item]) => [isSpread ? key : name, item.replaceAll(",", DELIMITERS[style] ?? ",")]);
}

/** Compares pairs however they are encoded. A comma separates only if it is not, and `a[0]` equals `a[]`. */
function assertPairs(actual, expected, what) {
  const read = (pairs) => sorted(pairs.map(([key, value = ""]) => [decode(key).replace(/\[\d*\]$/, "[]"), value.split(",").map(decode)]));
  assert.deepEqual(read(actual), read(expected), what);
}

/** The operations that a tool's name can stand for: several, if it was cut and given a hash. */
function candidates(tool) {
  const nameOf = ({ operationId, method, path }) => letters(operationId ?? method + path.replaceAll("{", "by"));
  const exact = operations.filter((operation) => nameOf(operation) === letters(tool));
  const stem = letters(tool.replace(/_[0-9a-f]{6}$/, ""));
  return exact.length > 0 ? exact : operations.filter((operation) => nameOf(operation).startsWith(stem));
}

async function check(operation, { arguments: given, minimal, request }) {
  assert.equal(request.method, operation.method.toUpperCase());
  const unused = { ...given };
  const headers = Object.fromEntries(request.headers);
  const [template, fixedQuery = ""] = operation.path.split("#")[0].split("?");
  const own = operation.parameters ?? [];
  const shared = (operation.item.parameters ?? []).filter((p) => !own.some((o) => o.name === p.name && o.in === p.in));
  const parameters = ["path", "query", "header", "body", "formData"].flatMap((place) =>
    [...own, ...shared].filter((parameter) => parameter.in === place),
  );

  let path = base + template;
  const query = rawPairs(fixedQuery);
  for (const parameter of parameters.filter((p) => !["body", "formData"].includes(p.in))) {
    const { name, in: place } = parameter;
    const isCredential = schemes.some((scheme) => scheme.in === place && scheme.name === name);
    if (isCredential || (place === "header" && NEVER_ARGUMENTS.includes(name.toLowerCase()))) continue;
    const value = take(unused, name, place);
    if (value === undefined) {
      assert(minimal && !parameter.required, `the tool has no argument for ${name}`);
      continue;
    }
    assertValid(value, parameter.schema ?? parameter, name);
    if (place === "path") {
      const segment = parseTemplate("{v}").expand({ v: value });
      path = path.replaceAll(`{${name}}`, parameter["x-multi-segment"] ? segment.replaceAll("%2F", "/") : segment);
    }
    if (place === "query") query.push(...pairsOf(name, value, parameter));
    if (place === "header") assert.equal(headers[name.toLowerCase()], [value].flat().join(","), name);
  }
  const [actualPath, actualQuery = ""] = request.target.split("?");
  assert.deepEqual(actualPath.split("/").map(decodeURIComponent), path.split("/").map(decodeURIComponent), "path");
  assertPairs(rawPairs(actualQuery), query, "query");
  assert.equal(headers.authorization, undefined);

  await checkBody(bodyOf(operation, parameters), unused, minimal, headers["content-type"], Buffer.from(request.body, "base64"));
}

/** The operation's body as OpenAPI 3 would describe it. */
function bodyOf(operation, parameters) {
  if (!api.swagger) return operation.requestBody;
  const whole = parameters.find((parameter) => parameter.in === "body");
  const fields = Object.fromEntries(parameters.filter((p) => p.in === "formData").map((p) => [p.name, p]));
  if (!whole && Object.keys(fields).length === 0) return undefined;
  const required = Object.keys(fields).filter((name) => fields[name].required);
  const content = whole ?? { schema: { properties: fields, required }, encoding: fields };
  const types = operation.consumes ?? api.consumes ?? ["application/json"];
  return { required: whole?.required, content: Object.fromEntries(types.map((type) => [type, content])) };
}

async function checkBody(described, unused, minimal, contentType, bytes) {
  if (contentType === undefined) {
    assert.deepEqual(unused, {}, "arguments that did not arrive");
    assert(!described?.required, "the body is required");
    const offered = Object.values(described?.content ?? {});
    assert(minimal || offered.every(({ schema }) => topLevelProperties(schema).size === 0), "the tool has no body");
    return assert.equal(bytes.length, 0);
  }
  const type = contentType.split(";")[0];
  const content = described.content[contentType] ?? described.content[type] ?? described.content["*/*"];
  assert(content, `the operation does not take ${type}`);
  const properties = topLevelProperties(content.schema);
  const isWhole = "body" in unused && !properties.has("body");
  const value = isWhole ? take(unused, "body", "body") : {};
  for (const name of isWhole ? [] : new Set([...properties.keys(), ...(content.schema?.required ?? [])])) {
    const property = take(unused, name, "body");
    if (property !== undefined) value[name] = property;
    else assert(minimal || content.schema.maxProperties, `the tool has no argument for the body's ${name}`);
  }
  assert.deepEqual(unused, {}, "arguments that the description does not have");
  // A tool's root can have no union, so a choice among the body's own properties is left to the API.
  const isChoice = !isWhole && content.schema?.properties;
  const schema = isChoice ? { ...content.schema, anyOf: undefined, oneOf: undefined } : content.schema;
  if (minimal) assertValid(value, schema, "body");

  const encodingOf = (name) => content.encoding?.[name];
  if (type.endsWith("json")) {
    assert.deepEqual(JSON.parse(bytes), value);
  } else if (type === "application/x-www-form-urlencoded") {
    const expected = Object.entries(value).flatMap(([name, field]) =>
      pairsOf(name, encodingOf(name)?.style || Array.isArray(field) ? field : text(field), encodingOf(name) ?? {}),
    );
    assertPairs(rawPairs(bytes.toString()), expected, "form");
  } else if (type === "multipart/form-data") {
    const form = await new Response(bytes, { headers: { "content-type": contentType } }).formData();
    const read = async ([name, part]) => [name, part.arrayBuffer ? { file: Buffer.from(await part.arrayBuffer()).toString("base64") } : part];
    const expected = Object.entries(value).flatMap(([name, field]) => {
      const isJson = encodingOf(name)?.contentType === "application/json";
      const part = (item) => (typeof item === "string" && isFile(properties.get(name)) ? { file: item } : text(item));
      return (isJson ? [field] : [field].flat()).map((item) => [name, part(item)]);
    });
    assert.deepEqual(sorted(await Promise.all([...form].map(read))), sorted(expected), "parts");
  } else {
    assert.equal(bytes.toString(isFile(content.schema) && !type.startsWith("text/") ? "base64" : "utf8"), value);
  }
}

// Each tool must be the faithful image of one operation, and each operation must have its tool.
const problems = [];
const unclaimed = new Set(operations);
for (const [tool, itsCalls] of Map.groupBy(calls, (call) => call.tool)) {
  const checkAll = (operation) => Promise.all(itsCalls.map((call) => check(operation, call))).then(() => operation);
  await Promise.any(candidates(tool).filter((operation) => unclaimed.has(operation)).map(checkAll)).then(
    (operation) => unclaimed.delete(operation),
    ({ errors }) => problems.push(`${tool}: ${errors.map((error) => error.message.slice(0, 600)).join("\n")}`),
  );
}
problems.push(...[...unclaimed].map(({ method, path }) => `no tool sends ${method} ${path} rightly`));

// Clients compile each listed pattern in this way.
function compilePatterns(tool, schema) {
  try {
    if (typeof schema.pattern === "string") new RegExp(schema.pattern, "u");
  } catch (error) {
    problems.push(`${tool}: ${error.message}`);
  }
  for (const inner of Object.values(schema)) if (inner instanceof Object) compilePatterns(tool, inner);
}
for (const { name, inputSchema } of tools) compilePatterns(name, inputSchema);
console.log(JSON.stringify({ operations: operations.length, problems }));
