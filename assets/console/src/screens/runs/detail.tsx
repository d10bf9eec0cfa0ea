import { Ban, Download, RotateCw, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, me, type Reply, refresh, urlOf, useList, useQuery } from "@/api";
import { formatCost, formatNumber, formatTime, navigate, plural, useParam, withParams } from "@/lib";
import {
  Badges,
  Button,
  Card,
  CopyButton,
  confirm,
  Empty,
  Facts,
  JsonView,
  ListRow,
  Loaded,
  Notice,
  Page,
  RunState,
} from "@/ui";
import { Markdown } from "@/ui/markdown";
import { EntryDetail } from "./entry";
import { identityOf, useLive } from "./live";
import { formatElapsed, hasEnded, type Run, wayOf } from "./run";
import { Timeline } from "./timeline";
import { Waits } from "./waits";

type Detail = Reply<"getRun">;

const PARENT = { label: "Runs", href: "/runs" };
const CHILDREN_MILLISECONDS = 2000;

export function RunPage({ id }: { id: string }): JSX.Element {
  const detail = useQuery("getRun", { id });
  if (detail.data) return <Shown detail={detail.data} />;
  return (
    <Page title="Run" parent={PARENT}>
      {detail.error?.status === 404 ? (
        <Empty icon={SearchX} title="This run cannot be shown">
          It is someone else’s, or older than runs are kept for.
        </Empty>
      ) : (
        <Loaded query={detail}>{() => null}</Loaded>
      )}
    </Page>
  );
}

function Shown({ detail }: { detail: Detail }): JSX.Element {
  const { id } = detail;
  const live = useLive(id, detail.revision, refresh);
  const run = live.run && live.run.revision > detail.revision ? live.run : detail;
  const every = run.waits.some((wait) => wait.reason === "child") ? CHILDREN_MILLISECONDS : undefined;
  const children = useList("listRuns", { query: { parentId: id, tenant: run.tenant } }, { every }).data ?? [];
  const [opened] = useParam("entry");
  const entry = live.entries.find((candidate) => identityOf(candidate) === opened);
  const mayControl = can("cancelRun") && (run.userId === me.id || can("toolgate:manage-workflows"));
  return (
    <Page
      title={run.workflow}
      parent={PARENT}
      badges={<RunState state={run.state} />}
      actions={mayControl && <Controls run={run} childRuns={children} />}
    >
      {live.error && (
        <Notice
          tone="warning"
          title="This may be out of date"
          action={
            <Button small onClick={() => location.reload()}>
              Reload
            </Button>
          }
        >
          {live.error.message}
        </Notice>
      )}
      {run.failureReason && <Notice tone="danger">{run.failureReason}</Notice>}
      <Waits run={run} mayControl={mayControl} />
      <div class="runs-layout">
        <div class="stack">
          <Timeline live={live} />
          {detail.state === "Completed" && <Output detail={detail} />}
        </div>
        <div class="stack">
          <About run={run} usage={detail.usage} />
          {Object.keys(detail.inputs).length > 0 && (
            <Card title="Inputs">
              <JsonView value={detail.inputs} depth={2} />
            </Card>
          )}
          {children.length > 0 && (
            <Card flush title="Child runs">
              {children.toReversed().map((child) => (
                <ListRow key={child.id} title={child.workflow} href={`/runs/${child.id}`}>
                  <RunState state={child.state} />
                </ListRow>
              ))}
            </Card>
          )}
        </div>
      </div>
      {entry && (
        <EntryDetail key={opened} runId={id} entry={entry} onClose={() => navigate(withParams({ entry: "" }))} />
      )}
    </Page>
  );
}

function Controls({ run, childRuns }: { run: Run; childRuns: Run[] }): JSX.Element | null {
  const { id, state } = run;
  const cancel = (): void =>
    void confirm({
      title: "Cancel this run?",
      text: "It sends no further call. What it has already done stays done, and you can retry it from there.",
      dependents: childRuns.filter((child) => !hasEnded(child)).map((child) => `Its run of "${child.workflow}"`),
      action: "Cancel the run",
      danger: true,
      run: () => call("cancelRun", { id }),
    });
  if (!hasEnded(run))
    return (
      <Button icon={Ban} onClick={cancel}>
        Cancel run
      </Button>
    );
  if (state === "Completed") return null;
  return (
    <Button kind="primary" icon={RotateCw} onClick={() => call("retryRun", { id })}>
      Retry from where it stopped
    </Button>
  );
}

function Output({ detail: { id, output } }: { detail: Detail }): JSX.Element {
  const download = (
    <Button small icon={Download} href={urlOf("getRunOutput", { id })} target="_self">
      Download
    </Button>
  );
  return (
    <Card title="Output" actions={download}>
      {typeof output === "string" ? <Markdown text={output} /> : <JsonView value={output} />}
    </Card>
  );
}

function About({ run, usage }: { run: Run; usage: Detail["usage"] }): JSX.Element {
  const version = `Version ${run.version}`;
  const asked = usage.requests > 0;
  return (
    <Card title="Details">
      <Facts
        items={{
          Workflow: can("getWorkflow") ? <a href={`/workflows/${run.workflowId}`}>{version}</a> : version,
          User: run.user,
          Agent: run.agent,
          From: run.parentId ? <a href={`/runs/${run.parentId}`}>{wayOf(run)}</a> : wayOf(run),
          Client: run.client && (
            <div class="truncate" title={run.client}>
              {run.client}
            </div>
          ),
          Started: formatTime(run.startedAt ?? run.createdAt),
          Duration: run.completedAt && formatElapsed(run.startedAt, run.completedAt),
          Model: asked && plural(usage.requests, "request"),
          Tokens: asked && `${formatNumber(usage.inputTokens)} in, ${formatNumber(usage.outputTokens)} out`,
          Cost: usage.cost > 0 && formatCost(usage.cost),
          Labels: run.labels.length > 0 && <Badges items={run.labels} />,
          Id: (
            <span class="row runs-id">
              <span class="mono truncate">{run.id}</span>
              <CopyButton text={run.id} label="Copy the id" />
            </span>
          ),
        }}
      />
    </Card>
  );
}
