// One resource: its health, its tools, how it is reached, and what depends on it.
import { Download, FileLock, RefreshCw, Settings2, ShieldOff, UploadCloud, Wrench } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, refresh, type Schemas, useList, useQuery } from "@/api";
import { DependentRows, RequestLine, UnmatchedPatterns } from "@/catalog";
import { navigate, plural } from "@/lib";
import {
  Badge,
  Badges,
  Button,
  Card,
  confirm,
  Empty,
  Facts,
  Loaded,
  Menu,
  Notice,
  Ownership,
  Page,
  Time,
  toast,
} from "@/ui";
import { ChoosePanel } from "./choose";
import { HealthBadge } from "./health";
import { AUTHS, addressOf, KINDS, needsUpload, type Resource } from "./kinds";
import { describeChanges, ImportNotes } from "./notes";
import { Review } from "./review";
import { ResourceSettings } from "./settings";
import { UploadDialog } from "./upload";

const TOOLS_SHOWN = 10;
const REFRESH_MILLISECONDS = 5000;

interface About {
  resource: Resource;
  status: Schemas["ResourceStatus"];
}

export function ResourcePage({ id, open }: { id: string; open: string | undefined }): JSX.Element {
  const query = useQuery("getResource", { id });
  const statusQuery = useQuery("getResourceStatus", { id }, { every: REFRESH_MILLISECONDS });
  const [resource, status] = [query.data, statusQuery.data];
  const parent = { label: "Resources", href: "/resources" };
  if (!resource || !status) {
    return (
      <Page title="Resource" parent={parent}>
        <Loaded<unknown> query={resource ? statusQuery : query}>{() => null}</Loaded>
      </Page>
    );
  }
  const onClose = (): void => navigate(`/resources/${id}`);
  const badges = (
    <>
      <HealthBadge resource={resource} health={status} />
      <Ownership entry={resource} />
    </>
  );
  const about = { resource, status };
  return (
    <Page
      title={resource.name}
      description={resource.description}
      actions={<Actions {...about} />}
      {...{ parent, badges }}
    >
      <Attention {...about} />
      <div class="resource-layout">
        <div class="stack">
          <Tools {...about} />
          <ImportNotes {...status} />
        </div>
        <div class="stack">
          <Connection {...about} />
          <Dependents id={id} />
        </div>
      </div>
      {open === "settings" && <ResourceSettings {...{ status, onClose }} />}
      {open === "choose" && <ChoosePanel {...{ resource, onClose }} />}
      {open === "review" && <Review {...{ resource, onClose }} />}
      {open === "upload" && <UploadDialog {...{ resource, onClose }} />}
    </Page>
  );
}

async function importNow({ id }: Resource): Promise<void> {
  // A failure changes its health too.
  toast.success(describeChanges(await call("importTools", { id }).finally(refresh)));
}

function Actions({ resource, status }: About): JSX.Element {
  const { id, kind, declared, spec } = resource;
  const mayImport = can("importTools") && resource.status === "Active";
  const check = async (): Promise<void> => {
    const { hasPendingChanges } = await call("checkResource", { id }).finally(refresh);
    if (hasPendingChanges) navigate(`/resources/${id}/review`);
    else toast.success("Its tools are up to date");
  };
  const question = {
    title: "Import without reviewing?",
    text: "Whatever the resource says now reaches clients at once. Your edits stay.",
    action: "Import",
    run: () => importNow(resource),
  };
  const isRemote = kind !== "platform" && !needsUpload(resource);
  const takesUpload = (kind === "openapi" || kind === "graphql") && !(declared && spec);
  return (
    <>
      {mayImport && isRemote && status.importedAt && (
        <Button icon={RefreshCw} onClick={check}>
          Check for changes
        </Button>
      )}
      <Button icon={declared ? FileLock : Settings2} href={`/resources/${id}/settings`}>
        Settings
      </Button>
      <Menu
        label="More actions"
        items={[
          mayImport &&
            !needsUpload(resource) && { label: "Import again", icon: Download, onClick: () => confirm(question) },
          mayImport &&
            takesUpload && {
              label: "Upload a description",
              icon: UploadCloud,
              onClick: () => navigate(`/resources/${id}/upload`),
            },
        ]}
      />
    </>
  );
}

