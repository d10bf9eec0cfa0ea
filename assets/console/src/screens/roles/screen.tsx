import { IdCard } from "lucide-preact";
import type { JSX } from "preact";
import { useList } from "@/api";
import type { ScreenProps } from "@/lib";
import { Badges, Entries, TagsField, TextField } from "@/ui";

export default function Roles({ path }: ScreenProps): JSX.Element {
  const permissions = useList("listBuiltInRoles").data?.find((role) => role.name === "admin")?.permissions;
  return (
    <Entries
      kind="Role"
      list="listRoles"
      noun="role"
      base="/roles"
      path={path}
      title="Roles"
      description="A role gives permissions in Toolgate and scopes in your APIs."
      icon={IdCard}
      pitch="Make one for each team, such as finance, and name it in access rules and approval flows."
      blank={{ name: "" }}
      columns={[{ title: "Scopes", cell: (role) => <Badges mono items={role.scopes} /> }]}
    >
      {(form, role) => (
        <>
          <TextField label="Name" required autofocus disabled={Boolean(role)} {...form.bind("name")} />
          <TextField label="Description" {...form.bind("description")} />
          <TagsField label="Permissions" mono suggestions={permissions} {...form.bind("permissions")} />
          <TagsField label="Scopes" mono hint="OAuth scopes of your APIs." {...form.bind("scopes")} />
        </>
      )}
    </Entries>
  );
}
