import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { plural } from "@/lib";
import { Disclosure } from "@/ui";

const MAX_SHOWN = 100;

/** What an import left out or loosened. */
export function ImportNotes({ skipped, warnings }: Pick<Schemas["ImportReport"], "skipped" | "warnings">): JSX.Element {
  const list = (title: string, lines: string[]) =>
    lines.length > 0 && (
      <Disclosure title={title}>
        <ul class="muted small">
          {lines.slice(0, MAX_SHOWN).map((line, at) => (
            <li key={at}>{line}</li>
          ))}
          {lines.length > MAX_SHOWN && <li>and {lines.length - MAX_SHOWN} more</li>}
        </ul>
      </Disclosure>
    );
  return (
    <>
      {list(
        `${plural(skipped.length, "operation")} cannot be called`,
        skipped.map((it) => `${it.operation}: ${it.reason}`),
      )}
      {list(plural(warnings.length, "warning"), warnings)}
    </>
  );
}

/** "2 added, 1 changed". */
export function describeChanges({
  added,
  changed,
  removed,
}: Pick<Schemas["ImportReport"], "added" | "changed" | "removed">): string {
  const parts = Object.entries({ added, changed, removed }).filter(([, names]) => names.length > 0);
  return parts.map(([verb, names]) => `${plural(names.length, "tool")} ${verb}`).join(", ") || "Nothing has changed";
}
