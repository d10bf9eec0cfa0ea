import { Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, me, type Schemas, useList } from "@/api";
import { viewedTenant, viewTenant } from "@/api/client";
import { navigate, type ScreenProps } from "@/lib";
import { Badge, Button, type Column, Dialog, Loaded, Notice, Page, Table, TextField, Time, useForm } from "@/ui";
import { Invite } from "../users/add";

export default function Tenants({ path: [open] }: ScreenProps): JSX.Element {
  const tenants = useList("listTenants");
  const [inviting, setInviting] = useState<string>();
  const viewed = viewedTenant ?? me.tenant;
  const columns: Column<Schemas["Tenant"]>[] = [
    {
      title: "Name",
      cell: ({ name }) => (
        <span class="row strong">
          <span class="truncate">{name}</span>
          {name === viewed && <Badge tone="accent">Viewing</Badge>}
        </span>
      ),
    },
    { title: "Created", width: "120px", secondary: true, cell: ({ createdAt }) => <Time value={createdAt} /> },
    {
      title: "",
      width: "210px",
      align: "right",
      cell: ({ name }) => (
        <>
          <Button small kind="ghost" onClick={() => setInviting(name)}>
            Invite an admin
          </Button>{" "}
          <Button small disabled={name === viewed} onClick={() => viewTenant(name === me.tenant ? undefined : name)}>
            Switch
          </Button>
        </>
      ),
    },
  ];
  const actions = (
    <Button kind="primary" icon={Plus} href="/tenants/new">
      New tenant
    </Button>
  );
  return (
    <Page
      title="Tenants"
      description="Each has its own people, resources, rules and Activity, and sees nothing of the others."
      actions={actions}
    >
      <Loaded query={tenants}>
        {(rows) => <Table label="Tenants" columns={columns} rows={rows} rowKey={({ name }) => name} />}
      </Loaded>
      {tenants.data?.length === 1 && (
        <Notice>
          One team needs only this one. Add tenants to serve customers or departments that must stay apart.
        </Notice>
      )}
      {open === "new" && <NewTenant onCreated={setInviting} onClose={() => navigate("/tenants")} />}
      {inviting && <Invite tenant={inviting} onClose={() => setInviting(undefined)} />}
    </Page>
  );
}

function NewTenant({ onCreated, onClose }: { onCreated(name: string): void; onClose(): void }): JSX.Element {
  const form = useForm({ name: "" });
  const create = async (): Promise<void> => {
    const { name } = await call("createTenant", { body: form.values });
    onClose();
    onCreated(name);
  };
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      Create tenant
    </Button>
  );
  return (
    <Dialog title="New tenant" onSubmit={create} {...{ form, footer, onClose }}>
      <TextField
        label="Name"
        required
        autofocus
        placeholder="acme"
        hint="Its people give this when they sign in. It cannot be renamed or deleted."
        {...form.bind("name")}
      />
    </Dialog>
  );
}
