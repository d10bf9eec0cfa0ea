import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { describeDependents, NameFields } from "@/catalog";
import { navigate, plural } from "@/lib";
import { DurationField, EntryPanel, type FormOf, Section, SwitchField, TagsField, TextField } from "@/ui";
import type { ResourceDraft } from "./kinds";
import { SignInFields } from "./sign-in";

const LABELS = ["pii", "pci", "phi", "confidential"];

interface SettingsProps {
  status: Schemas["ResourceStatus"];
  onClose(): void;
}

export function ResourceSettings({ status, onClose }: SettingsProps): JSX.Element {
  return (
    <EntryPanel
      kind="Resource"
      noun="resource"
      id={status.resourceId}
      blank={{ name: "" }}
      mayBeEmpty={["prefix"]}
      wide
      consequence={`Its ${plural(status.toolCount, "tool")} and its stored credentials go with it. To pause it, make it inactive instead.`}
      dependents={({ id }) => describeDependents("listResourceDependents", id)}
      onClose={onClose}
      onDeleted={() => navigate("/resources", { replace: true })}
    >
      {(form) => <Fields form={form} status={status} />}
    </EntryPanel>
  );
}

export function LabelsField({ form }: { form: FormOf<ResourceDraft> }): JSX.Element {
  return (
    <TagsField
      label="Sensitivity labels"
      suggestions={LABELS}
      hint="Runs and chats show its results only to cleared models."
      {...form.bind("labels")}
    />
  );
}

function Fields({ form, status }: { form: FormOf<ResourceDraft>; status: Schemas["ResourceStatus"] }): JSX.Element {
  const { kind, sync, command } = form.values;
  const isRemote = kind !== "platform" && !command;
  return (
    <>
      <SwitchField
        label="Active"
        hint="An inactive resource is neither called nor imported from."
        value={form.values.status === "Active"}
        onChange={(isOn) => form.set({ status: isOn ? "Active" : "Inactive" })}
      />
      <NameFields form={form} />
      <LabelsField form={form} />
      {isRemote && (
        <>
          <Section title="Address">
            <div class="columns">
              <TextField
                label="Base URL"
                mono
                placeholder={kind === "openapi" ? "The description’s own server" : ""}
                {...form.bind("baseUrl")}
              />
              {kind === "mcp" ? (
                <TextField label="Path" mono placeholder="/mcp" {...form.bind("path")} />
              ) : (
                <TextField label="Description’s URL" mono {...form.bind("spec")} />
              )}
            </div>
            <div class="columns">
              <DurationField label="A call may take" fallback={60} {...form.bind("timeoutSeconds")} />
              {kind === "graphql" ? (
                <TagsField label="Operation documents’ URLs" mono {...form.bind("operations")} />
              ) : (
                <span />
              )}
            </div>
          </Section>
          <Section title="How Toolgate signs in">
            <SignInFields form={form} stored={status} />
          </Section>
        </>
      )}
      <Section title="Which operations are tools">
        <div class="columns">
          <TagsField label="Include" mono placeholder="All" {...form.bind("include")} />
          <TagsField label="Exclude" mono placeholder="None" {...form.bind("exclude")} />
        </div>
        <TextField
          label="Prefix"
          mono
          placeholder="None"
          hint="Starts each tool’s name. Rules go on matching the former names."
          {...form.bind("prefix")}
        />
        <SwitchField label="Only operations that change nothing" {...form.bind("readOnly")} />
        <SwitchField
          label="Follow upstream changes without review"
          hint="A tool’s description is an instruction to a model, so by default changes wait for you."
          value={sync === "auto"}
          onChange={(follows) => form.set({ sync: follows ? "auto" : "review" })}
        />
      </Section>
    </>
  );
}
