// Calls that may or may not have taken effect. Their runs wait until a person says what to do.
import { CircleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Item, type Schemas, useList, useQuery } from "@/api";
import { mayResolve } from "@/api/waiting";
import { isObject, keepingQuery } from "@/lib";
import { Badge, Button, Facts, Loaded, Notice, Panel, ResolveDialog, Section, Time } from "@/ui";
import { ArgumentList } from "./arguments";
import { InboxRow } from "./row";

type Run = Item<"listRuns">;

const unknownIn = ({ waits }: Pick<Run, "waits">) => waits.find((wait) => wait.reason === "operator");

export function StuckRunRow({ run }: { run: Run }): JSX.Element {
  const wait = unknownIn(run);
  return (
    <InboxRow
      href={keepingQuery(`/inbox/runs/${run.id}`)}
      icon={CircleAlert}
      title={run.workflow}
      gist={wait?.message}
      origin={`Step ${wait?.step}, for ${run.user}`}
    >
      <Time value={run.createdAt} />
      <Badge tone="warning">Outcome unknown</Badge>
    </InboxRow>
  );
}

export function StuckRunPanel({ id, onClose }: { id: string; onClose(): void }): JSX.Element | null {
  const run = useQuery("getRun", { id });
  const wait = run.data && unknownIn(run.data);
  if (run.data && wait) return <StuckCall key={wait.id} run={run.data} wait={wait} onClose={onClose} />;
  if (run.loading) return null;
  return (
    <Panel title={run.data?.workflow ?? "No such run"} onClose={onClose}>
      <Loaded query={run}>
        {() => (
          <Notice tone="success">
            <a href={`/runs/${id}`}>This run</a> no longer waits for an operator.
          </Notice>
        )}
      </Loaded>
    </Panel>
  );
}

interface StuckCallProps {
  run: Pick<Run, "id" | "workflow" | "user" | "userId">;
  wait: Schemas["RunWait"];
  onClose(): void;
}

function StuckCall({ run, wait, onClose }: StuckCallProps): JSX.Element {
  const [isResolving, setResolving] = useState(false);
  const sent = useList("getRunTimeline", { id: run.id, query: { key: wait.id } }).data?.at(-1);
  const footer = mayResolve(run) && (
    <div class="decision">
      <Button onClick={onClose}>Not now</Button>
      <Button kind="primary" onClick={() => setResolving(true)}>
        Say what happened
      </Button>
    </div>
  );
  const badges = (
    <Badge dot tone="warning">
      Outcome unknown
    </Badge>
  );
  return (
    <Panel title={sent?.name ?? run.workflow} {...{ badges, footer, onClose }}>
      <Notice tone="warning">{wait.message}</Notice>
      <Facts
        items={{
          Run: <a href={`/runs/${run.id}`}>{run.workflow}</a>,
          Step: wait.step,
          For: run.user,
          Sent: sent && <Time value={sent.startedAt} />,
        }}
      />
      {isObject(sent?.input) && (
        <Section title="Arguments">
          <ArgumentList value={sent.input} />
        </Section>
      )}
      {isResolving && <ResolveDialog runId={run.id} wait={wait} onClose={() => setResolving(false)} />}
    </Panel>
  );
}
