import { KeyRound, Zap } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { can, useList } from "@/api";
import { formatDuration, plural, useParam } from "@/lib";
import { Consents } from "@/people/consents";
import { NewToken } from "@/people/tokens";
import { Badges, Button, Card, CodeBlock, Notice, Page, SelectField, Tabs } from "@/ui";
import { ConnectedAccounts } from "./accounts";
import { type Probe, probe } from "./probe";
import { CLIENTS } from "./snippets";

const TOOLS_NAMED = 8;

export default function Connect(): JSX.Element {
  const toolsets = useList("listToolsets", can("listToolsets") && {}).data?.map(({ name }) => name) ?? [];
  const [toolset, setToolset] = useParam("toolset");
  const [token, setToken] = useState<string>();
  const [tested, setTested] = useState<Probe | Error>();
  const url = `${location.origin}/mcp${toolset && `/${encodeURIComponent(toolset).replaceAll("'", "%27")}`}`;
  const choose = (name: string): void => {
    setToolset(name);
    setTested(undefined);
  };
  const actions = (
    <>
      {toolsets.length > 0 && (
        <SelectField
          label="Toolset"
          hideLabel
          placeholder="All your tools"
          options={toolsets}
          value={toolset}
          onChange={choose}
        />
      )}
      <Button icon={Zap} onClick={() => probe(url, token).then(setTested, setTested)}>
        Test
      </Button>
    </>
  );
  return (
    <Page title="Connect" width="narrow" description="Give an AI client the tools that your roles allow.">
      <Card title="MCP endpoint" actions={actions}>
        <CodeBlock text={url} />
        {tested && <TestResult result={tested} />}
      </Card>
      <Setup url={url} token={token} onToken={setToken} />
      <ConnectedAccounts />
      <Consents
        query={useList("listMyConsents")}
        withdraw="withdrawMyConsent"
        description="These can call tools as you."
      />
    </Page>
  );
}

function TestResult({ result }: { result: Probe | Error }): JSX.Element {
  if (result instanceof Error)
    return (
      <Notice tone="danger" title="The endpoint did not list its tools">
        {result.message}
      </Notice>
    );
  const { tools, milliseconds } = result;
  return (
    <div role="status">
      <Notice
        tone="success"
        title={`It works: tools/list gave ${plural(tools.length, "tool")} in ${formatDuration(milliseconds)}`}
      >
        <div class="stack tight">
          <Badges
            mono
            wrap
            items={tools}
            max={TOOLS_NAMED}
            none="Tools appear once a resource is imported, and your roles allow them."
          />
        </div>
      </Notice>
    </div>
  );
}

function Setup({
  url,
  token,
  onToken,
}: {
  url: string;
  token: string | undefined;
  onToken(token: string): void;
}): JSX.Element {
  const [chosen, choose] = useParam("client", CLIENTS[0].value);
  const [isAsking, setAsking] = useState(false);
  const client = CLIENTS.find(({ value }) => value === chosen) ?? CLIENTS[0];
  const credential = (): JSX.Element => {
    if (!client.takesToken) {
      const isSecure = location.protocol === "https:";
      return (
        <Notice tone={isSecure ? "neutral" : "warning"}>
          {client.label} connects from the internet, so Toolgate needs a public HTTPS address.
        </Notice>
      );
    }
    if (token) {
      return (
        <Notice tone="warning" icon={KeyRound}>
          This holds your new token, which you will not see again. Revoke it in <a href="/profile">your account</a>.
        </Notice>
      );
    }
    return (
      <Notice
        icon={KeyRound}
        action={
          <Button small onClick={() => setAsking(true)}>
            Use a token instead
          </Button>
        }
      >
        The client opens your browser to sign in.
      </Notice>
    );
  };
  return (
    <Card title="Set up your client">
      <Tabs label="Client" tabs={CLIENTS} value={client.value} onChange={choose} />
      <p>{client.steps}</p>
      <CodeBlock text={client.snippet(url, token ? { Authorization: `Bearer ${token}` } : undefined)} />
      {credential()}
      {isAsking && <NewToken name={client.label} onIssued={onToken} onClose={() => setAsking(false)} />}
    </Card>
  );
}
