import { IdCard } from "lucide-preact";
import type { JSX } from "preact";
import { type Schemas, useList } from "@/api";
import { describeDependents } from "@/catalog/dependents";
import { formatNumber, navigate, type ScreenProps, useParam, withParams } from "@/lib";
import { Badge, Badges, type Column, Entries, Panel, ReadOnly, Section, Table, TagsField, TextField } from "@/ui";
import { nameOf, Permissions } from "./permissions";

type Role = Schemas["Role"];

const PURPOSES: Record<string, string> = {
  member: "Connects clients, calls tools and chats",
  operator: "A member who also runs workflows",
  "workflow-author": "An operator who also builds workflows",
  "workflow-admin": "An author who also exposes workflows and sees every run",
  auditor: "Sees the catalog, users, runs and Activity, and changes nothing",
  admin: "Holds every permission and scope",
};

export default function Roles({ path }: ScreenProps): JSX.Element {
  const builtIn = useList("listBuiltInRoles").data ?? [];
  const all = builtIn.find(({ name }) => name === "admin")?.permissions ?? [];
  const users = useList("listUsers").data;
  const holders: Column<Role> = {
    title: "Users",
    width: "80px",
    align: "right",
    cell: ({ name }) =>
      users && formatNumber(users.filter((user) => [...user.roles, ...user.mappedRoles].includes(name)).length),
  };
  return (
    <Entries
      kind="Role"
      list="listRoles"
      noun="role"
      base="/roles"
      path={path}
      title="Roles"
      description="A role gives permissions in Toolgate, and scopes in your APIs."
      icon={IdCard}
      pitch="Make one for each team, such as finance, and name it in access rules and approval flows."
      blank={{ name: "" }}
      consequence="Everyone who has this role loses it at once."
      dependents={({ id }) => describeDependents("listRoleDependents", id)}
      columns={[
        {
          title: "Permissions",
          secondary: true,
          cell: (role) => <Badges items={role.permissions.map(nameOf)} max={2} />,
        },
        { title: "Scopes", secondary: true, cell: (role) => <Badges mono items={role.scopes} max={2} /> },
        holders,
      ]}
      below={<BuiltIn roles={builtIn} all={all} holders={holders} />}
    >
      {(form, role) => (
        <>
          <TextField
            label="Name"
            required
            autofocus
            disabled={Boolean(role)}
            hint="Users and rules refer to it, so it cannot change."
            {...form.bind("name")}
          />
          <TextField label="Description" {...form.bind("description")} />
          <TagsField
            label="Scopes"
            mono
            placeholder="expenses:read"
            hint="A tool that has a scope is only for those who hold it."
            {...form.bind("scopes")}
          />
          <Permissions all={all} {...form.bind("permissions")} />
        </>
      )}
    </Entries>
  );
}

function BuiltIn({ roles, all, holders }: { roles: Role[]; all: string[]; holders: Column<Role> }): JSX.Element {
  const [name] = useParam("built-in");
  const open = roles.find((role) => role.name === name);
  const columns: Column<Role>[] = [
    { title: "Name", width: "180px", cell: (role) => role.name },
    { title: "Purpose", secondary: true, cell: (role) => <span class="muted">{PURPOSES[role.name]}</span> },
    holders,
  ];
  return (
    <Section title="Built-in roles">
      <Table
        label="Built-in roles"
        columns={columns}
        rows={roles}
        rowKey={(role) => role.name}
        href={(role) => withParams({ "built-in": role.name })}
      />
      {open && (
        <Panel
          title={open.name}
          subtitle={PURPOSES[open.name]}
          badges={<Badge>Built in</Badge>}
          onClose={() => navigate(withParams({ "built-in": "" }))}
        >
          <ReadOnly when>
            <Permissions all={all} value={open.permissions} onChange={() => {}} error={undefined} />
          </ReadOnly>
        </Panel>
      )}
    </Section>
  );
}
