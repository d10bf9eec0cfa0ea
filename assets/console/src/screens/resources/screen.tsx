// `/resources`, `/resources/new`, and `/resources/<id>` with its `/settings`, `/choose`, `/review` and `/upload`.
import { Plus, Server } from "lucide-preact";
import type { JSX } from "preact";
import { can, useList } from "@/api";
import { UnmatchedPatterns } from "@/catalog";
import { formatNumber, type ScreenProps } from "@/lib";
import { Badges, Button, type Column, Empty, Loaded, Ownership, Page, Table, Time } from "@/ui";
import { AddResource } from "./add/wizard";
import { ResourcePage } from "./detail";
import { HealthBadge } from "./health";
import { addressOf, KINDS, type Resource } from "./kinds";
import "./resources.css";

const REFRESH_MILLISECONDS = 10_000;

export default function Resources({ path: [id, open] }: ScreenProps): JSX.Element {
  if (id === "new") return <AddResource />;
  return id ? <ResourcePage key={id} id={id} open={open} /> : <ResourceList />;
}

function ResourceList(): JSX.Element {
  const resources = useList("listResources");
  const healths = useList("listResourceHealth", {}, { every: REFRESH_MILLISECONDS }).data;
  const healthOf = (resource: Resource) => healths?.find((health) => health.resourceId === resource.id);
  const columns: Column<Resource>[] = [
    {
      title: "Name",
      width: "24%",
      sortBy: (resource) => resource.name.toLowerCase(),
      cell: (resource) => {
        const { icon: Icon, label } = KINDS[resource.kind];
        return (
          <span class="row">
            <Icon class="muted" role="img" aria-label={label} />
            <span class="truncate">{resource.name}</span>
            <Ownership entry={resource} />
          </span>
        );
      },
    },
    { title: "Address", secondary: true, cell: (resource) => <span class="mono muted">{addressOf(resource)}</span> },
    { title: "Labels", width: "12%", secondary: true, cell: (resource) => <Badges max={2} items={resource.labels} /> },
    {
      title: "Health",
      width: "170px",
      cell: (resource) => <HealthBadge resource={resource} health={healthOf(resource)} />,
    },
    { title: "Tools", width: "110px", align: "right", cell: (resource) => <ToolCount {...healthOf(resource)} /> },
    {
      title: "Imported",
      width: "110px",
      align: "right",
      secondary: true,
      cell: (resource) => <Time value={healthOf(resource)?.importedAt} />,
    },
  ];
  const add = can("createResource") && (
    <Button kind="primary" icon={Plus} href="/resources/new">
      Add a resource
    </Button>
  );
  const empty = (
    <Empty icon={Server} title="No resources yet" action={add}>
      Point Toolgate at an OpenAPI description, a GraphQL endpoint or an MCP server, and choose which operations become
      tools.
    </Empty>
  );
  return (
    <Page
      title="Resources"
      description="The APIs that Toolgate can call."
      actions={Boolean(resources.data?.length) && add}
    >
      <UnmatchedPatterns kind="resource" />
      <Loaded query={resources}>
        {(rows) => (
          <Table
            label="Resources"
            rowKey={(it) => it.id}
            href={(it) => `/resources/${it.id}`}
            {...{ columns, rows, empty }}
          />
        )}
      </Loaded>
    </Page>
  );
}

function ToolCount({
  toolCount,
  activeToolCount = 0,
}: {
  toolCount?: number;
  activeToolCount?: number;
}): JSX.Element | null {
  if (toolCount === undefined) return null;
  return (
    <span class="number">
      {formatNumber(activeToolCount)}
      {activeToolCount < toolCount && <span class="muted"> of {formatNumber(toolCount)}</span>}
    </span>
  );
}
