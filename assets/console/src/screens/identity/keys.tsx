import { RefreshCw } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Schemas, useQuery } from "@/api";
import { formatRelative } from "@/lib";
import { Badge, Button, type Column, Dialog, Loaded, Page, SwitchField, Table, Time, useForm } from "@/ui";
import type { TabProps } from "./screen";

const COLUMNS: Column<Schemas["SigningKey"]>[] = [
  { title: "Key ID", cell: ({ id }) => <code>{id}</code> },
  {
    title: "State",
    width: "200px",
    cell: ({ expiresAt }) =>
      expiresAt ? (
        <Badge dot>Retires {formatRelative(expiresAt)}</Badge>
      ) : (
        <Badge dot tone="success">
          Signing
        </Badge>
      ),
  },
  {
    title: "Created",
    width: "110px",
    align: "right",
    secondary: true,
    cell: ({ createdAt }) => <Time value={createdAt} />,
  },
];

export function SigningKeys({ title, description, above }: TabProps): JSX.Element {
  const [isRotating, setRotating] = useState(false);
  return (
    <Page
      {...{ title, description }}
      actions={
        <Button icon={RefreshCw} onClick={() => setRotating(true)}>
          Rotate the key
        </Button>
      }
    >
      {above}
      <Loaded query={useQuery("listSigningKeys")}>
        {({ items }) => <Table label="Signing keys" columns={COLUMNS} rows={items} rowKey={({ id }) => id} />}
      </Loaded>
      <p class="muted small">
        Toolgate signs the tokens that it gives to clients, and those that it sends to your APIs, with the newest key.
      </p>
      {isRotating && <Rotate onClose={() => setRotating(false)} />}
    </Page>
  );
}

function Rotate({ onClose }: { onClose(): void }): JSX.Element {
  const form = useForm({ revoke: false });
  const footer = (
    <Button kind={form.values.revoke ? "danger" : "primary"} type="submit" busy={form.busy}>
      Rotate
    </Button>
  );
  const rotate = () => call("rotateSigningKey", { body: form.values }).then(onClose);
  return (
    <Dialog
      title="Rotate the signing key?"
      subtitle="Tokens that are already out stay good until they expire."
      onSubmit={rotate}
      {...{ form, footer, onClose }}
    >
      <SwitchField
        label="Revoke the old keys now"
        hint="For a key that has leaked. Every token that they signed is refused."
        {...form.bind("revoke")}
      />
    </Dialog>
  );
}
