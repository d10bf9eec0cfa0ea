// Writes src/api/operations.generated.ts from the OpenAPI document of the executable that TOOLGATE_BIN names.
import { writeFileSync } from "node:fs";
import { startToolgate } from "../tests/support/toolgate.ts";

interface Schema {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  default?: unknown;
  description?: string;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  items?: Schema | boolean;
  prefixItems?: Schema[];
  required?: string[];
  properties?: Record<string, Schema | boolean>;
  additionalProperties?: Schema | boolean;
}

interface Operation {
  operationId: string;
  description?: string;
  "x-permission"?: string;
  parameters: { name: string; in: string; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

interface Content {
  content?: Record<string, { schema: Schema }>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

const NEEDS: Record<string, string> = {
  "Needs the role `admin`.": "admin",
  "Needs an instance admin.": "instance-admin",
};

const union = (types: string[]): string => [...new Set(types)].join(" | ");
const grouped = (type: string): string => (/^[\w".[\]]+$/.test(type) ? type : `(${type})`);

/** A reply is written over several lines with its comments, and always has the fields that have a default. */
function typeOf(schema: Schema | boolean | undefined, isReply: boolean, indent = "  "): string {
  if (typeof schema !== "object") return "unknown";
  const inner = (part: Schema | boolean | undefined): string => typeOf(part, isReply, indent);
  if (schema.$ref?.startsWith("#/components/schemas/")) return `Schemas["${schema.$ref.split("/").pop()}"]`;
  if ("const" in schema) return JSON.stringify(schema.const);
  if (schema.enum) return union(schema.enum.map((value) => JSON.stringify(value)));
  const own = [schema.type ?? []].flat().map((type) => {
    if (type === "object") return objectOf(schema, isReply, indent);
    if (type !== "array") return type === "integer" ? "number" : type;
    return schema.prefixItems ? `[${schema.prefixItems.map(inner).join(", ")}]` : `${grouped(inner(schema.items))}[]`;
  });
  const choices = (schema.anyOf ?? schema.oneOf ?? []).map(inner);
  const parts = [union(own), union(choices), ...(schema.allOf ?? []).map(inner)].filter(Boolean);
  return parts.length > 1 ? parts.map(grouped).join(" & ") : (parts[0] ?? "unknown");
}

function objectOf(schema: Schema, isReply: boolean, indent: string): string {
  if (!schema.properties) return `Record<string, ${typeOf(schema.additionalProperties, isReply, indent)}>`;
  const fields = Object.entries(schema.properties).map(([name, field]) => {
    const about = typeof field === "object" ? field : {};
    const isAlways = schema.required?.includes(name) || (isReply && "default" in about);
    const comment = isReply && about.description ? `/** ${about.description.replace(/\s+|\*\//g, " ")} */ ` : "";
    const key = /^\w+$/.test(name) ? name : JSON.stringify(name);
    return `${comment}${key}${isAlways ? "" : "?"}: ${typeOf(field, isReply, `${indent}  `)};`;
  });
  return isReply
    ? `{${fields.map((field) => `\n${indent}  ${field}`).join("")}\n${indent}}`
    : `{ ${fields.join(" ")} }`;
}

function describe(path: string, method: string, operation: Operation): { type: string; route: string } {
  const query = operation.parameters.filter((parameter) => parameter.in === "query");
  const body = operation.requestBody?.content?.["application/json"]?.schema;
  const success = Object.entries(operation.responses).find(([status]) => status.startsWith("2"))?.[1];
  const reply = (success?.content?.["application/json"] ?? success?.content?.["text/event-stream"])?.schema;
  const properties = Object.fromEntries(query.map(({ name, schema }) => [name, schema]));
  const input = [
    path.includes("{id}") && "id: string;",
    query.length > 0 && `query?: ${typeOf({ type: "object", properties }, false)};`,
    body && `body${body.required?.length ? "" : "?"}: ${typeOf(body, false)};`,
  ].filter(Boolean);
  const inputType = input.length > 0 ? `{ ${input.join(" ")} }` : "Record<never, never>";
  const route = {
    method: method.toUpperCase(),
    path,
    needs: operation["x-permission"] ?? NEEDS[operation.description ?? ""],
    tenantIn: "tenant" in properties ? "query" : method === "post" && body?.properties?.tenant ? "body" : undefined,
  };
  return {
    type: `  ${operation.operationId}: {\n    input: ${inputType};\n    reply: ${reply ? typeOf(reply, true, "    ") : "undefined"};\n  };`,
    route: `  ${operation.operationId}: ${JSON.stringify(route)},`,
  };
}

const toolgate = await startToolgate("serve");
const document: Document = await (await fetch(`${toolgate.url}/api/openapi.json`)).json().finally(toolgate.stop);
const operations = Object.entries(document.paths)
  .flatMap(([path, methods]) => Object.entries(methods).map(([method, it]) => describe(path, method, it)))
  .sort((a, b) => (a.route < b.route ? -1 : 1));
const schemas = Object.entries(document.components.schemas)
  .map(([name, schema]) => `  ${JSON.stringify(name)}: ${typeOf(schema, true)};`)
  .sort();

writeFileSync(
  new URL("../src/api/operations.generated.ts", import.meta.url),
  `// Generated from /api/openapi.json by \`npm run api\`. Do not edit.

export interface Schemas {
${schemas.join("\n")}
}

export interface Operations {
${operations.map(({ type }) => type).join("\n")}
}

export const routes: Record<keyof Operations, { method: string; path: string; needs?: string; tenantIn?: "query" | "body" }> = {
${operations.map(({ route }) => route).join("\n")}
};
`,
);
