import { CircleCheck, Inbox, Server } from "lucide-preact";
import type { JSX } from "preact";
import { type Schemas, useList } from "@/api";
import { useStuckRuns } from "@/api/waiting";
import { plural } from "@/lib";
import { Button, Card, Empty, ListRow, Loaded, Time } from "@/ui";
import { HealthBadge } from "../resources/health";

const SHOWN = 5;
const REFRESH_MILLISECONDS = 10_000;

export function Waiting(): JSX.Element {
  const query = useList("listApprovals", {}, { every: REFRESH_MILLISECONDS });
  const stuck = useStuckRuns(REFRESH_MILLISECONDS);
  const rows = (all: Schemas["Approval"][]) => {
    const requests = all
      .filter(({ canDecide }) => canDecide)
      .map(({ id, question, tool, requester, run, createdAt }) => ({
        href: `/inbox/${id}`,
        title: question ?? tool,
        detail: run?.title ?? `From ${requester}`,
        createdAt,
      }));
    const runs = stuck.map(({ id, workflow, createdAt }) => ({
      href: `/inbox/runs/${id}`,
      title: workflow,
      detail: "A call's outcome is unknown",
      createdAt,
    }));
    const waiting = [...runs, ...requests].slice(0, SHOWN);
    if (waiting.length === 0) return <Empty compact icon={CircleCheck} title="Nothing waits for you" />;
    return waiting.map(({ createdAt, ...row }) => (
      <ListRow key={row.href} icon={Inbox} {...row}>
        <Time value={createdAt} />
      </ListRow>
    ));
  };
  return (
    <Card
      flush
      title="Waiting for you"
      actions={
        <Button small kind="ghost" href="/inbox">
          Open the inbox
        </Button>
      }
    >
      <Loaded query={query}>{rows}</Loaded>
    </Card>
  );
}

type Standing = Schemas["ResourceHealth"];

const urgency = ({ problem, hasPendingChanges }: Standing): number => (problem ? 2 : Number(hasPendingChanges));

export function Health(): JSX.Element {
  const query = useList("listResourceHealth", {}, { every: REFRESH_MILLISECONDS });
  const resources = useList("listResources").data;
  const rows = (all: Standing[]) => {
    if (all.length === 0) return <Empty compact icon={Server} title="No resources yet" />;
    const shown = all.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, SHOWN);
    return shown.map((health) => {
      const { resourceId: id, name, activeToolCount } = health;
      const resource = resources?.find((it) => it.id === id);
      return (
        <ListRow key={id} icon={Server} title={name} detail={plural(activeToolCount, "tool")} href={`/resources/${id}`}>
          {resource && <HealthBadge resource={resource} health={health} />}
        </ListRow>
      );
    });
  };
  return (
    <Card
      flush
      title="Resources"
      actions={
        <Button small kind="ghost" href="/resources">
          See all
        </Button>
      }
    >
      <Loaded query={query}>{rows}</Loaded>
    </Card>
  );
}
