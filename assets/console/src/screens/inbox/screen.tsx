// Whatever waits for a person: `/inbox`, `/inbox/<request>` and `/inbox/runs/<run>`.
import { History, Inbox as InboxIcon } from "lucide-preact";
import type { JSX } from "preact";
import { readPages, useList, useLoaded } from "@/api";
import { useStuckRuns } from "@/api/waiting";
import { keepingQuery, navigate, type ScreenProps, useParam } from "@/lib";
import { Badge, Card, Empty, Loaded, Page, Section, Tabs, Time } from "@/ui";
import { RequestPanel } from "./request";
import { InboxRow } from "./row";
import { StuckRunPanel, StuckRunRow } from "./unknown";
import { type Approval, KINDS, originOf, policiesOf, STATES, titleOf } from "./wording";
import "./inbox.css";

const REFRESH_MILLISECONDS = 3000;
const HISTORY_LENGTH = 30;

export default function Inbox({ path: [id, runId] }: ScreenProps): JSX.Element {
  const [tab, setTab] = useParam("show", "waiting");
  const pending = useList("listApprovals", {}, { every: REFRESH_MILLISECONDS });
  const { mine = [], others = [] } = Object.groupBy(pending.data ?? [], (it) => (it.canDecide ? "mine" : "others"));
  const stuck = useStuckRuns(REFRESH_MILLISECONDS);
  const close = (): void => navigate(keepingQuery("/inbox"));
  const tabs = [
    { value: "waiting", label: "Waiting", count: pending.data && pending.data.length + stuck.length },
    { value: "history", label: "History" },
  ];
  const waiting = (): JSX.Element => (
    <>
      {mine.length + stuck.length === 0 && (
        <Empty icon={InboxIcon} title="Nothing waits for you">
          Calls that need your approval, and questions from agents, appear here as they come.
        </Empty>
      )}
      {stuck.length > 0 && (
        <Card flush>
          {stuck.map((run) => (
            <StuckRunRow key={run.id} run={run} />
          ))}
        </Card>
      )}
      {mine.length > 0 && <Requests items={mine} />}
      {others.length > 0 && (
        <Section title="Waiting for someone else">
          <Requests items={others} />
        </Section>
      )}
    </>
  );
  return (
    <Page title="Inbox" description="What waits for your decision or your answer." width="narrow">
      <Tabs label="Inbox" tabs={tabs} value={tab} onChange={setTab} />
      {tab === "history" ? <Past /> : <Loaded query={pending}>{waiting}</Loaded>}
      {runId ? (
        <StuckRunPanel key={runId} id={runId} onClose={close} />
      ) : (
        id && <RequestPanel key={id} id={id} onClose={close} />
      )}
    </Page>
  );
}

/** The API lists one state at a time. */
async function readPast(signal: AbortSignal): Promise<Approval[]> {
  const states = (Object.keys(STATES) as Approval["state"][]).filter((state) => state !== "pending");
  const pages = await Promise.all(
    states.map((state) => readPages("listApprovals", { query: { state, limit: HISTORY_LENGTH } }, 1, signal)),
  );
  const all = pages.flatMap((page) => page.items);
  return all.sort((a, b) => b.createdAt.localeCompare(a.createdAt)).slice(0, HISTORY_LENGTH);
}

function Past(): JSX.Element {
  return (
    <Loaded query={useLoaded("past", readPast)}>
      {(items) =>
        items.length > 0 ? (
          <Requests items={items} />
        ) : (
          <Empty icon={History} title="Nothing has been decided yet">
            The latest requests that you made or decided are kept here.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Requests({ items }: { items: Approval[] }): JSX.Element {
  const row = (it: Approval): JSX.Element => {
    const { label, tone } =
      it.state === "pending" ? { label: KINDS[it.kind].label, tone: undefined } : STATES[it.state];
    const gist = Object.entries(it.arguments).map(
      ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
    );
    return (
      <InboxRow
        key={it.id}
        href={keepingQuery(`/inbox/${it.id}`)}
        icon={KINDS[it.kind].icon}
        title={<span class={it.question ? undefined : "mono"}>{titleOf(it)}</span>}
        origin={[originOf(it), ...policiesOf(it).map((policy) => policy.name)].join(" · ")}
        gist={it.question ? undefined : gist.join(" · ")}
      >
        <Time value={it.createdAt} />
        <Badge tone={tone}>{label}</Badge>
      </InboxRow>
    );
  };
  return <Card flush>{items.map(row)}</Card>;
}
