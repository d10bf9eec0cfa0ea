// What can this user call, and why not the rest?
import { SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { type Item, me, useList } from "@/api";
import { AccessReason, RequestLine, useGrowingList } from "@/catalog";
import { useDebounced, useParam } from "@/lib";
import { Badges, type Column, Empty, Loaded, Page, SearchBox, SelectField, Table, Tabs } from "@/ui";

const COLUMNS: Column<Item<"listUserToolAccess">>[] = [
  { title: "Tool", width: "30%", cell: ({ tool }) => <span class="mono">{tool.name}</span> },
  { title: "Request", width: "24%", secondary: true, cell: ({ tool }) => <RequestLine tool={tool} /> },
  { title: "Access", cell: ({ decision }) => <AccessReason decision={decision} /> },
];

export default function Access(): JSX.Element {
  const users = useList("listUsers");
  const toolsets = useList("listToolsets").data ?? [];
  const [userId, setUserId] = useParam("user");
  const [toolset, setToolset] = useParam("toolset");
  const [show, setShow] = useParam("show", "all");
  const [search, setSearch] = useParam("q");
  const user = users.data?.find((it) => it.id === (userId || me.id)) ?? users.data?.[0];
  const query = { toolset, q: useDebounced(search), allowed: show === "all" ? undefined : show === "allowed" };
  const access = useGrowingList("listUserToolAccess", user ? { id: user.id, query } : false);
  const { allowedCount, refusedCount } = access.data ?? {};
  const tabs = [
    { value: "all", label: "All" },
    { value: "allowed", label: "Can call", count: allowedCount },
    { value: "refused", label: "Cannot", count: refusedCount },
  ];
  return (
    <Page
      title="Access explorer"
      description="The decision that a user’s client meets, for every tool. Policies come later, with a call’s arguments."
    >
      <div class="toolbar">
        <SelectField<string>
          label="User"
          hideLabel
          options={users.data?.map(({ id, name }) => ({ value: id, label: name })) ?? []}
          value={user?.id}
          onChange={setUserId}
        />
        {toolsets.length > 0 && (
          <SelectField<string>
            label="Endpoint"
            hideLabel
            placeholder="/mcp"
            options={toolsets.map(({ name }) => ({ value: name, label: `/mcp/${name}` }))}
            value={toolset}
            onChange={setToolset}
          />
        )}
        {user && <Badges items={[...user.roles, ...user.mappedRoles]} max={5} none="No roles" />}
        <span class="grow" />
        <SearchBox label="Search tools" value={search} onChange={setSearch} />
        <Tabs segmented label="Show" tabs={tabs} value={show} onChange={setShow} />
      </div>
      <Loaded query={users}>
        {() =>
          user ? (
            <Loaded query={access}>
              {({ items }) => (
                <Table
                  label={`The tools of ${user.name}`}
                  columns={COLUMNS}
                  rows={items}
                  rowKey={({ tool }) => tool.id}
                  href={({ tool }) => (tool.resourceId ? `/tools/${tool.id}/access` : undefined)}
                  onEnd={access.more}
                  empty={
                    <Empty icon={SearchX} title="No tools here">
                      Nothing is left with these filters, or no resource has been added yet.
                    </Empty>
                  }
                />
              )}
            </Loaded>
          ) : (
            <Empty icon={SearchX} title="This tenant has no users yet" />
          )
        }
      </Loaded>
    </Page>
  );
}
