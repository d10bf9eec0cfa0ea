import type { JSX } from "preact";
import { can } from "@/api";
import { NameFields, ToolSelector, useMatchedTools } from "@/catalog";
import { ConditionBuilder } from "@/condition/builder";
import {
  ChoiceField,
  DurationField,
  type FormOf,
  NumberField,
  Section,
  SelectField,
  SwitchField,
  TextField,
} from "@/ui";
import { ACTIONS, NO_SETTINGS, type Policy } from "./actions";
import { FlowPicker } from "./flow-picker";
import { Replay } from "./replay";

const CHOICES = Object.entries(ACTIONS).map(([value, action]) => ({ ...action, value: value as Policy["action"] }));

export function PolicyFields({ form, tenant }: { form: FormOf<Policy>; tenant: string | undefined }): JSX.Element {
  const { name, action, mode, tools, resources, methods } = form.values;
  const matched = useMatchedTools(form.values);
  return (
    <>
      <NameFields form={form} example="Large expenses" />
      <ToolSelector form={form} matched={matched} />
      <ConditionBuilder
        {...form.bind("when")}
        matched={matched.data}
        otherwise="Every call of these tools matches."
        policy={
          matched.data && can("checkPolicy") ? { name: name.trim() || "New", tools, resources, methods } : undefined
        }
      />
      <Section title="Then">
        <ChoiceField<Policy["action"]>
          label="Action"
          hideLabel
          options={CHOICES}
          value={action}
          onChange={(next) => form.set({ ...NO_SETTINGS, action: next })}
        />
        <Settings form={form} />
        <TextField
          label="Message"
          hint={
            action === "approval"
              ? "Tells approvers why they are asked."
              : "Tells the caller, and its model, what to do instead."
          }
          {...form.bind("message")}
        />
        <SwitchField
          label="Only record matches"
          hint="They are noted in Activity, and nothing is stopped."
          value={mode === "record"}
          onChange={(records) => form.set({ mode: records ? "record" : "enforce" })}
        />
      </Section>
      {can("replayPolicy") && <Replay policy={form.values} tenant={tenant} />}
    </>
  );
}

function Settings({ form }: { form: FormOf<Policy> }): JSX.Element | null {
  switch (form.values.action) {
    case "approval":
      return <FlowPicker {...form.bind("flow")} />;
    case "rate_limit":
      return (
        <div class="columns">
          <NumberField label="At most" required min={1} unit="calls" {...form.bind("limit")} />
          <DurationField label="In any" fallback={60} {...form.bind("periodSeconds")} />
          <SelectField<"user" | "client" | "tool" | "tenant">
            label="For each"
            options={["user", "client", "tool", "tenant"]}
            {...form.bind("per")}
            value={form.values.per ?? "user"}
          />
        </div>
      );
    case "step_up":
      return (
        <div class="columns">
          <DurationField label="A confirmation lasts" fallback={300} {...form.bind("maxAgeSeconds")} />
          <TextField
            label="Required acr"
            mono
            hint="Then only an identity provider can confirm."
            {...form.bind("acr")}
          />
        </div>
      );
    case "deny":
      return null;
  }
}
