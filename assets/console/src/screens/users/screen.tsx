// `/users`, `/users/<id>`, `/users/new` for an invitation, and `/users/new-service`.
import { Bot, Mail, SearchX, UserPlus, Users as UsersIcon } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, me, type Schemas, useList } from "@/api";
import { formatRelative, keepingQuery, navigate, type ScreenProps, useParam } from "@/lib";
import {
  Avatar,
  Badge,
  Badges,
  Button,
  Card,
  type Column,
  confirm,
  Empty,
  ListRow,
  Loaded,
  Page,
  SearchBox,
  Table,
  Tabs,
  Time,
} from "@/ui";
import { Invite, NewServiceAccount } from "./add";
import { signInOf, UserPanel } from "./panel";

type User = Schemas["User"];

const KINDS = [
  { value: "", label: "All" },
  { value: "person", label: "People" },
  { value: "service", label: "Service accounts" },
];

const COLUMNS: Column<User>[] = [
  {
    title: "Name",
    sortBy: ({ name }) => name.toLowerCase(),
    cell: ({ id, name, disabled }) => (
      <span class="row">
        <Avatar name={name} />
        <span class="truncate">{name}</span>
        {id === me.id && <Badge>You</Badge>}
        {disabled && <Badge tone="danger">Disabled</Badge>}
      </span>
    ),
  },
  { title: "Roles", cell: ({ roles, mappedRoles }) => <Badges items={[...new Set([...roles, ...mappedRoles])]} /> },
  { title: "Signs in with", secondary: true, cell: (user) => <span class="muted">{signInOf(user)}</span> },
  {
    title: "Added",
    width: "110px",
    align: "right",
    secondary: true,
    sortBy: ({ createdAt }) => createdAt,
    cell: ({ createdAt }) => <Time value={createdAt} />,
  },
];

export default function Users({ path: [id] }: ScreenProps): JSX.Element {
  const [search, setSearch] = useParam("search");
  const [kind, setKind] = useParam("kind");
  const close = (): void => navigate(keepingQuery("/users"));
  const matches = (user: User): boolean =>
    (!kind || user.kind === kind) &&
    [user.name, ...user.roles].some((text) => text.toLowerCase().includes(search.trim().toLowerCase()));
  const actions = can("createInvitation") && (
    <>
      <Button icon={Bot} href="/users/new-service">
        New service account
      </Button>
      <Button kind="primary" icon={UserPlus} href="/users/new">
        Invite someone
      </Button>
    </>
  );
  const nothing =
    search || kind ? (
      <Empty icon={SearchX} title="Nobody matches" />
    ) : (
      <Empty icon={UsersIcon} title="Nobody is here yet">
        Invite this tenant's first admin.
      </Empty>
    );
  const panel = (open: string): JSX.Element => {
    if (open === "new") return <Invite onClose={close} />;
    return open === "new-service" ? <NewServiceAccount onClose={close} /> : <UserPanel id={open} onClose={close} />;
  };
  return (
    <Page title="Users" description="The people and service accounts that can use Toolgate." actions={actions}>
      <Invitations />
      <div class="toolbar">
        <SearchBox label="Search by name or role" value={search} onChange={setSearch} />
        <Tabs segmented label="Kind" tabs={KINDS} value={kind} onChange={setKind} />
      </div>
      <Loaded query={useList("listUsers")}>
        {(users) => (
          <Table
            label="Users"
            columns={COLUMNS}
            rows={users.filter(matches)}
            rowKey={(user) => user.id}
            href={(user) => keepingQuery(`/users/${user.id}`)}
            current={id}
            empty={nothing}
          />
        )}
      </Loaded>
      {id && panel(id)}
    </Page>
  );
}

function Invitations(): JSX.Element | null {
  const open = useList("listInvitations").data;
  if (!open?.length) return null;
  const withdraw = ({ id, name }: Schemas["Link"]) =>
    confirm({
      title: `Withdraw the invitation of ${name}?`,
      text: "Its link stops working.",
      action: "Withdraw",
      danger: true,
      run: () => call("withdrawInvitation", { id }),
    });
  return (
    <Card flush title="Open invitations">
      {open.map((invitation) => (
        <ListRow
          key={invitation.id}
          icon={Mail}
          title={invitation.name}
          detail={`Expires ${formatRelative(invitation.expiresAt)}`}
        >
          <Badges items={invitation.roles} />
          {can("withdrawInvitation") && (
            <Button small label={`Withdraw ${invitation.name}`} onClick={() => void withdraw(invitation)}>
              Withdraw
            </Button>
          )}
        </ListRow>
      ))}
    </Card>
  );
}
