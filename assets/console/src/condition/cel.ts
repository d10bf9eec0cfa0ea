// Between the builder's rows and CEL. Only text that the rows would write back exactly is read as rows.

export type Kind = "text" | "number" | "boolean" | "list" | "address";

export interface Clause {
  /** The CEL that it looks at, such as `args.amount`. */
  subject: string;
  operator: Operator;
  /** A CEL literal. Empty while none has been typed. */
  literal: string;
  /** The subject is an optional argument, and the clause is false without it. */
  guarded: boolean;
}

export interface Clauses {
  join: "&&" | "||";
  clauses: Clause[];
}

/** `§` is the subject and `¤` the value. */
export const OPERATORS = {
  "is more than": { cel: "§ > ¤", kinds: ["number"] },
  "is at least": { cel: "§ >= ¤", kinds: ["number"] },
  "is less than": { cel: "§ < ¤", kinds: ["number"] },
  "is at most": { cel: "§ <= ¤", kinds: ["number"] },
  is: { cel: "§ == ¤", kinds: ["text", "number", "boolean"] },
  "is not": { cel: "§ != ¤", kinds: ["text", "number"] },
  contains: { cel: "§.contains(¤)", kinds: ["text"] },
  "starts with": { cel: "§.startsWith(¤)", kinds: ["text"] },
  "ends with": { cel: "§.endsWith(¤)", kinds: ["text"] },
  "matches the regex": { cel: "§.matches(¤)", kinds: ["text"] },
  includes: { cel: "¤ in §", kinds: ["list"] },
  "does not include": { cel: "!(¤ in §)", kinds: ["list"] },
  "is in the network": { cel: "cidr(¤).containsIP(§)", kinds: ["address"] },
  "is not in the network": { cel: "!cidr(¤).containsIP(§)", kinds: ["address"] },
  "is given": { cel: "has(§)", kinds: [] },
  "is not given": { cel: "!has(§)", kinds: [] },
} satisfies Record<string, { cel: string; kinds: Kind[] }>;

export type Operator = keyof typeof OPERATORS;

const STRING = String.raw`"(?:[^"\\]|\\["\\nrt])*"|'[^'"\\]*'`;
const LITERAL = String.raw`(?<literal>${STRING}|-?\d+(?:\.\d+)?|true|false)`;
const SUBJECT = String.raw`(?<subject>[a-z]\w*(?:\.\w+)*|now\.\w+\("[\w/+-]+"\))`;
const GUARDED = /^\(has\([\w.]+\) && (.+)\)$/;

export const takesValue = (operator: Operator): boolean => OPERATORS[operator].cel.includes("¤");

/** A missing argument makes a condition match. For "is not" that is what it says; the others need a guard. */
export const needsGuard = (operator: Operator): boolean => takesValue(operator) && !operator.includes("not");

export const literalOf = (text: string, kind: Kind): string =>
  kind === "number" || kind === "boolean" ? text.trim() : JSON.stringify(text);

export function textOf(literal: string): string {
  if (literal.startsWith('"')) return JSON.parse(literal);
  return literal.startsWith("'") ? literal.slice(1, -1) : literal;
}

function writeClause({ subject, operator, literal, guarded }: Clause): string {
  const test = OPERATORS[operator].cel.replace(/[§¤]/g, (slot) => (slot === "§" ? subject : literal));
  return guarded ? `(has(${subject}) && ${test})` : test;
}

export const write = ({ join, clauses }: Clauses): string => clauses.map(writeClause).join(` ${join} `);

const READERS = Object.entries(OPERATORS).map(([operator, { cel }]) => {
  const pattern = cel.replace(/[.()§¤]/g, (part) => ({ "§": SUBJECT, "¤": LITERAL })[part] ?? `\\${part}`);
  return { operator: operator as Operator, pattern: new RegExp(`^${pattern}$`) };
});

function readClause(text: string): Clause | undefined {
  const guarded = GUARDED.exec(text)?.[1];
  for (const { operator, pattern } of READERS) {
    const { subject, literal = "" } = pattern.exec(guarded ?? text)?.groups ?? {};
    if (subject) return { subject, operator, literal, guarded: guarded !== undefined };
  }
  return undefined;
}

/** The parts between the `join`s that are outside brackets and strings. */
function split(text: string, join: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(new RegExp(String.raw`${STRING}|&&|\|\||.`, "gs"))) {
    depth += Number(token === "(") - Number(token === ")");
    if (depth === 0 && token === join) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

/** Undefined if the text says more than rows can. */
export function read(text: string): Clauses | undefined {
  if (text.trim() === "") return { join: "&&", clauses: [] };
  const candidates = (["&&", "||"] as const).map((join) => ({
    join,
    clauses: split(text, join).flatMap((part) => readClause(part) ?? []),
  }));
  return candidates.find((candidate) => write(candidate) === text.trim());
}
