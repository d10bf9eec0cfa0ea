// What a condition can look at: the arguments of the selected tools, and the facts of any call.
import type { Schemas } from "@/api";
import type { Kind } from "./cel";

export interface Subject {
  cel: string;
  label: string;
  group: "Arguments" | "Caller" | "Tool" | "Request";
  kind: Kind;
  /** A call may lack it. */
  optional?: boolean;
  /** Values to offer, each with what to call it. */
  choices?: [value: string, label: string][];
  example?: string;
}

interface Schema {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
}

const KINDS: Record<string, Kind> = {
  string: "text",
  number: "number",
  integer: "number",
  boolean: "boolean",
  array: "list",
};
const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
/** Any other name needs brackets, which are left to those who write CEL. */
const IDENTIFIER = /^(?!(in|true|false|null)$)[A-Za-z_]\w*$/;

const named = (values: unknown[] | undefined): Subject["choices"] => values?.map((value) => [`${value}`, `${value}`]);

/** None where the type is not plain: a value of the wrong type would never be equal, and so never match. */
function kindOf(schema: Schema): Kind | undefined {
  const types = (schema.anyOf ?? [schema]).flatMap((it) => it.type ?? "any").filter((type) => type !== "null");
  const kind = types.length === 1 ? KINDS[`${types[0]}`] : undefined;
  return kind === "list" && schema.items?.type !== "string" ? undefined : kind;
}

function argumentsOf({ total, sample }: Schemas["MatchedTools"]): Subject[] {
  const schemas = sample.map((tool) => tool.inputSchema as Schema);
  const all = new Map(schemas.flatMap((schema) => Object.entries(schema.properties ?? {})));
  return [...all].flatMap(([name, schema]): Subject[] => {
    const kind = kindOf(schema);
    const optional = total > sample.length || schemas.some((it) => !it.required?.includes(name));
    if (!kind || !IDENTIFIER.test(name)) return [];
    return [{ cel: `args.${name}`, label: name, group: "Arguments", kind, optional, choices: named(schema.enum) }];
  });
}

export function subjectsOf(matched: Schemas["MatchedTools"] | undefined, roles: string[]): Subject[] {
  const days = DAYS.map((day, number): [string, string] => [`${number}`, day]);
  return [
    ...(matched ? argumentsOf(matched) : []),
    { cel: "user.roles", label: "User’s roles", group: "Caller", kind: "list", choices: named(roles) },
    { cel: "user.name", label: "User’s name", group: "Caller", kind: "text" },
    { cel: "tenant", label: "Tenant", group: "Caller", kind: "text" },
    { cel: "client.id", label: "OAuth client", group: "Caller", kind: "text" },
    { cel: "agent", label: "Agent", group: "Caller", kind: "text" },
    { cel: "tool.name", label: "Tool’s name", group: "Tool", kind: "text" },
    { cel: "workflow.name", label: "Workflow’s name", group: "Tool", kind: "text" },
    { cel: "tool.read_only", label: "Tool only reads", group: "Tool", kind: "boolean" },
    { cel: "tool.labels", label: "Resource’s labels", group: "Tool", kind: "list", example: "pii" },
    { cel: "request.ip", label: "IP address", group: "Request", kind: "address", example: "10.0.0.0/8" },
    { cel: "request.country", label: "Country", group: "Request", kind: "text", example: "DE" },
    { cel: `now.getDayOfWeek("${ZONE}")`, label: `Day (${ZONE})`, group: "Request", kind: "number", choices: days },
    { cel: `now.getHours("${ZONE}")`, label: `Hour (${ZONE})`, group: "Request", kind: "number", example: "0 to 23" },
  ];
}
