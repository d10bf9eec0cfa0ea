import { Plug } from "lucide-preact";
import type { JSX } from "preact";
import { can, me, type Schemas, useQuery } from "@/api";
import { useParam } from "@/lib";
import { Button, Card, Empty, Loaded, Page, Tabs } from "@/ui";
import { Checklist } from "./checklist";
import { Figures, Rankings, Trends } from "./figures";
import { Health, Waiting } from "./lists";
import { Pipeline } from "./pipeline";
import "./overview.css";

const REFRESH_MILLISECONDS = 5000;

type Range = Schemas["OverviewRange"];

const RANGES: { value: Range; label: string }[] = [
  { value: "hour", label: "Hour" },
  { value: "day", label: "Day" },
  { value: "week", label: "Week" },
  { value: "month", label: "Month" },
];

export default function Overview(): JSX.Element {
  return can("getOverview") ? <Everything /> : <OwnOnly />;
}

function Everything(): JSX.Element {
  const [chosen, setRange] = useParam("range");
  const range = RANGES.find(({ value }) => value === chosen)?.value;
  const query = useQuery("getOverview", { query: { range } }, { every: REFRESH_MILLISECONDS, keep: true });
  const isQuiet = query.data?.total.calls === 0;
  const lastCall = useQuery("listActivities", isQuiet && { query: { kind: "call", limit: 1, brief: true } }).data;
  if (isQuiet && lastCall?.items.length === 0 && !lastCall.nextCursor) {
    return (
      <Page
        title="Overview"
        width="narrow"
        description={`Welcome, ${me.name}. A few steps lead to your first governed call.`}
      >
        <Checklist />
      </Page>
    );
  }
  const ranges = (
    <Tabs segmented label="Show the last" tabs={RANGES} value={range ?? query.data?.range ?? ""} onChange={setRange} />
  );
  return (
    <Page title="Overview" actions={ranges}>
      <Loaded query={isQuiet && !lastCall ? { ...query, data: undefined } : query}>
        {(overview) => (
          <div class="stack">
            <Figures overview={overview} />
            <Pipeline overview={overview} />
            <Trends overview={overview} />
            <Rankings overview={overview} />
            <div class="columns overview-pair">
              <Waiting />
              {can("listResourceHealth") && <Health />}
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

/** For those who may not see everyone's calls. */
function OwnOnly(): JSX.Element {
  const connect = (
    <Button kind="primary" href="/connect">
      Connect a client
    </Button>
  );
  return (
    <Page title="Overview" width="narrow" description={`Welcome, ${me.name}.`}>
      {can("toolgate:use-mcp-server") && (
        <Card>
          <Empty compact icon={Plug} title="Use your team's tools from your AI client" action={connect}>
            One address gives Claude Code, Cursor, VS Code or ChatGPT every tool that your roles allow.
          </Empty>
        </Card>
      )}
      <Waiting />
      {can("listResourceHealth") && <Health />}
    </Page>
  );
}
