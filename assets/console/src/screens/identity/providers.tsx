import { Fingerprint } from "lucide-preact";
import type { JSX } from "preact";
import { me, readPages } from "@/api";
import { viewedTenant } from "@/api/client";
import { RolesField } from "@/people/roles-field";
import { Badges, CodeBlock, Disclosure, Entries, Field, Section, TagsField, TextField } from "@/ui";
import { RoleMapField } from "./role-map";
import type { TabProps } from "./screen";

function redirectUri(name: string, tenant = viewedTenant ?? me.tenant): string {
  return `${location.origin}/sign-in/callback/${name || "NAME"}${tenant === "default" || tenant === "*" ? "" : `/${tenant}`}`;
}

async function signInThere(issuer: string): Promise<string[]> {
  const { items } = await readPages("listUsers", {}, 1);
  return items
    .filter((user) => user.issuer === issuer && !user.hasPassword)
    .map(({ name }) => `${name} has no other way to sign in`);
}

/** Default roles are for those at an allowed domain, so they come and go with the domains. */
function rolesFor(domains: string[], roles: string[] = []): string[] {
  if (domains.length === 0) return [];
  return roles.length > 0 ? roles : ["member"];
}

export function Providers(props: TabProps): JSX.Element {
  return (
    <Entries
      {...props}
      kind="IdentityProvider"
      list="listIdentityProviders"
      noun="provider"
      base="/identity"
      icon={Fingerprint}
      pitch="Add Google, Entra ID, Okta or any other OpenID Connect provider, and the sign-in page gets a button for it."
      blank={{ name: "", issuer: "", clientId: "" }}
      consequence="Its button leaves the sign-in page."
      dependents={({ issuer }) => signInThere(issuer)}
      columns={[
        { title: "Issuer", secondary: true, cell: ({ issuer }) => <code>{issuer}</code> },
        {
          title: "Open to",
          cell: ({ allowedDomains }) => <Badges items={allowedDomains} none="Those who are invited" />,
        },
      ]}
    >
      {(form, provider) => (
        <>
          <div class="columns">
            <TextField label="Name" mono required autofocus placeholder="google" {...form.bind("name")} />
            <TextField label="Label on its button" placeholder="Google" {...form.bind("label")} />
          </div>
          <Field label="Redirect URI" hint="Register this at the provider, which gives you an id and a secret.">
            {() => <CodeBlock text={redirectUri(form.values.name, provider?.tenant)} />}
          </Field>
          <TextField
            label="Issuer URL"
            type="url"
            mono
            required
            placeholder="https://accounts.google.com"
            hint={provider && "Changing its origin clears the secret."}
            {...form.bind("issuer")}
          />
          <div class="columns">
            <TextField label="Client ID" mono required {...form.bind("clientId")} />
            <TextField
              label="Client secret"
              type="password"
              autocomplete="new-password"
              placeholder={provider && "Unchanged"}
              {...form.bind("clientSecret")}
            />
          </div>
          <Section
            title="Who gets in"
            description="Anyone with an invitation can use this provider. These settings let others in too."
          >
            <TagsField
              label="Email domains"
              placeholder="example.com"
              hint="Anyone with a verified address there may sign in."
              {...form.bind("allowedDomains")}
              onChange={(allowedDomains) =>
                form.set({ allowedDomains, defaultRoles: rolesFor(allowedDomains, form.values.defaultRoles) })
              }
            />
            {Boolean(form.values.allowedDomains?.length) && (
              <RolesField label="Their roles" {...form.bind("defaultRoles")} />
            )}
            <RoleMapField {...form.bind("roleMap")} />
          </Section>
          <Disclosure title="Scopes and claims">
            <TagsField label="Scopes" mono hint="Asked for besides openid." {...form.bind("scopes")} />
            <TextField
              label="Claim that holds the groups"
              mono
              error={form.errorAt("claims")}
              value={form.values.claims?.roles}
              onChange={(roles) => form.set({ claims: { ...form.values.claims, roles: roles || undefined } })}
            />
          </Disclosure>
        </>
      )}
    </Entries>
  );
}
