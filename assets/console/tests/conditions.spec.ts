import { expect, test } from "@playwright/test";
import {
  type Clause,
  literalOf,
  needsGuard,
  OPERATORS,
  type Operator,
  read,
  takesValue,
  textOf,
  write,
} from "../src/condition/cel.ts";

const AWKWARD = 'a "b" && c) || \\ \n it’s § $&';

test("whatever the builder writes, it reads back", () => {
  const clauses = (Object.keys(OPERATORS) as Operator[]).map(
    (operator): Clause => ({
      subject: "args.note",
      operator,
      literal: takesValue(operator) ? literalOf(AWKWARD, "text") : "",
      guarded: needsGuard(operator),
    }),
  );
  for (const join of ["&&", "||"] as const) expect(read(write({ join, clauses }))).toEqual({ join, clauses });
  expect(textOf(literalOf(AWKWARD, "text"))).toBe(AWKWARD);
});

test("a condition that says more than rows can is left as CEL", () => {
  expect(read("args.category == 'meals' && args.amount > 500")?.clauses).toHaveLength(2);
  for (const text of [
    "args.a > 1 && args.b > 2 || args.c > 3",
    "args.a > args.b",
    "(has(args.other) && args.a > 1)",
    "args.lines.exists(line, line.amount > 100)",
    "args.amount > ",
  ]) {
    expect(read(text), text).toBeUndefined();
  }
});
