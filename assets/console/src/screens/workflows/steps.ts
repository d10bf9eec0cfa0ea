// Changes to a workflow's graph. Each returns new steps, and leaves every other step waiting for what it did.
import type { Schemas } from "@/api";
import { isObject } from "@/lib";
import type { Kind } from "./kinds";

export type Step = Schemas["Step"];

const FIRST_SCRIPT = "exports.onEvent = ({ input, steps }) => {\n  return steps;\n};\n";

export const BLANK_STEP: Step = {
  name: "",
  description: "",
  kind: "deterministic",
  needs: null,
  when: null,
  forEach: null,
  maxItems: 100,
  concurrency: 1,
  retries: null,
  backoffMs: null,
  timeoutSeconds: null,
  tools: [],
  script: "",
  prompt: "",
  model: null,
  outputSchema: null,
  maxTurns: 20,
  allowClarification: false,
  skills: [],
  notify: null,
};

/** A step that does not say waits for the one before it. */
const impliedNeeds = (steps: Step[], at: number): string[] =>
  steps.slice(Math.max(at - 1, 0), at).map(({ name }) => name);

export function needsOf(steps: Step[], name: string): string[] {
  const at = steps.findIndex((step) => step.name === name);
  return at < 0 ? [] : (steps[at]?.needs ?? impliedNeeds(steps, at));
}

/** All that it waits for, directly or through others. */
export function ancestorsOf(steps: Step[], name: string): Set<string> {
  const found = new Set(needsOf(steps, name));
  for (const ancestor of found) for (const further of needsOf(steps, ancestor)) found.add(further);
  return found;
}

export const canWaitFor = (steps: Step[], name: string, other: string): boolean =>
  name !== other && !ancestorsOf(steps, other).has(name);

type Wired = Step & { needs: string[] };

/** `change` sees every step's needs spelt out. Those that the order then implies are left unsaid. */
function rewire(steps: Step[], change: (steps: Wired[]) => Wired[]): Step[] {
  const changed = change(steps.map((step) => ({ ...step, needs: needsOf(steps, step.name) })));
  return changed.map((step, at) => {
    const needs = [...new Set(step.needs)];
    return { ...step, needs: needs.join() === impliedNeeds(changed, at).join() ? null : needs };
  });
}

/** Without `after` it starts at once. It gives the run's output only if it follows the step that did. */
export function addStep(steps: Step[], name: string, kind: Kind, after: string | undefined): Step[] {
  const step = {
    ...BLANK_STEP,
    name,
    kind,
    needs: after ? [after] : [],
    script: kind === "script" ? FIRST_SCRIPT : "",
  };
  const at = steps.at(-1)?.name === after ? steps.length : Math.max(steps.length - 1, 0);
  return rewire(steps, (all) => all.toSpliced(at, 0, step));
}

export const setNeeds = (steps: Step[], name: string, needs: string[]): Step[] =>
  rewire(steps, (all) => all.map((step) => (step.name === name ? { ...step, needs } : step)));

/** Steps that waited for it wait for what it did. */
export const removeStep = (steps: Step[], name: string): Step[] =>
  rewire(steps, (all) =>
    all
      .filter((step) => step.name !== name)
      .map((step) => ({ ...step, needs: step.needs.flatMap((need) => (need === name ? needsOf(steps, name) : need)) })),
  );

export const makeLast = (steps: Step[], name: string): Step[] =>
  rewire(steps, (all) => all.toSorted((a, b) => Number(a.name === name) - Number(b.name === name)));

/** How CEL and JavaScript read the field `name` of `variable`. */
export const member = (variable: string, name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) ? `${variable}.${name}` : `${variable}['${name}']`;

function mapTexts(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, mapTexts(field, change)]));
}

/** Expressions and scripts that name it follow. */
export function renameStep(steps: Step[], from: string, to: string): Step[] {
  const mention = /\bsteps(?:\.(\w+)|\[(["'])(.*?)\2\])/g;
  const follow = (text: string): string =>
    text.replace(mention, (whole, plain, _, quoted) => ((plain ?? quoted) === from ? member("steps", to) : whole));
  const rename = (name: string): string => (name === from ? to : name);
  return steps.map((step) => ({
    ...step,
    name: rename(step.name),
    needs: step.needs?.map(rename) ?? null,
    when: step.when && follow(step.when),
    forEach: step.forEach && follow(step.forEach),
    prompt: follow(step.prompt),
    script: follow(step.script),
    tools: step.tools.map((tool) => ({ ...tool, args: mapTexts(tool.args, follow) as typeof tool.args })),
  }));
}
