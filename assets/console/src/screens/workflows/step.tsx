import { Flag, Pencil, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useList } from "@/api";
import { navigate } from "@/lib";
import {
  type Binding,
  CodeField,
  confirm,
  Disclosure,
  JsonField,
  Menu,
  ModelField,
  NumberField,
  Section,
  SelectField,
  SkillsField,
  SwitchField,
  TagsField,
  TextField,
} from "@/ui";
import { type Draft, errorAt, pathOf, problemsAt } from "./draft";
import { KINDS, KindTile } from "./kinds";
import { Warnings } from "./problems";
import { StepTools } from "./step-tools";
import { ancestorsOf, canWaitFor, makeLast, member, needsOf, removeStep, type Step, setNeeds } from "./steps";

/** An emptied field returns to its default. */
type Bind = <N extends keyof Step>(
  field: N,
) => Omit<Binding<Step[N]>, "onChange"> & { onChange(value: Step[N] | undefined): void };

const NULL_WHEN_EMPTY: (keyof Step)[] = [
  "when",
  "forEach",
  "model",
  "notify",
  "outputSchema",
  "retries",
  "backoffMs",
  "timeoutSeconds",
];

export function StepPage({ draft, step, onRename }: { draft: Draft; step: Step; onRename(): void }): JSX.Element {
  const { steps, inputs, retries, backoffMs } = draft.values;
  // As it was at first, or emptying a field would fold it away.
  const [hadOwnPolicy] = useState((step.retries ?? step.backoffMs ?? step.timeoutSeconds) !== null);
  const position = steps.indexOf(step);
  const path = `steps[${position}]`;
  const bind: Bind = (field) => ({
    value: step[field],
    error: errorAt(draft.problems, `${path}.${field}`),
    onChange(value) {
      const isEmptied = (value === "" || value === undefined) && NULL_WHEN_EMPTY.includes(field);
      draft.set({ steps: steps.with(position, { ...step, [field]: isEmptied ? null : value }) });
    },
  });
  const data = [
    ...inputs.map(({ name }) => member("input", name)),
    ...[...ancestorsOf(steps, step.name)].map((name) => member("steps", name)),
    "user.name",
    "run.id",
  ];
  const variables = step.forEach ? ["item", "index", ...data] : data;
  const remove = async (): Promise<void> => {
    const waiting = steps.filter(({ name }) => needsOf(steps, name).includes(step.name));
    const dependents = waiting.map(({ name }) => `The step "${name}"`);
    if (
      !(await confirm({
        title: `Remove ${step.name}?`,
        text: "Published versions keep it.",
        dependents,
        action: "Remove step",
        danger: true,
      }))
    )
      return;
    draft.set({ steps: removeStep(steps, step.name) });
    navigate(pathOf(draft.stored.id), { replace: true });
  };
  const tools = (
    <StepTools {...{ step, variables, path }} problems={draft.problems} onChange={bind("tools").onChange} />
  );
  return (
    <>
      <div class="row">
        <KindTile kind={step.kind} />
        <div class="grow">
          <h2 class="truncate">{step.name}</h2>
          <p class="muted small">{KINDS[step.kind].description}</p>
        </div>
        {!draft.isLocked && (
          <Menu
            label="Step actions"
            items={[
              { label: "Rename", icon: Pencil, onClick: onRename },
              position < steps.length - 1 && {
                label: "Use as the run's output",
                icon: Flag,
                onClick: () => draft.set({ steps: makeLast(steps, step.name) }),
              },
              { label: "Remove", icon: Trash2, danger: true, onClick: remove },
            ]}
          />
        )}
      </div>
      <Warnings problems={problemsAt(draft.problems, path)} />
      {step.kind === "script" && (
        <CodeField
          label="Script"
          language="javascript"
          rows={8}
          completions={variables}
          hint="It gets input, steps, item and index. What it returns is the step's output."
          {...bind("script")}
        />
      )}
      {step.kind === "model" && (
        <CodeField
          label="Prompt"
          language="text"
          rows={5}
          completions={variables}
          placeholder={`Summarize {{ ${variables[0]} }}`}
          hint="Put data in with {{ }}."
          {...bind("prompt")}
        />
      )}
      {step.kind !== "script" && tools}
      {step.kind === "model" && <ModelSettings bind={bind} />}
      <Section title="Flow">
        <TagsField
          label="Waits for"
          mono
          placeholder="Nothing: it starts at once"
          suggestions={steps.map(({ name }) => name).filter((name) => canWaitFor(steps, step.name, name))}
          value={needsOf(steps, step.name)}
          error={bind("needs").error}
          onChange={(needs) => draft.set({ steps: setNeeds(steps, step.name, needs) })}
        />
        <CodeField label="Only if" language="cel" rows={1} completions={data} placeholder="Always" {...bind("when")} />
        <CodeField
          label="For each item of"
          language="cel"
          rows={1}
          completions={data}
          placeholder="Runs once"
          {...bind("forEach")}
        />
        {step.forEach && (
          <div class="workflows-pair">
            <NumberField label="Most items" min={1} placeholder="100" {...bind("maxItems")} />
            <NumberField label="Items at once" min={1} placeholder="1" {...bind("concurrency")} />
          </div>
        )}
        <Disclosure title="Retries, timeout and description" open={hadOwnPolicy}>
          <div class="workflows-pair">
            <NumberField label="Retries" min={0} placeholder={`${retries ?? 0}`} {...bind("retries")} />
            <NumberField
              label="First wait"
              min={0}
              unit="ms"
              placeholder={`${backoffMs ?? ""}`}
              {...bind("backoffMs")}
            />
            <NumberField label="Timeout" min={1} unit="s" {...bind("timeoutSeconds")} />
          </div>
          <TextField label="Description" rows={2} {...bind("description")} />
        </Disclosure>
      </Section>
    </>
  );
}

function ModelSettings({ bind }: { bind: Bind }): JSX.Element {
  const [hadEither] = useState(Boolean(bind("outputSchema").value || bind("notify").value));
  const flows = useList("listApprovalFlows").data ?? [];
  return (
    <Section title="Model">
      <div class="workflows-pair">
        <ModelField label="Model" placeholder="The agent's" {...bind("model")} />
        <NumberField label="Most turns" min={1} placeholder="20" {...bind("maxTurns")} />
      </div>
      <SwitchField label="It may ask a person a question" {...bind("allowClarification")} />
      <SkillsField label="Skills" {...bind("skills")} />
      <Disclosure title="Output schema and notices" open={hadEither}>
        <JsonField
          label="Output schema"
          rows={3}
          hint="A JSON Schema. An answer that does not fit is asked for again."
          {...bind("outputSchema")}
        />
        <SelectField<string>
          label="Announce confirmations and questions through"
          placeholder="Only the inbox"
          options={flows.map(({ name }) => name)}
          {...bind("notify")}
        />
      </Disclosure>
    </Section>
  );
}
