import { AppWindow } from "lucide-preact";
import type { JSX } from "preact";
import { call, type Schemas, useList, usePages } from "@/api";
import { formatNumber, plural } from "@/lib";
import { Withdraw } from "@/people/consents";
import { Badges, Button, type Column, confirm, Empty, Loaded, Table, Time } from "@/ui";

const CONSENTS: Column<Schemas["Consent"]>[] = [
  {
    title: "Client",
    sortBy: (it) => it.clientName,
    cell: (it) => (
      <>
        <span class="strong">{it.clientName || it.clientId}</span> <span class="muted">{it.destination}</span>
      </>
    ),
  },
  { title: "User", sortBy: (it) => it.user, cell: (it) => <a href={`/users/${it.userId}`}>{it.user}</a> },
  { title: "Endpoint", secondary: true, cell: (it) => <code>{it.endpoint}</code> },
  {
    title: "Scopes",
    secondary: true,
    cell: (it) => <Badges mono items={it.scopes ?? []} max={2} none={it.scopes ? "None" : "All of the user's"} />,
  },
  {
    title: "Used",
    width: "100px",
    secondary: true,
    sortBy: (it) => it.usedAt,
    cell: (it) => <Time value={it.usedAt} />,
  },
  { title: "", width: "96px", align: "right", cell: (it) => <Withdraw consent={it} operation="withdrawConsent" /> },
];

export function InUse(): JSX.Element {
  const empty = (
    <Empty
      icon={AppWindow}
      title="Nobody has signed in from a client yet"
      action={<Button href="/connect">Connect a client</Button>}
    >
      When someone lets a client act for them, it is listed here, and you can take that back.
    </Empty>
  );
  return (
    <Loaded query={useList("listConsents")}>
      {(rows) => <Table label="Clients in use" columns={CONSENTS} rows={rows} rowKey={({ id }) => id} empty={empty} />}
    </Loaded>
  );
}

const forget = ({ id, name, consents }: Schemas["Registration"]) =>
  confirm({
    title: `Delete ${name || id}?`,
    text: "It can register again.",
    dependents: consents > 0 ? [`${plural(consents, "sign-in")}, whose tokens stop working`] : [],
    action: "Delete client",
    danger: true,
    run: () => call("deleteOauthRegistration", { id }),
  });

const REGISTRATIONS: Column<Schemas["Registration"]>[] = [
  { title: "Name", cell: (it) => <span class="strong">{it.name || it.id}</span> },
  {
    title: "Redirects to",
    width: "40%",
    secondary: true,
    cell: (it) => <Badges mono items={it.redirectUris} max={1} />,
  },
  { title: "Sign-ins", width: "90px", align: "right", cell: (it) => formatNumber(it.consents) },
  { title: "Registered", width: "120px", align: "right", secondary: true, cell: (it) => <Time value={it.createdAt} /> },
  {
    title: "",
    width: "96px",
    align: "right",
    cell: (it) => (
      <Button small onClick={() => void forget(it)}>
        Delete
      </Button>
    ),
  },
];

export function Registrations(): JSX.Element {
  const query = usePages("listOauthRegistrations");
  const empty = (
    <Empty icon={AppWindow} title="No client has registered itself">
      Some do so the first time that someone signs in from them. Registering gives a client no access.
    </Empty>
  );
  return (
    <Loaded query={query}>
      {(rows) => (
        <Table
          label="Self-registered clients"
          columns={REGISTRATIONS}
          rows={rows}
          rowKey={({ id }) => id}
          onEnd={query.more}
          empty={empty}
        />
      )}
    </Loaded>
  );
}
