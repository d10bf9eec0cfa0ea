// What the Start node holds: the workflow's name, its inputs and its run policy.
import { Plus, X } from "lucide-preact";
import type { JSX } from "preact";
import { can, type Schemas, useList } from "@/api";
import { type Binding, Button, NumberField, Section, SelectField, SwitchField, TextField, useReadOnly } from "@/ui";
import { ValueField } from "./arguments";
import { type Content, type Draft, errorAt } from "./draft";
import { Warnings } from "./problems";

type Input = Schemas["WorkflowInput"];

const TYPES = [
  { value: "string", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
  { value: "json", label: "JSON" },
] as const;

export function Settings({ draft }: { draft: Draft }): JSX.Element {
  const { values, problems } = draft;
  const bind = <N extends keyof Content>(field: N) => ({
    value: values[field],
    error: errorAt(problems, field),
    onChange: (value: Content[N] | undefined): void => draft.set({ [field]: value }),
  });
  return (
    <>
      <Warnings problems={problems.filter(({ step }) => step === null)} />
      <TextField label="Name" required {...bind("name")} />
      <TextField label="Description" rows={2} {...bind("description")} />
      <InputsEditor
        description="What a run is given. Steps read them as input.name."
        typed
        value={values.inputs}
        errorOf={(path) => errorAt(problems, path)}
        onChange={(inputs) => draft.set({ inputs })}
      />
      <Section title="Run policy">
        <AgentField {...bind("defaultAgent")} />
        <div class="workflows-pair">
          <NumberField label="Retries of a step" min={0} placeholder="0" {...bind("retries")} />
          <NumberField label="First wait" min={0} unit="ms" placeholder="1000" {...bind("backoffMs")} />
        </div>
        <div class="workflows-pair">
          <NumberField label="Timeout of a run" min={1} unit="s" placeholder="None" {...bind("timeoutSeconds")} />
          <NumberField label="Runs at once" min={1} placeholder="No limit" {...bind("concurrency")} />
        </div>
      </Section>
    </>
  );
}

export function AgentField(
  props: Omit<Binding<string | null>, "value"> & { value: string | null | undefined },
): JSX.Element {
  const agents = useList("listAgents").data;
  const none = agents?.length === 0 && (
    <>A run needs an agent, and there is none yet. {can("createAgent") && <a href="/agents/new">Add one.</a>}</>
  );
  return (
    <SelectField<string>
      {...props}
      label="Default agent"
      placeholder="None"
      hint={none || "A run has only the scopes that both its user and its agent hold."}
      options={agents?.map(({ name }) => name) ?? []}
      onChange={(name) => props.onChange(name || null)}
    />
  );
}

interface InputsProps {
  description: string;
  /** Gives each a type and a default too. */
  typed?: boolean;
  value: Input[];
  errorOf(path: string): string | undefined;
  onChange(inputs: Input[]): void;
}

export function InputsEditor({ description, typed, value, errorOf, onChange }: InputsProps): JSX.Element {
  const isLocked = useReadOnly();
  const add = (): void => onChange([...value, { name: "", description: "", required: true }]);
  const row = (input: Input, at: number): JSX.Element => {
    const change = (changes: Partial<Input>): void => onChange(value.with(at, { ...input, ...changes }));
    const own = (field: string): string | undefined => errorOf(`inputs[${at}].${field}`);
    return (
      <li key={at} class="stack tight" aria-label={`Input ${at + 1}`}>
        <div class="workflows-input">
          <TextField
            label="Input name"
            hideLabel
            mono
            required
            autofocus={!input.name}
            placeholder="name"
            value={input.name}
            error={own("name")}
            onChange={(name) => change({ name })}
          />
          {typed && (
            <SelectField<Schemas["InputType"]>
              label="Type"
              hideLabel
              placeholder="Any"
              options={TYPES}
              value={input.type}
              onChange={(type) => change({ type: type || undefined })}
            />
          )}
          <SwitchField
            label="Required"
            checkbox
            value={input.required}
            onChange={(required) => change({ required, default: undefined })}
          />
          {!isLocked && (
            <Button
              kind="ghost"
              small
              icon={X}
              label={`Remove input ${input.name}`}
              onClick={() => onChange(value.toSpliced(at, 1))}
            />
          )}
        </div>
        {(!isLocked || input.description) && (
          <TextField
            label="What it is"
            hideLabel
            placeholder="What it is"
            value={input.description}
            error={own("description")}
            onChange={(description) => change({ description })}
          />
        )}
        {typed && !input.required && (!isLocked || input.default !== undefined) && (
          <ValueField
            label="Default"
            isText={input.type === "string"}
            value={input.default}
            error={own("default")}
            onChange={(given) => change({ default: given })}
          />
        )}
      </li>
    );
  };
  return (
    <Section
      title="Inputs"
      description={description}
      actions={
        !isLocked && (
          <Button small icon={Plus} onClick={add}>
            Add input
          </Button>
        )
      }
    >
      {value.length > 0 && <ol class="workflows-rows">{value.map(row)}</ol>}
    </Section>
  );
}
