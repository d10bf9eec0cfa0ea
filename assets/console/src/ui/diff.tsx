import { structuredPatch } from "diff";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { legible, prettyJson } from "@/lib";

/** Past this many changed lines, comparing would hang the tab. */
const MAX_EDITS = 4000;
const KINDS: Record<string, string> = { "+": "tone-success", "-": "tone-danger" };

const textOf = (value: unknown): string =>
  value == null ? "" : `${typeof value === "string" ? value : prettyJson(value)}\n`;

/** The lines that differ between two texts or two JSON values, with a few around them. */
export function Diff({ before, after }: { before: unknown; after: unknown }): JSX.Element {
  const [old, now] = [textOf(before), textOf(after)];
  const hunks = useMemo(
    () => structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength: MAX_EDITS })?.hunks,
    [old, now],
  );
  if (!hunks) return <p class="muted">These differ too much to compare line by line.</p>;
  if (hunks.length === 0) return <p class="muted">There is no difference.</p>;
  return (
    <div class="diff">
      {hunks.map(({ oldStart, lines }) => (
        <div key={oldStart}>
          {lines.map((line, index) => (
            <div key={index} class={KINDS[line.charAt(0)]}>
              <span>{line.charAt(0)}</span>
              {legible(line.slice(1))}
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}
