import { Activity, Ban, CircleCheck, LifeBuoy, ScanSearch, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, can, me, refresh, type Schemas, useList, useQuery } from "@/api";
import { request } from "@/api/client";
import { formatTime, sameJson } from "@/lib";
import { Consents } from "@/people/consents";
import { RolesField } from "@/people/roles-field";
import { ShownOnce } from "@/people/shown-once";
import { Tokens } from "@/people/tokens";
import { Badge, Badges, Button, confirm, Facts, Failed, Menu, Panel, toast, useForm } from "@/ui";

type User = Schemas["User"];

export function signInOf({ kind, issuer, hasPassword, hasTotp }: User): string {
  if (kind === "service") return "Service account";
  if (hasPassword) return hasTotp ? "Password and two-step" : "Password";
  return issuer ?? "Tokens only";
}

export function UserPanel({ id, onClose }: { id: string; onClose(): void }): JSX.Element | undefined {
  const { data, error } = useQuery("getUser", { id });
  if (data) return <UserForm key={id} user={data} onClose={onClose} />;
  return (
    error && (
      <Panel title="User" onClose={onClose}>
        <Failed error={error} />
      </Panel>
    )
  );
}

function UserForm({ user, onClose }: { user: User; onClose(): void }): JSX.Element {
  const { id, name, disabled } = user;
  const [rolesRead, setRolesRead] = useState(user.roles);
  const form = useForm({ roles: user.roles });
  const [recoveryLink, setRecoveryLink] = useState<string>();
  const consents = useList("listConsents");
  const theirConsents = consents.data?.filter(({ userId }) => userId === id);
  const canManage = can("updateUser");

  const save = async (): Promise<void> => {
    const { roles, version } = await call("getUser", { id });
    if (!sameJson(roles, rolesRead)) {
      setRolesRead(roles);
      throw new Error(
        `Someone has just changed these roles to: ${roles.join(", ") || "none"}. Save again to replace them.`,
      );
    }
    await call("updateUser", { id, body: { ...form.values, version } });
    onClose();
    toast.success(`Saved ${name}`);
  };
  const setDisabled = (isDisabled: boolean) => call("updateUser", { id, body: { disabled: isDisabled } });
  const disable = () =>
    confirm({
      title: `Disable ${name}?`,
      text: "Their sessions and tokens are refused until you enable them again.",
      action: "Disable",
      danger: true,
      run: () => setDisabled(true),
    });
  const remove = async (): Promise<void> => {
    const tokens = (await call("listUserTokens", { id })).items;
    const isDeleted = await confirm({
      title: `Delete ${name}?`,
      text: "Their Activities stay on record. This cannot be undone.",
      dependents: [
        ...tokens.map((token) => `The token “${token.name}”`),
        ...(theirConsents ?? []).map((it) => `The client “${it.clientName}”`),
      ],
      action: "Delete user",
      danger: true,
      run: () => request("deleteUser", { id }),
    });
    if (!isDeleted) return;
    onClose();
    setTimeout(refresh);
  };
  const recover = () =>
    confirm({
      title: `Make a recovery link for ${name}?`,
      text: "Whoever opens it chooses a new password. That also turns off two-step sign-in, and disconnects their clients and accounts.",
      action: "Make link",
      run: async () => setRecoveryLink((await call("createRecoveryLink", { id })).url),
    });
  const more = [
    user.kind === "person" && { label: "Make a recovery link", icon: LifeBuoy, onClick: recover },
    id !== me.id &&
      (disabled
        ? { label: "Enable", icon: CircleCheck, onClick: () => setDisabled(false) }
        : { label: "Disable", icon: Ban, onClick: disable }),
    id !== me.id && { label: "Delete", icon: Trash2, danger: true, onClick: remove },
  ];
  const footer = canManage && (
    <>
      <span class="grow">
        <Menu label="More actions" items={more}>
          More actions
        </Menu>
      </span>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy} disabled={!form.dirty}>
        Save
      </Button>
    </>
  );
  return (
    <Panel
      title={name}
      badges={disabled && <Badge tone="danger">Disabled</Badge>}
      onSubmit={save}
      {...{ form, footer, onClose }}
    >
      <Facts
        items={{
          "Signs in with": signInOf(user),
          Added: formatTime(user.createdAt),
          "Roles from the provider": user.mappedRoles.length > 0 && <Badges items={user.mappedRoles} max={20} />,
        }}
      />
      <div class="row wrap">
        {can("listUserToolAccess") && (
          <Button small icon={ScanSearch} href={`/access?user=${id}`}>
            What they can call
          </Button>
        )}
        {can("listActivities") && (
          <Button small icon={Activity} href={`/activity?${new URLSearchParams({ user: name })}`}>
            Their activity
          </Button>
        )}
      </div>
      <RolesField
        label="Roles"
        disabled={!canManage}
        hint="A change holds from their next call."
        {...form.bind("roles")}
      />
      <Tokens user={user} />
      <Consents query={{ ...consents, data: theirConsents }} withdraw="withdrawConsent" />
      {recoveryLink && (
        <ShownOnce
          title="Copy the recovery link"
          advice="It works once, within an hour."
          text={recoveryLink}
          onClose={() => setRecoveryLink(undefined)}
        />
      )}
    </Panel>
  );
}
