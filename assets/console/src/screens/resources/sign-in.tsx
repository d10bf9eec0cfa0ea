// How Toolgate signs in to a resource. Secrets are only ever written.
import { KeyRound } from "lucide-preact";
import type { JSX } from "preact";
import type { Schemas } from "@/api";
import {
  Badges,
  Button,
  ChoiceField,
  Disclosure,
  Field,
  type FormOf,
  PairsField,
  SelectField,
  SwitchField,
  TagsField,
  TextField,
} from "@/ui";
import { AUTHS, type Auth, optionsOf, type ResourceDraft } from "./kinds";

type Form = FormOf<ResourceDraft>;

/** What only a resource that takes tokens has. Left behind, it would count again unseen. */
const NO_TOKENS = {
  issuer: null,
  authorizationUrl: null,
  tokenUrl: null,
  clientId: null,
  clientSecret: null,
  requiresDpop: false,
};

export function SignInFields({ form, stored }: { form: Form; stored?: Schemas["ResourceStatus"] }): JSX.Element {
  const auth = form.values.auth ?? "none";
  const headers = <Secrets form={form} field="headers" stored={stored?.headerNames} />;
  const query = <Secrets form={form} field="query" stored={stored?.queryNames} />;
  const choose = (next: Auth): void => form.set({ auth: next, ...(next === "none" && NO_TOKENS) });
  return (
    <>
      <ChoiceField<Auth>
        label="Sign-in"
        hideLabel
        options={optionsOf(AUTHS)}
        value={auth}
        onChange={choose}
        error={form.errorAt("auth")}
      />
      {auth === "none" ? (
        <>
          {headers}
          <Disclosure title="A key in the query string" open={Boolean(stored?.queryNames.length)}>
            {query}
          </Disclosure>
        </>
      ) : (
        <>
          {auth === "client_credentials" ? (
            <Server form={form} stored={stored} />
          ) : (
            <Disclosure
              title={
                auth === "exchange"
                  ? "Exchange tokens at an outside issuer"
                  : "Name the OAuth server, if it cannot be discovered"
              }
              open={Boolean(stored && form.values.clientId)}
            >
              <Server form={form} stored={stored} />
            </Disclosure>
          )}
          <SwitchField
            label="Bind tokens with DPoP"
            hint="The API accepts only tokens that are bound to a key."
            {...form.bind("requiresDpop")}
          />
          <Disclosure title="Fixed headers and query parameters">
            {headers}
            {query}
          </Disclosure>
        </>
      )}
    </>
  );
}

const SECRETS = {
  headers: { label: "Headers", noun: "header", example: ["Authorization", "Bearer …"] as [string, string] },
  query: { label: "Query parameters", noun: "parameter", example: ["api_key", "…"] as [string, string] },
};

function Secrets({
  form,
  field,
  stored = [],
}: {
  form: Form;
  field: keyof typeof SECRETS;
  stored?: string[];
}): JSX.Element {
  const binding = form.bind(field);
  if (binding.value || stored.length === 0) {
    const hint = stored.length > 0 ? "These replace all that are stored." : "Stored sealed, and never shown again.";
    return <PairsField secret hint={hint} {...SECRETS[field]} {...binding} />;
  }
  return (
    <Field label={SECRETS[field].label} hint="Their values are sealed. Changing the origin of a URL clears them.">
      {({ disabled }) => (
        <div class="row wrap">
          <Badges mono max={8} items={stored} />
          {!disabled && (
            <Button
              small
              icon={KeyRound}
              onClick={() => binding.onChange(Object.fromEntries(stored.map((name) => [name, ""])))}
            >
              Replace
            </Button>
          )}
        </div>
      )}
    </Field>
  );
}

function Server({ form, stored }: { form: Form; stored: Schemas["ResourceStatus"] | undefined }): JSX.Element {
  return (
    <>
      <TextField
        label="Issuer"
        type="url"
        mono
        placeholder="https://login.example.com"
        hint="Its endpoints are discovered."
        {...form.bind("issuer")}
      />
      <div class="columns">
        <TextField label="Client ID" mono {...form.bind("clientId")} />
        <TextField
          label="Client secret"
          type="password"
          autocomplete="new-password"
          placeholder={stored?.hasClientSecret ? "Stored. Type to replace it" : ""}
          {...form.bind("clientSecret")}
        />
      </div>
      <TagsField label="Scopes" mono {...form.bind("scopes")} />
      <Disclosure title="Endpoints and parameters">
        <div class="columns">
          <TextField label="Token URL" type="url" mono {...form.bind("tokenUrl")} />
          {form.values.auth === "user_oauth" && (
            <TextField label="Authorization URL" type="url" mono {...form.bind("authorizationUrl")} />
          )}
        </div>
        <div class="columns">
          <TextField label="Audience" mono placeholder="The resource’s URL" {...form.bind("audience")} />
          <SelectField<"client_secret_basic" | "client_secret_post">
            label="The secret goes in"
            placeholder="As the server says"
            options={[
              { value: "client_secret_basic", label: "The Authorization header" },
              { value: "client_secret_post", label: "The body" },
            ]}
            {...form.bind("clientAuth")}
          />
        </div>
        <PairsField label="More parameters" noun="parameter" {...form.bind("oauthParameters")} />
      </Disclosure>
    </>
  );
}
