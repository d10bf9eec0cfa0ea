// Tokens: one's own, or those of a user whom one manages.
import { KeyRound, Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, can, type Schemas, useList } from "@/api";
import { formatRelative } from "@/lib";
import {
  Badge,
  Button,
  Card,
  confirm,
  Dialog,
  Empty,
  ListRow,
  Loaded,
  NumberField,
  SwitchField,
  TextField,
  useForm,
} from "@/ui";
import { ShownOnce } from "./shown-once";

/** Without `user`, the caller's own. */
export function Tokens({ user }: { user?: Schemas["User"] }): JSX.Element {
  const own = useList("listMyTokens", !user && {});
  const theirs = useList("listUserTokens", user ? { id: user.id } : false);
  const [isAdding, setAdding] = useState(false);
  const [issued, setIssued] = useState<string>();
  const canAdd = !user || (user.kind === "service" && can("createUserToken"));
  const revoke = ({ id, name }: Schemas["Token"]) =>
    confirm({
      title: `Revoke ${name}?`,
      text: "Whatever uses this token is refused from its next request.",
      action: "Revoke token",
      danger: true,
      run: () => call(user ? "revokeToken" : "revokeMyToken", { id }),
    });
  const rows = (tokens: Schemas["Token"][]) => {
    if (tokens.length === 0) return <Empty compact icon={KeyRound} title="No tokens" />;
    return tokens.map((token) => (
      <ListRow
        key={token.id}
        icon={KeyRound}
        title={token.name}
        detail={`Made ${formatRelative(token.createdAt)} · expires ${formatRelative(token.expiresAt)}`}
      >
        {token.api && <Badge tone="warning">REST API too</Badge>}
        {(!user || can("revokeToken")) && (
          <Button small label={`Revoke ${token.name}`} onClick={() => void revoke(token)}>
            Revoke
          </Button>
        )}
      </ListRow>
    ));
  };
  const add = canAdd && (
    <Button small icon={Plus} onClick={() => setAdding(true)}>
      New token
    </Button>
  );
  return (
    <>
      <Card
        flush
        title="Tokens"
        description={!user && "For scripts, and for clients that cannot sign in. A token holds whatever you hold."}
        actions={add}
      >
        <Loaded query={user ? theirs : own}>{rows}</Loaded>
      </Card>
      {isAdding && <NewToken userId={user?.id} onIssued={setIssued} onClose={() => setAdding(false)} />}
      {issued && <ShownOnce title="Copy the token" text={issued} onClose={() => setIssued(undefined)} />}
    </>
  );
}

interface NewTokenProps {
  userId?: string | undefined;
  name?: string;
  onIssued(token: string): void;
  onClose(): void;
}

export function NewToken({ userId, name = "", onIssued, onClose }: NewTokenProps): JSX.Element {
  const form = useForm<{ name: string; days?: number; api: boolean }>({ name, days: 90, api: false });
  const create = async (): Promise<void> => {
    const body = form.values;
    const { token } = await (userId ? call("createUserToken", { id: userId, body }) : call("createMyToken", { body }));
    onClose();
    onIssued(token);
  };
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      Create token
    </Button>
  );
  return (
    <Dialog title="New token" onSubmit={create} {...{ form, footer, onClose }}>
      <TextField label="What it is for" required autofocus placeholder="Nightly report" {...form.bind("name")} />
      <NumberField label="Expires after" unit="days" min={1} {...form.bind("days")} />
      <SwitchField
        label="Good for the REST API too"
        hint="Leave this off for an AI client, or it could change the rules that bind it."
        {...form.bind("api")}
      />
    </Dialog>
  );
}
