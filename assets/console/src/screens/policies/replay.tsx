// What a policy would have done to the calls on record, before it is saved.
import { History } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Schemas } from "@/api";
import { viewedTenant } from "@/api/client";
import { formatNumber, plural, sameJson } from "@/lib";
import { Button, Disclosure, Notice, Section, Table, Time } from "@/ui";
import type { Policy } from "./actions";

const MAX_REASONS = 3;

/** Only what decides which calls match. A replay needs no flow, so any name will do. */
function draftOf({ tools, resources, methods, when, action, limit, periodSeconds, per }: Policy): Policy {
  const flow = action === "approval" ? "draft" : null;
  return { name: "Draft", tools, resources, methods, when: when || null, action, flow, limit, periodSeconds, per };
}

export function Replay({ policy, tenant }: { policy: Policy; tenant: string | undefined }): JSX.Element {
  const draft = draftOf(policy);
  const [last, setLast] = useState<{ draft: Policy; report: Schemas["Replay"] }>();
  const replay = async (): Promise<void> => {
    const filter = { tenant: tenant && tenant !== "*" ? tenant : viewedTenant };
    setLast({ draft, report: await call("replayPolicy", { body: { policy: draft, filter } }) });
  };
  const button = (
    <Button icon={History} onClick={replay}>
      Replay
    </Button>
  );
  return (
    <Section
      title="Try it on past calls"
      description="See which of the last 10,000 calls it would have stopped."
      actions={button}
    >
      {last && sameJson(last.draft, draft) && <Report {...last.report} />}
    </Section>
  );
}

function Report({ considered, changed, changedCount, unjudged, unjudgedCount }: Schemas["Replay"]): JSX.Element {
  if (considered === 0) return <Notice>No recent call of these tools got as far as the policies.</Notice>;
  return (
    <>
      <Notice tone={changedCount > 0 ? "info" : "success"}>
        <p>
          {formatNumber(changedCount)} of {plural(considered, "call")} would have ended differently.
        </p>
        <Reasons calls={changed} />
      </Notice>
      {changedCount > 0 && <Calls label="Calls that would have ended differently" calls={changed} />}
      {unjudgedCount > 0 && (
        <Disclosure title={`${plural(unjudgedCount, "call")} cannot be judged`}>
          <Reasons calls={unjudged} />
          <Calls label="Calls that cannot be judged" calls={unjudged} />
        </Disclosure>
      )}
    </>
  );
}

function Calls({ label, calls }: { label: string; calls: Schemas["ReplayedCall"][] }): JSX.Element {
  return (
    <Table
      label={label}
      rows={calls}
      rowKey={(it) => `${it.activityId}`}
      columns={[
        {
          title: "When",
          width: "100px",
          // In another tab, so that the draft stays.
          cell: (it) => (
            <a href={`/activity/${it.activityId}`} target="_blank" rel="noopener">
              <Time value={it.time} />
            </a>
          ),
        },
        { title: "User", width: "14%", cell: (it) => it.user },
        { title: "Tool", width: "28%", cell: (it) => <span class="mono">{it.tool}</span> },
        {
          title: "Arguments",
          cell: (it) => (
            <span class="mono muted" title={`${it.arguments}\n${it.reason}`}>
              {it.arguments}
            </span>
          ),
        },
      ]}
    />
  );
}

function Reasons({ calls }: { calls: Schemas["ReplayedCall"][] }): JSX.Element {
  return <p class="muted">{[...new Set(calls.map((it) => it.reason))].slice(0, MAX_REASONS).join(" ")}</p>;
}
