import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call } from "@/api";
import { navigate } from "@/lib";
import { RolesField } from "@/people/roles-field";
import { ShownOnce } from "@/people/shown-once";
import { Button, Dialog, TextField, useForm } from "@/ui";

const BLANK = { name: "", roles: ["member"] };

/** `tenant` is for inviting the first admin of a new one. */
export function Invite({ tenant, onClose }: { tenant?: string; onClose(): void }): JSX.Element {
  const form = useForm(tenant ? { name: "", roles: ["admin"], tenant } : BLANK);
  const [url, setUrl] = useState<string>();
  if (url) {
    const advice = `Send it to ${form.values.name} yourself. It works once, within a week.`;
    return <ShownOnce title="Copy the invitation" text={url} {...{ advice, onClose }} />;
  }
  const invite = async (): Promise<void> => setUrl((await call("createInvitation", { body: form.values })).url);
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      Create invitation
    </Button>
  );
  return (
    <Dialog
      title={tenant ? `Invite an admin of ${tenant}` : "Invite someone"}
      subtitle="You get a link at which they create their account."
      onSubmit={invite}
      {...{ form, footer, onClose }}
    >
      <TextField
        label="Name"
        required
        autofocus
        placeholder="dana@example.com"
        hint="What they sign in with."
        {...form.bind("name")}
      />
      <RolesField label="Roles" hint="A member can connect a client and call tools." {...form.bind("roles")} />
    </Dialog>
  );
}

export function NewServiceAccount({ onClose }: { onClose(): void }): JSX.Element {
  const form = useForm(BLANK);
  const create = async (): Promise<void> =>
    navigate(`/users/${(await call("createServiceAccount", { body: form.values })).id}`, { replace: true });
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      Create service account
    </Button>
  );
  return (
    <Dialog
      title="New service account"
      subtitle="For a program. It never signs in, and has tokens only."
      onSubmit={create}
      {...{ form, footer, onClose }}
    >
      <TextField label="Name" required autofocus placeholder="nightly-report" {...form.bind("name")} />
      <RolesField label="Roles" {...form.bind("roles")} />
    </Dialog>
  );
}
