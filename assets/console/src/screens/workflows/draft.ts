// A workflow that is being edited. Unsaved edits are kept for the tab, so that leaving the page loses none.
import { useEffect, useState } from "preact/hooks";
import { ApiError, call, can, refresh, type Schemas, useQuery } from "@/api";
import { parseJson, sameJson, useDebounced } from "@/lib";
import { changesBetween } from "@/ui";

const CHECK_AFTER_MILLISECONDS = 400;

export type Stored = Schemas["WorkflowDraft"];
export type Problem = Schemas["Finding"];
/** What a version keeps. */
export type Content = Omit<Schemas["Workflow"], "expose" | "createdBy">;

export function contentOf(workflow: Content): Content {
  const { name, description, inputs, defaultAgent, retries, backoffMs, timeoutSeconds, concurrency, steps } = workflow;
  return { name, description, inputs, defaultAgent, retries, backoffMs, timeoutSeconds, concurrency, steps };
}

interface Edits {
  /** What they began from. */
  base: Content;
  values: Content;
}

export interface Draft {
  stored: Stored;
  values: Content;
  isLocked: boolean;
  isDirty: boolean;
  /** What the edits began from, if someone has saved something else since. */
  outdatedBase: Content | undefined;
  /** What publishing would say. */
  problems: Problem[];
  set(changes: Partial<Content>): void;
  discard(): void;
  /** Lets the edits replace what someone else has saved. */
  overrule(): void;
  save(): Promise<Stored>;
}

export function useDraft(read: Stored): Draft {
  const key = `toolgate.workflow.${read.id}`;
  const [saved, setSaved] = useState(read);
  const stored = saved.version > read.version ? saved : read;
  const current = contentOf(stored);
  const isLocked = stored.declared || !can("updateWorkflow");
  const [kept, setEdits] = useState(() => parseJson(sessionStorage.getItem(key) ?? "null") as Edits | null);
  const edits = kept && !isLocked && !sameJson(kept.base, kept.values) ? kept : undefined;
  useEffect(
    () => (edits ? sessionStorage.setItem(key, JSON.stringify(edits)) : sessionStorage.removeItem(key)),
    [key, edits],
  );
  const values = edits?.values ?? current;
  const outdatedBase = edits && !sameJson(edits.base, current) ? edits.base : undefined;

  const settled = useDebounced(JSON.stringify({ ...values, expose: stored.expose }), CHECK_AFTER_MILLISECONDS);
  const check = useQuery("checkWorkflow", can("checkWorkflow") && { body: parseJson(settled) as Content }, {
    keep: true,
  });
  const unreadable = check.error?.field && {
    severity: "error" as const,
    step: null,
    field: check.error.field,
    message: check.error.message,
  };

  return {
    stored,
    values,
    isLocked,
    isDirty: edits !== undefined,
    outdatedBase,
    problems: unreadable ? [unreadable] : (check.data?.problems ?? []),
    set: (changes) =>
      setEdits((old) => {
        const { base, values } = old && !sameJson(old.base, old.values) ? old : { base: current, values: current };
        return { base, values: { ...values, ...changes } };
      }),
    discard: () => setEdits(null),
    overrule: () => setEdits(edits ? { base: current, values: edits.values } : null),
    async save() {
      if (!edits) return stored;
      if (outdatedBase) throw new Error("Someone has changed this workflow. Choose whose changes to keep first.");
      const body = { ...changesBetween(edits.base, values), version: stored.version };
      const reply = await call("updateWorkflow", { id: stored.id, body }).catch((error) => {
        if (ApiError.from(error).status === 409) refresh();
        throw error;
      });
      setSaved(reply);
      // What was typed while it was being saved is still unsaved.
      setEdits((now) => (now && now.values !== values ? { base: contentOf(reply), values: now.values } : null));
      return reply;
    },
  };
}

/** Those at `path`, or inside it. */
export const problemsAt = (problems: Problem[], path: string): Problem[] =>
  problems.filter(({ field }) => field.startsWith(path) && /^($|[.[])/.test(field.slice(path.length)));

export const errorsAmong = (problems: Problem[]): Problem[] => problems.filter(({ severity }) => severity === "error");

export const errorAt = (problems: Problem[], path: string): string | undefined =>
  errorsAmong(problemsAt(problems, path))[0]?.message;

export const pathOf = (id: string, step?: string | null): string =>
  `/workflows/${id}${step ? `/steps/${encodeURIComponent(step)}` : ""}`;
