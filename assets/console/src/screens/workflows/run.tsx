import { Play } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, can, type Schemas, useList } from "@/api";
import { type JsonObject, navigate } from "@/lib";
import { Button, Dialog, Disclosure, type FormOf, JsonField, SelectField, TextField, useForm } from "@/ui";

type Input = Schemas["WorkflowInput"];

export function RunDialog({
  workflow,
  onClose,
}: {
  workflow: Schemas["WorkflowSummary"];
  onClose(): void;
}): JSX.Element {
  const { id, name, inputs, publishedVersion, hasUnpublishedChanges, defaultAgent } = workflow;
  const form = useForm<{ inputs?: JsonObject; agent?: string }>({});
  const agents = useList("listAgents", !defaultAgent && can("listAgents") && {}).data ?? [];
  const start = async (): Promise<void> => {
    const run = await call("startRun", { body: { workflow: id, ...form.values } });
    navigate(`/runs/${run.id}`);
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" icon={Play} busy={form.busy}>
        Start run
      </Button>
    </>
  );
  const subtitle = `Version ${publishedVersion} runs as you${hasUnpublishedChanges ? ", without the draft's changes" : ""}.`;
  return (
    <Dialog title={`Run ${name}`} onSubmit={start} {...{ subtitle, form, footer, onClose }}>
      <InputFields inputs={inputs} form={form} />
      {!defaultAgent && (
        <SelectField<string>
          label="Agent"
          required
          placeholder="Choose one"
          options={agents.map((agent) => agent.name)}
          {...form.bind("agent")}
        />
      )}
    </Dialog>
  );
}

/** The values of a run's inputs. They go as text, which the workflow reads as each one's type. */
export function InputFields({
  inputs,
  form,
}: {
  inputs: Input[];
  form: Pick<FormOf<{ inputs?: JsonObject }>, "values" | "set" | "errorAt">;
}): JSX.Element {
  const given = form.values.inputs ?? {};
  const [hadValues] = useState(Object.keys(given).length > 0);
  if (inputs.length === 0) {
    return (
      <Disclosure title="Inputs" open={hadValues}>
        <JsonField
          label="Inputs"
          hideLabel
          rows={3}
          hint="It declares none, so it takes any."
          placeholder='{"month": "2027-01"}'
          error={form.errorAt("inputs")}
          value={form.values.inputs}
          onChange={(values: JsonObject) => form.set({ inputs: values })}
        />
      </Disclosure>
    );
  }
  const textOf = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  const field = ({ name, description, required, type, default: fallback }: Input, at: number): JSX.Element => {
    const shared = {
      label: name,
      hint: description,
      required,
      placeholder: fallback === undefined ? "" : `Default: ${textOf(fallback)}`,
      value: textOf(given[name]),
      error: form.errorAt(`inputs.${name}`),
      onChange: (text: string) => form.set({ inputs: { ...given, [name]: text || undefined } }),
    };
    if (type === "boolean") return <SelectField<string> key={name} {...shared} options={["true", "false"]} />;
    return (
      <TextField
        key={name}
        {...shared}
        autofocus={at === 0}
        mono={type === "json"}
        rows={type === "json" ? 3 : undefined}
      />
    );
  };
  return <>{inputs.map(field)}</>;
}
