import { BadgeCheck } from "lucide-preact";
import type { JSX } from "preact";
import { RolesField } from "@/people/roles-field";
import { Badges, Disclosure, Entries, JsonField, Section, SwitchField, TextField } from "@/ui";
import { RoleMapField } from "./role-map";
import type { TabProps } from "./screen";

const CLAIMS = ["name", "roles", "permissions", "scope"] as const;

export function Issuers(props: TabProps): JSX.Element {
  return (
    <Entries
      {...props}
      kind="Issuer"
      list="listIssuers"
      noun="issuer"
      nameOf={({ issuer }) => issuer}
      base="/identity/issuers"
      icon={BadgeCheck}
      pitch="If your agents already hold access tokens from your own identity provider, Toolgate can accept those."
      blank={{ issuer: "", audience: `${location.origin}/mcp`, defaultRoles: ["member"] }}
      consequence="Every token from this issuer is refused at once."
      columns={[
        { title: "Audience", secondary: true, cell: ({ audience }) => <code>{audience}</code> },
        { title: "Roles for everyone", cell: ({ defaultRoles }) => <Badges items={defaultRoles} /> },
      ]}
    >
      {(form, issuer) => (
        <>
          <TextField
            label="Issuer"
            mono
            required
            autofocus
            placeholder="https://idp.example.com"
            hint="Exactly as in its tokens' iss."
            {...form.bind("issuer")}
          />
          <TextField label="Audience" mono required hint="What its tokens' aud must hold." {...form.bind("audience")} />
          <Section title="What its tokens may do">
            <RolesField label="Roles for everyone" {...form.bind("defaultRoles")} />
            <RoleMapField {...form.bind("roleMap")} />
            <SwitchField
              label="Good for the REST API too"
              hint="Leave this off if AI clients hold these tokens."
              {...form.bind("api")}
            />
            <SwitchField
              label="Accept only at+jwt tokens"
              hint="So that an ID token cannot pass for an access token."
              {...form.bind("requireAtJwt")}
            />
          </Section>
          <Disclosure title="Keys" open={Boolean(issuer?.jwks || issuer?.jwksUrl)}>
            <TextField
              label="Key set URL"
              type="url"
              mono
              placeholder="Discovered from the issuer"
              {...form.bind("jwksUrl")}
            />
            <JsonField label="Or the key set itself" rows={3} {...form.bind("jwks")} />
          </Disclosure>
          <Disclosure title="Claims">
            <div class="columns">
              {CLAIMS.map((claim) => (
                <TextField
                  key={claim}
                  label={`Claim for the ${claim}`}
                  mono
                  error={form.errorAt(`claims.${claim}`)}
                  value={form.values.claims?.[claim]}
                  onChange={(name) => form.set({ claims: { ...form.values.claims, [claim]: name || undefined } })}
                />
              ))}
            </div>
          </Disclosure>
        </>
      )}
    </Entries>
  );
}
