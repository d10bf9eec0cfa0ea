// Who can call this tool, and which rules apply to it.
import { Plus, ShieldOff } from "lucide-preact";
import type { JSX } from "preact";
import { can, type Operation, type Schemas, useList } from "@/api";
import { AccessReason, DependentRows } from "@/catalog";
import { navigate, plural } from "@/lib";
import { Avatar, Badges, Card, Empty, Loaded, Menu, Section, Table } from "@/ui";

const RULES: [label: string, base: string, create: Operation][] = [
  ["Access rule", "/access-rules", "createAccessRule"],
  ["Policy", "/policies", "createPolicy"],
  ["Masking rule", "/masking-rules", "createMaskingRule"],
  ["Hook", "/hooks", "createHook"],
];

export function ToolAccess({ tool }: { tool: Schemas["Tool"] }): JSX.Element {
  const rules = useList("listToolDependents", { id: tool.id });
  const items = RULES.map(
    ([label, base, create]) => can(create) && { label, onClick: () => navigate(`${base}/new?tool=${tool.name}`) },
  );
  const add = (
    <Menu label="Add a rule" items={items}>
      <Plus />
      Add a rule
    </Menu>
  );
  return (
    <>
      {can("listToolCallers") && <Callers tool={tool} />}
      <Section title="What applies to it" actions={add}>
        <Card flush>
          <Loaded query={rules}>
            {(found) =>
              found.length > 0 ? (
                <DependentRows items={found} />
              ) : (
                <Empty compact icon={ShieldOff} title="No rule or toolset selects it" />
              )
            }
          </Loaded>
        </Card>
      </Section>
    </>
  );
}

function Callers({ tool }: { tool: Schemas["Tool"] }): JSX.Element {
  const callers = useList("listToolCallers", { id: tool.id });
  const { allow = [], deny = [] } = Object.groupBy(callers.data ?? [], (it) => it.decision.verdict);
  const count = callers.data && `${allow.length} of ${plural(callers.data.length, "user")}. `;
  return (
    <Section
      title="Who can call this?"
      description={`${count ?? ""}A hook on listing, or an outside issuer’s token, can change the answer.`}
    >
      <Loaded query={callers}>
        {() => (
          <Table
            label="Users"
            rows={[...allow, ...deny]}
            rowKey={({ user }) => user.id}
            href={({ user }) => `/access?user=${user.id}`}
            columns={[
              {
                title: "User",
                width: "24%",
                cell: ({ user }) => (
                  <span class="row">
                    <Avatar name={user.name} />
                    <span class="truncate">{user.name}</span>
                  </span>
                ),
              },
              {
                title: "Roles",
                width: "24%",
                cell: ({ user }) => <Badges max={2} items={[...user.roles, ...user.mappedRoles]} />,
              },
              { title: "Access", cell: ({ decision }) => <AccessReason decision={decision} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}
