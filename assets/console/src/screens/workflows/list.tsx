import { Play, Plus, SearchX, Workflow } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, type Schemas, useList } from "@/api";
import { keepingQuery, navigate, plural, useParam } from "@/lib";
import {
  Badge,
  Button,
  type Column,
  Dialog,
  Empty,
  Loaded,
  Ownership,
  Page,
  SearchBox,
  Table,
  TextField,
  Time,
  useForm,
} from "@/ui";
import { StatusBadges } from "./kinds";
import { RunDialog } from "./run";
import { AgentField } from "./settings";

/** A shorter list needs no search box. */
const SEARCH_FROM = 8;

type Summary = Schemas["WorkflowSummary"];

/** `chosen` is `new`, or the workflow that someone who cannot open it wants to run. */
export function WorkflowList({ chosen }: { chosen: string | undefined }): JSX.Element {
  const query = useList("listWorkflows");
  const [search, setSearch] = useParam("search");
  const [running, setRunning] = useParam("run");
  const toRun = query.data?.find(({ id }) => id === (chosen ?? running));
  const close = (): void => (chosen ? navigate(keepingQuery("/workflows")) : setRunning(""));
  const create = can("createWorkflow") && (
    <Button kind="primary" icon={Plus} href="/workflows/new">
      New workflow
    </Button>
  );
  const columns: Column<Summary>[] = [
    {
      title: "Name",
      width: "30%",
      sortBy: ({ name }) => name.toLowerCase(),
      cell: (workflow) => (
        <span class="row">
          <span class="truncate">{workflow.name}</span>
          <Ownership entry={workflow} />
        </span>
      ),
    },
    {
      title: "Status",
      width: "230px",
      cell: (workflow) => (
        <span class="row">
          <StatusBadges {...workflow} />
        </span>
      ),
    },
    {
      title: "Steps",
      width: "80px",
      secondary: true,
      cell: ({ stepKinds }) => <span class="muted">{plural(stepKinds.length, "step")}</span>,
    },
    {
      title: "MCP tool",
      secondary: true,
      cell: ({ toolName }) => (toolName ? <Badge mono>run_{toolName}</Badge> : <span class="muted">—</span>),
    },
    {
      title: "Changed",
      width: "100px",
      align: "right",
      secondary: true,
      sortBy: ({ updatedAt }) => updatedAt,
      cell: ({ updatedAt }) => <Time value={updatedAt} />,
    },
    {
      title: "",
      width: "90px",
      align: "right",
      cell: ({ id, status }) =>
        status === "Published" &&
        can("startRun") && (
          <Button small icon={Play} onClick={() => setRunning(id)}>
            Run
          </Button>
        ),
    },
  ];
  const table = (all: Summary[]): JSX.Element =>
    all.length === 0 ? (
      <Empty icon={Workflow} title="No workflows yet" action={create}>
        Write a procedure once, from tools, scripts and models. Any person or agent can then run it, and a crash neither
        loses a run nor repeats a payment.
      </Empty>
    ) : (
      <>
        {(all.length >= SEARCH_FROM || search) && (
          <div class="toolbar">
            <SearchBox label="Search workflows" value={search} onChange={setSearch} />
          </div>
        )}
        <Table
          label="Workflows"
          columns={columns}
          rows={all.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()))}
          rowKey={({ id }) => id}
          href={({ id }) => `/workflows/${id}`}
          empty={<Empty icon={SearchX} title="Nothing matches that search" />}
        />
      </>
    );
  return (
    <Page
      title="Workflows"
      description="Procedures that people, agents and schedules can run."
      actions={Boolean(query.data?.length) && create}
    >
      <Loaded query={query}>{table}</Loaded>
      {chosen === "new" && <NewWorkflow onClose={close} />}
      {toRun && <RunDialog workflow={toRun} onClose={close} />}
    </Page>
  );
}

function NewWorkflow({ onClose }: { onClose(): void }): JSX.Element {
  const form = useForm<{ name: string; description: string; defaultAgent?: string | null }>({
    name: "",
    description: "",
  });
  const agents = useList("listAgents").data;
  const defaultAgent = form.values.defaultAgent === undefined ? agents?.[0]?.name : form.values.defaultAgent;
  const create = async (): Promise<void> => {
    const { id } = await call("createWorkflow", {
      body: { ...form.values, name: form.values.name.trim(), defaultAgent },
    });
    navigate(`/workflows/${id}`, { replace: true });
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy}>
        Create workflow
      </Button>
    </>
  );
  return (
    <Dialog title="New workflow" subtitle="It starts as a draft." onSubmit={create} {...{ form, footer, onClose }}>
      <TextField label="Name" required autofocus placeholder="Monthly report" {...form.bind("name")} />
      <TextField label="Description" rows={2} {...form.bind("description")} />
      <AgentField {...form.bind("defaultAgent")} value={defaultAgent} />
    </Dialog>
  );
}
