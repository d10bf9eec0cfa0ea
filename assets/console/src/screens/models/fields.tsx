import type { JSX } from "preact";
import { can, useList } from "@/api";
import {
  ChoiceField,
  Disclosure,
  type Draft,
  type Entry,
  type FormOf,
  JsonField,
  ModelField,
  NumberField,
  PairsField,
  Section,
  SelectField,
  SwitchField,
  TagsField,
  TextField,
} from "@/ui";
import { SERVERS, serverOf } from "./servers";
import { Trial } from "./trial";

interface Props {
  form: FormOf<Draft<"Model">>;
  model: Entry<"Model"> | undefined;
}

const PRICE = { min: 0, step: "any", placeholder: "0", unit: "$ / 1M" } as const;

export function ModelFields({ form, model }: Props): JSX.Element {
  const labels = [...new Set(useList("listResources").data?.flatMap((resource) => resource.labels))];
  const server = serverOf(form.values);
  const isChat = form.values.kind !== "embedding";
  return (
    <>
      {model && can("testModel") && <Trial id={model.id} isEdited={form.dirty} />}
      <TextField label="Name" required autofocus={!model} placeholder="main" {...form.bind("name")} />
      <ChoiceField
        label="Used for"
        options={[
          { value: "chat", label: "Chat", description: "Model steps, assistants and summaries." },
          { value: "embedding", label: "Embeddings", description: "Searching large results by meaning." },
        ]}
        {...form.bind("kind")}
        onChange={(kind) => form.set({ kind, fallback: "" })}
      />
      <div class="columns">
        <SelectField<string>
          label="Provider"
          options={SERVERS.map(({ label }) => label)}
          value={server?.label}
          onChange={(label) => form.set({ ...SERVERS.find((it) => it.label === label)?.fields })}
        />
        <TextField label="Model ID" required mono hint="What the server calls it." {...form.bind("model")} />
      </div>
      <TextField label="Base URL" type="url" mono hint={server?.hint} {...form.bind("baseUrl")} />
      <TextField
        label="API key"
        type="password"
        autocomplete="new-password"
        placeholder={model && "Unchanged"}
        hint="Stored sealed and never shown again. Moving to another server clears it."
        {...form.bind("apiKey")}
      />
      <TagsField
        label="Cleared for labels"
        mono
        placeholder="Unlabelled data only"
        suggestions={[...labels, "*"]}
        hint="Data from a resource with any other label never reaches this model."
        {...form.bind("allowedLabels")}
      />
      {isChat && (
        <ModelField
          label="Fallback"
          placeholder="None"
          except={form.values.name}
          hint="Asked when this one fails, if it is cleared for the data."
          {...form.bind("fallback")}
        />
      )}
      <SwitchField label="Default model" hint="Used where an agent or a step names none." {...form.bind("default")} />
      <Section title="Prices" description="Per million tokens. Usage reports and limits on cost count by them.">
        <div class="columns" style={{ "--min": "130px" }}>
          <NumberField label="Input" {...PRICE} {...form.bind("inputPrice")} />
          {isChat && (
            <NumberField label="Cached input" {...PRICE} placeholder="Same" {...form.bind("cachedInputPrice")} />
          )}
          {isChat && <NumberField label="Output" {...PRICE} {...form.bind("outputPrice")} />}
        </div>
      </Section>
      <Disclosure title="Advanced">
        <TextField label="Description" {...form.bind("description")} />
        <div class="columns">
          <NumberField label="Context window" unit="tokens" placeholder="128000" {...form.bind("contextWindow")} />
          {isChat && (
            <NumberField label="Longest reply" unit="tokens" placeholder="8192" {...form.bind("maxOutputTokens")} />
          )}
          <NumberField label="Longest silence" unit="seconds" placeholder="300" {...form.bind("timeoutSeconds")} />
          <NumberField label="Retries" placeholder="3" {...form.bind("maxRetries")} />
        </div>
        {isChat && form.values.provider === "openai" && (
          <>
            <SelectField
              label="Dialect"
              placeholder="From the base URL"
              hint="Decides how much of a tool's schema the server is sent."
              options={[
                { value: "openai", label: "OpenAI and Azure" },
                { value: "gemini", label: "Gemini" },
                { value: "generic", label: "Any other server" },
              ]}
              {...form.bind("dialect")}
            />
            <SwitchField
              label="Run tool calls that arrive as text"
              hint="For a server whose tool parser does not know the model."
              {...form.bind("callsInText")}
            />
          </>
        )}
        <PairsField
          label="Headers"
          noun="header"
          secret
          hint="Stored sealed. New ones replace the old."
          {...form.bind("headers")}
        />
        <JsonField
          label="More request fields"
          rows={2}
          placeholder='{ "temperature": 0.2 }'
          {...form.bind("options")}
        />
      </Disclosure>
    </>
  );
}
