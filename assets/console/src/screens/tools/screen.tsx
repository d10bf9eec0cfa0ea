// Every tool, filtered by the server: `/tools`, `/tools/new` and `/tools/<id>/<tab>`.
import { Plus, SearchX, Wrench } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, can, type Item, useList } from "@/api";
import { RequestLine, useGrowingList } from "@/catalog";
import { classes, keepingQuery, navigate, plural, type ScreenProps, useDebounced, useParam } from "@/lib";
import { Button, type Column, Empty, Loaded, Page, SearchBox, SelectField, Table, Tabs, toast } from "@/ui";
import { BulkBar, type Filter } from "./bulk";
import { NewTool } from "./new";
import { ToolPanel } from "./panel";
import "./tools.css";

type Row = Item<"searchTools">;

const STATUSES = [
  { value: "", label: "All" },
  { value: "Active", label: "Enabled" },
  { value: "Inactive", label: "Disabled" },
];

const EFFECTS = [
  { value: "true", label: "Only reads" },
  { value: "false", label: "May change things" },
];

const COLUMNS: Column<Row>[] = [
  {
    title: "Tool",
    width: "29%",
    cell: (tool) => <span class={classes("mono", tool.status !== "Active" && "muted")}>{tool.name}</span>,
  },
  { title: "Description", secondary: true, cell: (tool) => <span class="muted">{tool.summary}</span> },
  { title: "Request", width: "26%", secondary: true, cell: (tool) => <RequestLine tool={tool} /> },
  { title: "Enabled", width: "84px", align: "right", cell: (tool) => <Toggle tool={tool} /> },
];

export default function Tools({ path: [id, tab] }: ScreenProps): JSX.Element {
  const [search, setSearch] = useParam("q");
  const [resourceId, setResourceId] = useParam("resource");
  const [status, setStatus] = useParam("status");
  const [readOnly, setReadOnly] = useParam("readOnly");
  const filter: Filter = {
    q: useDebounced(search, 120) || undefined,
    resourceId: resourceId || undefined,
    status: (status as Filter["status"]) || undefined,
    readOnly: readOnly ? readOnly === "true" : undefined,
  };
  const filterKey = JSON.stringify(filter);
  const found = useGrowingList("searchTools", { query: filter });
  const resources = useList("listResources").data ?? [];
  const [chosen, setChosen] = useState<Set<string>>(new Set());
  // What is chosen must be in view, or a bulk change would reach tools that nobody sees.
  useEffect(() => void (filterKey && setChosen(new Set())), [filterKey]);
  const close = (): void => navigate(keepingQuery("/tools"));
  const isBare = found.data?.total === 0 && filterKey === "{}" && !found.loading && !search;
  const register = can("createTool") && resources.length > 0 && (
    <Button icon={Plus} href={keepingQuery("/tools/new")}>
      Register a tool
    </Button>
  );
  return (
    <Page
      title="Tools"
      description="What agents can call. Open one to try it, edit it, or see who has access."
      actions={register}
    >
      {isBare ? (
        <Empty
          icon={Wrench}
          title="No tools yet"
          action={
            can("createResource") && (
              <Button kind="primary" icon={Plus} href="/resources/new">
                Add a resource
              </Button>
            )
          }
        >
          Each operation of an OpenAPI description, a GraphQL schema or an MCP server becomes a tool.
        </Empty>
      ) : (
        <>
          <div class="toolbar">
            <SearchBox label="Search tools" value={search} onChange={setSearch} />
            <SelectField<string>
              label="Resource"
              hideLabel
              placeholder="All resources"
              options={resources.map((it) => ({ value: it.id, label: it.name }))}
              value={resourceId}
              onChange={setResourceId}
            />
            <SelectField<string>
              label="Effect"
              hideLabel
              placeholder="Reads and writes"
              options={EFFECTS}
              value={readOnly}
              onChange={setReadOnly}
            />
            <Tabs segmented label="Status" tabs={STATUSES} value={status} onChange={setStatus} />
            <span class="grow" />
            <span class="muted" role="status">
              {found.data && plural(found.data.total, "tool")}
            </span>
          </div>
          <Loaded query={found}>
            {({ items, total }) => (
              <>
                <Table
                  label="Tools"
                  columns={COLUMNS}
                  rows={items}
                  rowKey={(tool) => tool.id}
                  href={(tool) => keepingQuery(`/tools/${tool.id}`)}
                  current={id}
                  onEnd={found.more}
                  selection={
                    can("setToolsStatus") ? { keys: chosen, onChange: setChosen, name: (tool) => tool.name } : undefined
                  }
                  empty={
                    <Empty
                      icon={SearchX}
                      title="No tool matches"
                      action={<Button href="/tools">Clear the filters</Button>}
                    />
                  }
                />
                {chosen.size > 0 && <BulkBar {...{ chosen, filter, total }} onDone={() => setChosen(new Set())} />}
              </>
            )}
          </Loaded>
        </>
      )}
      {id === "new" ? (
        <NewTool resources={resources} onClose={close} />
      ) : (
        id && <ToolPanel key={id} {...{ id, tab }} onClose={close} />
      )}
    </Page>
  );
}

/** It moves at once, and back if the server refuses. */
function Toggle({ tool }: { tool: Row }): JSX.Element {
  const [wanted, setWanted] = useState<{ from: Row; isOn: boolean }>();
  const change = (isOn: boolean): void => {
    setWanted({ from: tool, isOn });
    call("updateTool", { id: tool.id, body: { status: isOn ? "Active" : "Inactive" } }).catch((error) => {
      setWanted(undefined);
      toast.error(error);
    });
  };
  return (
    <input
      type="checkbox"
      class="switch"
      aria-label={`Enable ${tool.name}`}
      disabled={!can("updateTool")}
      checked={wanted?.from === tool ? wanted.isOn : tool.status === "Active"}
      onChange={(event) => change(event.currentTarget.checked)}
    />
  );
}
