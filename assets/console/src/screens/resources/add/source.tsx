import { ArrowRight, ClipboardPaste, Link, UploadCloud } from "lucide-preact";
import type { JSX } from "preact";
import { ApiError, call, type Schemas, useList } from "@/api";
import { navigate } from "@/lib";
import { Button, Card, ChoiceField, Form, FormError, type FormOf, Tabs, TextField } from "@/ui";
import { KINDS, type Kind, optionsOf, type ResourceDraft } from "../kinds";
import { LabelsField } from "../settings";
import { SignInFields } from "../sign-in";
import { FileDrop, PasteField, type Upload } from "../upload";
import type { Request } from "./wizard";

export interface SourceValues extends ResourceDraft {
  kind: Kind;
  /** Where the description comes from. */
  from: "url" | "files" | "text";
  upload?: Upload | undefined;
}

const SOURCES = [
  { value: "url", label: "URL", icon: Link },
  { value: "files", label: "Upload", icon: UploadCloud },
  { value: "text", label: "Paste", icon: ClipboardPaste },
] as const;

/** Parts of a host or of a file's name that say nothing about the API. */
const PLAIN_WORDS = /^(www|api|apis|mcp|graphql|raw|docs|openapi|swagger|schema|spec|localhost|v?\d+)$/i;

const nameFrom = (hostOrFile: string): string =>
  hostOrFile
    .split(".")
    .slice(0, -1)
    .find((word) => !PLAIN_WORDS.test(word)) ?? "";

interface SourceProps {
  form: FormOf<SourceValues>;
  request: Request;
  onPreview(preview: Schemas["Preview"]): void;
}

export function Source({ form, request, onPreview }: SourceProps): JSX.Element {
  const { kind, auth, name } = form.values;
  const taken = useList("listResources").data ?? [];
  const preview = async (): Promise<void> => {
    if (taken.some((other) => other.name === name && other.tenant !== "*"))
      throw new ApiError(409, "Another resource has this name.", "name");
    if (kind === "openapi" && !request.resource.spec && !request.upload?.specText)
      throw new ApiError(400, "Choose the description first.", "upload");
    onPreview(await call("previewResource", { body: request }));
  };
  // Some can be read only through an account, which can be connected only to a resource that exists.
  const saveOnly = async (): Promise<void> =>
    navigate(`/resources/${(await call("createResource", { body: request.resource })).id}`);
  const resourceForm = form as FormOf<ResourceDraft>;
  return (
    <Form form={form} onSubmit={preview}>
      <ChoiceField<Kind> label="Kind" hideLabel options={optionsOf(KINDS)} {...form.bind("kind")} />
      {kind !== "platform" && <Location form={form} />}
      <Card>
        <div class="columns">
          <TextField
            label="Name"
            required
            placeholder="expenses"
            hint="It starts each tool’s name."
            {...form.bind("name")}
          />
          <LabelsField form={resourceForm} />
        </div>
      </Card>
      {kind !== "platform" && (
        <Card title="How Toolgate signs in">
          <SignInFields form={resourceForm} />
        </Card>
      )}
      <div class="wizard-footer stack tight">
        <FormError form={form} />
        <div class="row">
          <span class="grow muted small">Nothing is saved yet.</span>
          {(auth === "user_oauth" || (form.error && !form.error.field)) && (
            <Button onClick={() => form.submit(saveOnly)}>Save without importing</Button>
          )}
          <Button kind="primary" type="submit" icon={ArrowRight} busy={form.busy}>
            Preview tools
          </Button>
        </div>
      </div>
    </Form>
  );
}

function Location({ form }: { form: FormOf<SourceValues> }): JSX.Element {
  const { kind, from, name, spec, baseUrl } = form.values;
  const nameOf = (url: string | null | undefined): string =>
    nameFrom(URL.canParse(url ?? "") ? new URL(url ?? "").hostname : "");
  // The name follows the URL until someone has typed another.
  const bindUrl = (field: "spec" | "baseUrl", old: string | null | undefined) => ({
    ...form.bind(field),
    onChange: (url: string) => form.set({ [field]: url, name: name && name !== nameOf(old) ? name : nameOf(url) }),
  });
  const endpoint = (label: string, placeholder: string) => (
    <TextField type="url" mono required autofocus {...{ label, placeholder }} {...bindUrl("baseUrl", baseUrl)} />
  );
  if (kind === "mcp") return <Card title="Where it is">{endpoint("Server URL", "https://mcp.example.com/mcp")}</Card>;
  const isGraphql = kind === "graphql";
  const tabs = (
    <Tabs
      segmented
      label="Where the description is"
      tabs={SOURCES}
      value={from}
      onChange={(next) => form.set({ from: next, upload: undefined })}
    />
  );
  return (
    <Card title={isGraphql ? "Endpoint and schema" : "Description"} actions={tabs}>
      {isGraphql && endpoint("Endpoint", "https://api.example.com/graphql")}
      {from === "url" &&
        (isGraphql ? (
          <TextField
            label="Schema’s URL"
            type="url"
            mono
            hint="Leave it empty to ask the endpoint itself."
            {...form.bind("spec")}
          />
        ) : (
          <TextField
            label="Description’s URL"
            type="url"
            mono
            required
            autofocus
            placeholder="https://api.example.com/openapi.json"
            {...bindUrl("spec", spec)}
          />
        ))}
      {from === "files" && (
        <FileDrop
          {...form.bind("upload")}
          onChange={(upload, file) => form.set({ upload, name: name || nameFrom(file) })}
        />
      )}
      {from === "text" && <PasteField {...form.bind("upload")} />}
      {!isGraphql && (
        <TextField
          label="Base URL"
          type="url"
          mono
          placeholder="The description’s own server"
          hint="Where calls go."
          {...form.bind("baseUrl")}
        />
      )}
    </Card>
  );
}
