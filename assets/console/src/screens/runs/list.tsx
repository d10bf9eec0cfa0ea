import { CirclePlay, GitBranch, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { can, me, useList, usePages } from "@/api";
import { navigate, useParam } from "@/lib";
import {
  Avatar,
  Button,
  type Column,
  Empty,
  Loaded,
  Page,
  RUN_STATES,
  RunState,
  SelectField,
  Table,
  Tabs,
  Time,
} from "@/ui";
import { formatElapsed, type Run, wayOf } from "./run";

const REFRESH_MILLISECONDS = 2000;
const STATES = Object.entries(RUN_STATES).map(([value, { label }]) => ({ value, label }));
const OWNERS = [
  { value: "all", label: "Everyone's" },
  { value: "mine", label: "Mine" },
];

const COLUMNS: Column<Run>[] = [
  {
    title: "Workflow",
    cell: (run) => (
      <span class="row">
        <span class="truncate">{run.workflow}</span>
        <span class="muted small number">v{run.version}</span>
        {run.parentId && <GitBranch class="muted" />}
      </span>
    ),
  },
  { title: "State", width: "180px", cell: (run) => <RunState state={run.state} /> },
  {
    title: "User",
    width: "18%",
    secondary: true,
    cell: (run) => (
      <span class="row">
        <Avatar name={run.user} />
        <span class="truncate">{run.user}</span>
      </span>
    ),
  },
  { title: "From", width: "110px", secondary: true, cell: (run) => <span class="muted">{wayOf(run)}</span> },
  {
    title: "Duration",
    width: "100px",
    align: "right",
    secondary: true,
    cell: (run) => <span class="number">{formatElapsed(run.startedAt, run.completedAt)}</span>,
  },
  { title: "Started", width: "110px", align: "right", cell: (run) => <Time value={run.createdAt} /> },
];

export function RunList(): JSX.Element {
  const [workflow, setWorkflow] = useParam("workflow");
  const [state, setState] = useParam("state");
  const [owner, setOwner] = useParam("owner", "all");
  const query = { workflow, state: state as Run["state"], userId: owner === "mine" ? me.id : undefined };
  const runs = usePages("listRuns", { query }, { every: REFRESH_MILLISECONDS, keep: true });
  const workflows = useList("listWorkflows", can("listWorkflows") && {}).data ?? [];
  const isFiltered = Boolean(workflow || state || query.userId);
  const toWorkflows = can("listWorkflows") && (
    <Button kind="primary" href="/workflows">
      Choose a workflow to run
    </Button>
  );
  const empty = isFiltered ? (
    <Empty
      icon={SearchX}
      title="No run matches"
      action={<Button onClick={() => navigate("/runs")}>Clear the filters</Button>}
    />
  ) : (
    <Empty icon={CirclePlay} title="Nothing has run yet" action={toWorkflows}>
      A run appears here as soon as a person, an agent or a schedule starts a workflow.
    </Empty>
  );
  return (
    <Page title="Runs" description="Each time that a workflow was started, and what came of it.">
      {(isFiltered || runs.data?.length !== 0) && (
        <div class="toolbar">
          {workflows.length > 0 && (
            <SelectField<string>
              label="Workflow"
              hideLabel
              placeholder="Any workflow"
              value={workflow}
              onChange={setWorkflow}
              options={workflows.map(({ id, name }) => ({ value: id, label: name }))}
            />
          )}
          <SelectField<string>
            label="State"
            hideLabel
            placeholder="Any state"
            value={state}
            onChange={setState}
            options={STATES}
          />
          {can("toolgate:view-all-runs") && (
            <Tabs segmented label="Whose runs" tabs={OWNERS} value={owner} onChange={setOwner} />
          )}
        </div>
      )}
      <Loaded query={runs}>
        {(rows) => (
          <Table
            label="Runs"
            columns={COLUMNS}
            rows={rows}
            rowKey={(run) => run.id}
            href={(run) => `/runs/${run.id}`}
            onEnd={runs.more}
            empty={empty}
          />
        )}
      </Loaded>
    </Page>
  );
}
