// What has changed upstream, field by field. Accepting applies exactly what is shown.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { can, refresh, type Schemas, useQuery } from "@/api";
import { request } from "@/api/client";
import { sentenceCase } from "@/lib";
import { Badge, Button, Card, Diff, Disclosure, Loaded, Panel, toast, useForm } from "@/ui";
import type { Resource } from "./kinds";
import { describeChanges } from "./notes";

/** How many tools' differences are drawn at a time. */
const BATCH = 25;

export function Review({ resource, onClose }: { resource: Resource; onClose(): void }): JSX.Element {
  const pending = useQuery("getPendingChanges", { id: resource.id });
  const form = useForm({});
  const [limit, setLimit] = useState(BATCH);
  const accept = async (): Promise<void> => {
    if (!pending.data) return;
    await request("acceptPendingChanges", { id: resource.id, body: { digest: pending.data.digest } }).catch((error) => {
      pending.reload();
      throw error;
    });
    toast.success(describeChanges(pending.data));
    onClose();
    // Once the panel has gone, or it would ask for changes that no longer wait.
    setTimeout(refresh);
  };
  const footer = pending.data && can("acceptPendingChanges") && (
    <>
      <span class="grow muted small">Until you accept, clients get the definitions that were last reviewed.</span>
      <Button onClick={onClose}>Not now</Button>
      <Button kind="primary" type="submit" busy={form.busy}>
        Accept changes
      </Button>
    </>
  );
  return (
    <Panel
      wide
      title={`Changes to ${resource.name}`}
      subtitle={pending.data && describeChanges(pending.data)}
      onSubmit={accept}
      {...{ form, footer, onClose }}
    >
      <Loaded query={pending}>
        {({ diff, added, removed }) => (
          <>
            {diff.slice(0, limit).map((it) => (
              <ToolChanges
                key={it.tool}
                {...it}
                change={added.includes(it.tool) ? "added" : removed.includes(it.tool) ? "removed" : "changed"}
              />
            ))}
            {diff.length > limit && (
              <Button onClick={() => setLimit(limit + BATCH)}>Show more of the remaining {diff.length - limit}</Button>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

const TONES = { added: "success", changed: "warning", removed: "danger" } as const;

function ToolChanges({ tool, fields, change }: Schemas["ToolDiff"] & { change: keyof typeof TONES }): JSX.Element {
  // Of a tool that comes or goes, every field differs.
  const { first = [], rest = [] } = Object.groupBy(fields, ({ field }) =>
    change === "changed" || field === "description" ? "first" : "rest",
  );
  const draw = ({ field, before, after }: Schemas["FieldChange"]): JSX.Element => (
    <div key={field} class="stack tight">
      <h3 class="muted small">{sentenceCase(field)}</h3>
      <Diff before={before} after={after} />
    </div>
  );
  return (
    <Card title={<span class="mono">{tool}</span>} actions={<Badge tone={TONES[change]}>{sentenceCase(change)}</Badge>}>
      {first.map(draw)}
      {rest.length > 0 && <Disclosure title="The rest of its definition">{rest.map(draw)}</Disclosure>}
    </Card>
  );
}
