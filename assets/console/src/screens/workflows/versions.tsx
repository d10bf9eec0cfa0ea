import { History, Undo2 } from "lucide-preact";
import type { JSX } from "preact";
import { type Schemas, usePages } from "@/api";
import { isObject, navigate, sameJson, sentenceCase } from "@/lib";
import { Badge, Button, Card, confirm, Diff, Empty, Loaded, Time } from "@/ui";
import { type Content, contentOf, type Draft, pathOf } from "./draft";
import { BLANK_STEP } from "./steps";

type Version = Schemas["WorkflowVersion"];

/** Indented lines, so that a change in a script or a prompt shows as its own line. What is as in `usual` is left out. */
function linesOf(fields: object, usual: object = {}): string[] {
  const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value === undefined || sameJson(value, Reflect.get(usual, name))) return [];
    if (typeof value === "string" && value.includes("\n"))
      return [`${name}:`, ...indented(value.trimEnd().split("\n"))];
    if (isObject(value)) return [`${name}:`, ...indented(linesOf(value))];
    if (!Array.isArray(value) || !value.some(isObject)) return `${name}: ${JSON.stringify(value)}`;
    const usualItem = { args: {}, confirmation: "Auto", description: "" };
    const itemLines = (item: unknown): string[] => (isObject(item) ? linesOf(item, usualItem) : [JSON.stringify(item)]);
    return [`${name}:`, ...value.flatMap((item) => itemLines(item).map((line, at) => `${at ? " " : "-"} ${line}`))];
  });
}

function textOf(workflow: Content | undefined): string | undefined {
  if (!workflow) return undefined;
  const { steps, ...rest } = contentOf(workflow);
  const head = linesOf(rest, {
    description: "",
    inputs: [],
    defaultAgent: null,
    timeoutSeconds: null,
    concurrency: null,
  });
  const body = steps.flatMap(({ name, kind, ...step }) => [
    "",
    `${sentenceCase(kind)} step ${name}`,
    ...linesOf(step, BLANK_STEP).map((line) => `  ${line}`),
  ]);
  return [...head, ...body].join("\n");
}

export function Changes({ before, after }: { before: Content | undefined; after: Content }): JSX.Element {
  return <Diff before={textOf(before)} after={textOf(after)} />;
}

/** `chosen` is a version's number. Without one, the newest change is shown. */
export function Versions({ draft, chosen }: { draft: Draft; chosen: string | undefined }): JSX.Element {
  const { id, hasUnpublishedChanges } = draft.stored;
  const query = usePages("listWorkflowVersions", { id });
  const hasDraft = draft.isDirty || hasUnpublishedChanges;
  const restore = async ({ number, workflow }: Version): Promise<void> => {
    const question = {
      title: `Replace the draft with version ${number}?`,
      text: "Nothing changes until you save or publish.",
      action: "Replace",
    };
    if (hasDraft && !(await confirm(question))) return;
    draft.set({ ...contentOf(workflow), name: draft.values.name });
    navigate(pathOf(id));
  };
  const show = (versions: Version[]): JSX.Element => {
    const [latest] = versions;
    if (!latest) {
      return (
        <Empty icon={History} title="Nothing is published yet">
          Publishing checks the draft and keeps it as a version that never changes. Only versions run.
        </Empty>
      );
    }
    const version = versions.find(({ number }) => `${number}` === chosen) ?? (hasDraft ? undefined : latest);
    const before = version ? versions.find(({ number }) => number === version.number - 1) : latest;
    const isComparable = before !== undefined || version?.number === 1;
    return (
      <div class="workflows-versions">
        <Card flush>
          {hasDraft && (
            <a class="list-row" href={`${pathOf(id)}/versions`} aria-current={!version}>
              <span class="strong grow">Draft</span>
              <Badge tone="warning">Unpublished</Badge>
            </a>
          )}
          {versions.map(({ number, note, publishedBy, publishedAt }) => (
            <a
              key={number}
              class="list-row"
              href={`${pathOf(id)}/versions/${number}`}
              aria-current={number === version?.number}
            >
              <span class="workflows-label">
                <span class="strong truncate">
                  Version {number}
                  {note && `: ${note}`}
                </span>
                <span class="muted small">
                  {publishedBy ?? "The config file"} · <Time value={publishedAt} />
                </span>
              </span>
              {number === latest.number && <Badge tone="success">Live</Badge>}
            </a>
          ))}
          {query.more && (
            <div class="list-row">
              <Button small onClick={query.more}>
                Show older versions
              </Button>
            </div>
          )}
        </Card>
        <Card
          title={version ? `Version ${version.number}` : "Draft"}
          description={
            before
              ? `What changed since version ${before.number}.`
              : isComparable
                ? "The first version."
                : "All of it. Show older versions to compare."
          }
          actions={
            version &&
            !draft.isLocked &&
            (hasDraft || version !== latest) && (
              <Button small icon={Undo2} onClick={() => restore(version)}>
                Restore to the draft
              </Button>
            )
          }
        >
          <Changes before={before?.workflow} after={version?.workflow ?? draft.values} />
        </Card>
      </div>
    );
  };
  return <Loaded query={query}>{show}</Loaded>;
}
