import { AppWindow, Dices } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { call, useList } from "@/api";
import {
  Badges,
  Button,
  CopyButton,
  Disclosure,
  Entries,
  JsonField,
  Section,
  SelectField,
  SwitchField,
  TagsField,
  TextField,
  useReadOnly,
} from "@/ui";

const SECRET_BYTES = 32;

interface ConfiguredProps {
  title: string;
  description: string;
  path: string[];
  above: ComponentChildren;
}

export function Configured(props: ConfiguredProps): JSX.Element {
  const services = useList("listUsers", { query: { kind: "service" } }).data?.map(({ name }) => name) ?? [];
  return (
    <Entries
      {...props}
      kind="OauthClient"
      list="listOauthClients"
      noun="client"
      base="/clients"
      icon={AppWindow}
      pitch="Configure one for a client that asks for an id and a secret, or for a program that acts as a service account."
      blank={{ name: "" }}
      consequence="Its tokens stop working at once."
      dependents={async ({ name }) =>
        (await call("listConsents")).items
          .filter(({ clientId }) => clientId === name)
          .map(({ user }) => `The sign-in of ${user}`)
      }
      columns={[
        {
          title: "Acts as",
          cell: ({ serviceAccount }) => serviceAccount ?? <span class="muted">Whoever signs in</span>,
        },
        {
          title: "Redirects to",
          secondary: true,
          cell: ({ redirectUris }) => <Badges mono items={redirectUris} max={1} />,
        },
      ]}
    >
      {(form, client) => (
        <>
          <div class="columns">
            <TextField label="Client ID" mono required autofocus disabled={Boolean(client)} {...form.bind("name")} />
            <TextField label="Name on the consent page" {...form.bind("title")} />
          </div>
          <TagsField
            label="Redirect URIs"
            mono
            placeholder="https://app.example.com/callback"
            hint="Where people are sent after they sign in. Each must match exactly."
            {...form.bind("redirectUris")}
          />
          <SelectField
            label="Service account"
            placeholder="None"
            options={services}
            hint="Whom it acts as with client credentials, when nobody signs in."
            {...form.bind("serviceAccount")}
          />
          <TagsField
            label="Scopes"
            mono
            placeholder={form.values.scopes ? "None" : "All of the user's"}
            hint="The most that it may use."
            {...form.bind("scopes")}
            onChange={(scopes) => form.set({ scopes: scopes.length > 0 ? scopes : null })}
          />
          <Section title="Credentials" description="Without a secret or keys it is a public client.">
            <TextField
              label="Secret"
              mono
              placeholder={client && "Unchanged"}
              hint="Copy it before you save: it is not shown again."
              {...form.bind("secret")}
            />
            <Generate secret={form.values.secret} onChange={(secret) => form.set({ secret })} />
            <Disclosure
              title="Public keys and DPoP"
              open={Boolean(client?.jwks || client?.jwksUrl || client?.requiresDpop)}
            >
              <TextField label="Key set URL" type="url" mono hint="For private_key_jwt." {...form.bind("jwksUrl")} />
              <JsonField label="Or the key set itself" rows={3} {...form.bind("jwks")} />
              <SwitchField
                label="Require DPoP"
                hint="Its tokens are bound to a key, so a stolen one is of no use."
                {...form.bind("requiresDpop")}
              />
            </Disclosure>
          </Section>
        </>
      )}
    </Entries>
  );
}

function Generate({
  secret,
  onChange,
}: {
  secret: string | null | undefined;
  onChange(secret: string): void;
}): JSX.Element | null {
  const random = (): string =>
    Array.from(crypto.getRandomValues(new Uint8Array(SECRET_BYTES)), (byte) => byte.toString(16).padStart(2, "0")).join(
      "",
    );
  if (useReadOnly()) return null;
  return (
    <div class="row">
      <Button small icon={Dices} onClick={() => onChange(random())}>
        Generate a secret
      </Button>
      {secret && <CopyButton text={secret} label="Copy the secret" />}
    </div>
  );
}
