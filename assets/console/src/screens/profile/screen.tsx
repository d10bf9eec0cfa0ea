import { Fingerprint, LockKeyhole, Smartphone } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { me, type Schemas, useList, useQuery } from "@/api";
import { Consents } from "@/people/consents";
import { Tokens } from "@/people/tokens";
import { Badge, Badges, Button, Card, Facts, ListRow, Loaded, Page } from "@/ui";
import { ChangePassword } from "./password";
import { RemoveTotp, SetUpTotp } from "./totp";

export default function Profile(): JSX.Element {
  return (
    <Page title="Your account" width="narrow">
      <Card>
        <Facts
          items={{
            Name: me.name,
            Tenant: me.tenant !== "default" && me.tenant,
            Roles: <Badges items={me.roles} max={20} none="None yet. Ask an admin for one." />,
            Scopes: me.scopes.length > 0 && <Badges mono items={me.scopes} max={20} />,
          }}
        />
      </Card>
      <Card flush title="Signing in">
        <Loaded query={useQuery("getMyAccount")}>{(account) => <SignIn account={account} />}</Loaded>
      </Card>
      <Tokens />
      <Consents
        query={useList("listMyConsents")}
        withdraw="withdrawMyConsent"
        description="These can call tools as you."
      />
    </Page>
  );
}

const TASKS = { password: ChangePassword, setUp: SetUpTotp, remove: RemoveTotp };

function SignIn({ account: { hasPassword, hasTotp, issuer } }: { account: Schemas["User"] }): JSX.Element {
  const [task, setTask] = useState<keyof typeof TASKS>();
  if (issuer && !hasPassword)
    return <ListRow icon={Fingerprint} title={issuer} detail="It keeps your password and second step." />;
  if (!hasPassword)
    return (
      <ListRow
        icon={LockKeyhole}
        title="You have no password"
        detail="Choose one at a recovery link, which an admin can make."
      />
    );
  const Task = task && TASKS[task];
  return (
    <>
      <ListRow icon={LockKeyhole} title="Password" detail="Changing it signs you out of every browser.">
        <Button small onClick={() => setTask("password")}>
          Change password
        </Button>
      </ListRow>
      <ListRow
        icon={Smartphone}
        title="Two-step sign-in"
        detail="Asks for a code from an authenticator app, as well as your password."
      >
        <Badge dot tone={hasTotp ? "success" : "neutral"}>
          {hasTotp ? "On" : "Off"}
        </Badge>
        <Button small onClick={() => setTask(hasTotp ? "remove" : "setUp")}>
          {hasTotp ? "Turn off" : "Set up"}
        </Button>
      </ListRow>
      {Task && <Task onClose={() => setTask(undefined)} />}
    </>
  );
}
