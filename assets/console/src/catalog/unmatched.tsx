import type { JSX } from "preact";
import { useList } from "@/api";
import { Notice } from "@/ui";
import { hrefOf } from "./dependents";

const MAX_SHOWN = 5;

/** Points out the patterns of one kind of entry, such as `policy`, that match nothing. */
export function UnmatchedPatterns({ kind, id }: { kind: string; id?: string }): JSX.Element | null {
  const all = useList("listUnmatchedPatterns").data ?? [];
  const found = all.filter((it) => it.kind === kind && (id === undefined || it.id === id));
  if (found.length === 0) return null;
  return (
    <Notice tone="warning" title="Some patterns match nothing">
      <ul>
        {found.slice(0, MAX_SHOWN).map((it) => (
          <li key={`${it.id} ${it.field} ${it.pattern}`}>
            {id ? it.field : <a href={hrefOf(it)}>{it.name}</a>}: <code>{it.pattern}</code>{" "}
            {it.field === "flow" ? "is not an approval flow, so its calls are denied." : "has no effect."}
          </li>
        ))}
        {found.length > MAX_SHOWN && <li>and {found.length - MAX_SHOWN} more</li>}
      </ul>
    </Notice>
  );
}