function Attention({ resource, status }: About): JSX.Element {
  const review = (
    <Button small kind="primary" href={`/resources/${resource.id}/review`}>
      Review
    </Button>
  );
  // Only the server can make the link, which names its person.
  const connections = useList("listConnections", resource.auth === "user_oauth" && {}).data;
  const connection = connections?.find(({ resourceId }) => resourceId === resource.id);
  const connect = connection && (
    <Button small href={connection.url} target="_self">
      Connect your account
    </Button>
  );
  return (
    <>
      {status.problem ? (
        <Notice tone="danger" title="Its tools cannot be read" action={connect}>
          {status.problem}
        </Notice>
      ) : (
        connect &&
        !status.importedAt && (
          <Notice tone="info" action={connect}>
            Its tools are imported once an admin has connected their account.
          </Notice>
        )
      )}
      {status.hasPendingChanges && (
        <Notice tone="warning" title="It has changed upstream" action={review}>
          Clients get the definitions that were last reviewed until you accept the new ones.
        </Notice>
      )}
      <UnmatchedPatterns kind="resource" id={resource.id} />
    </>
  );
}

function Tools({ resource, status }: About): JSX.Element {
  const first = useQuery("searchTools", { query: { resourceId: resource.id, limit: TOOLS_SHOWN } });
  const all = status.importedAt && (
    <>
      {can("updateResource") && !resource.declared && (
        <Button small href={`/resources/${resource.id}/choose`}>
          Choose tools
        </Button>
      )}
      <Button small href={`/tools?resource=${resource.id}`}>
        Manage {plural(status.toolCount, "tool")}
      </Button>
    </>
  );
  const start = needsUpload(resource) ? (
    <Button icon={UploadCloud} href={`/resources/${resource.id}/upload`}>
      Upload a description
    </Button>
  ) : (
    <Button icon={Download} onClick={() => importNow(resource)}>
      Import tools
    </Button>
  );
  return (
    <Card flush title="Tools" actions={all}>
      <Loaded query={first}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty compact icon={Wrench} title="No tools yet" action={can("importTools") && start} />
          ) : (
            items.map((tool) => (
              <a key={tool.id} class="list-row" href={`/tools/${tool.id}?resource=${resource.id}`}>
                <span class="grow">
                  <span class="row">
                    <span class="mono truncate">{tool.name}</span>
                    {tool.status !== "Active" && <Badge>Disabled</Badge>}
                  </span>
                  <span class="row muted small">
                    <span class="truncate">{tool.summary}</span>
                  </span>
                </span>
                <RequestLine tool={tool} />
              </a>
            ))
          )
        }
      </Loaded>
    </Card>
  );
}

function Connection({ resource, status }: About): JSX.Element {
  const { kind, baseUrl, spec, auth, labels, requiresDpop, sync } = resource;
  const oneLine = (text: string) => (
    <div class="mono truncate" title={text}>
      {text}
    </div>
  );
  const secrets = [...status.headerNames, ...status.queryNames];
  const signIn = auth && auth !== "none" ? AUTHS[auth].label : secrets.length > 0 ? "A fixed key" : "None";
  return (
    <Card title="Connection">
      <Facts
        items={{
          Kind: KINDS[kind].label,
          Address: (baseUrl || !spec) && oneLine(addressOf(resource)),
          Description: spec && oneLine(spec),
          "Sign-in": signIn,
          Sealed: secrets.length > 0 && <Badges mono items={secrets} />,
          Audience: status.audience && oneLine(status.audience),
          DPoP: requiresDpop && "Required",
          Labels: <Badges items={labels} none="None" />,
          Changes: sync === "auto" ? "Followed without review" : "Wait for review",
          Imported: <Time value={status.importedAt} none="Never" />,
        }}
      />
    </Card>
  );
}

function Dependents({ id }: { id: string }): JSX.Element {
  return (
    <Card flush title="What applies to its tools">
      <Loaded query={useList("listResourceDependents", { id })}>
        {(items) =>
          items.length > 0 ? (
            <DependentRows items={items} />
          ) : (
            <Empty compact icon={ShieldOff} title="No rule or toolset selects them" />
          )
        }
      </Loaded>
    </Card>
  );
}
