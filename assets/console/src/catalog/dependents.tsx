import {
  Boxes,
  Code,
  EyeOff,
  KeyRound,
  Link,
  type LucideIcon,
  Server,
  ShieldCheck,
  Sparkles,
  Workflow,
} from "lucide-preact";
import type { JSX } from "preact";
import { call, type Schemas } from "@/api";
import { sentenceCase } from "@/lib";
import { ListRow } from "@/ui";

/** By the `kind` that the API gives an entry. */
const KINDS: Record<string, { base: string; icon: LucideIcon }> = {
  "access rule": { base: "/access-rules", icon: KeyRound },
  policy: { base: "/policies", icon: ShieldCheck },
  hook: { base: "/hooks", icon: Code },
  "masking rule": { base: "/masking-rules", icon: EyeOff },
  toolset: { base: "/toolsets", icon: Boxes },
  resource: { base: "/resources", icon: Server },
  assistant: { base: "/assistants", icon: Sparkles },
  workflow: { base: "/workflows", icon: Workflow },
};

export const hrefOf = ({ kind, id }: { kind: string; id: string }): string | undefined =>
  KINDS[kind] && `${KINDS[kind].base}/${id}`;

type DependentsOf = `list${"Resource" | "Tool" | "ApprovalFlow" | "Role"}Dependents`;

/** One line for each, for the question before a deletion. */
export async function describeDependents(operation: DependentsOf, id: string): Promise<string[]> {
  const { items } = await call(operation, { id });
  return items.map(({ kind, name, reason }) => `${sentenceCase(kind)} “${name}”. ${reason}`);
}

/** Rows for a flush card. */
export function DependentRows({ items }: { items: Schemas["Dependent"][] }): JSX.Element {
  return (
    <>
      {items.map((item) => (
        <ListRow key={item.id} icon={KINDS[item.kind]?.icon ?? Link} title={item.name} href={hrefOf(item)}>
          <span class="muted small">{sentenceCase(item.kind)}</span>
        </ListRow>
      ))}
    </>
  );
}
