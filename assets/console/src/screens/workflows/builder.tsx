// The graph, beside whichever of its nodes is open.
import { Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "@/api";
import { navigate } from "@/lib";
import { Button, ChoiceField, Dialog, ReadOnly, TextField, useForm } from "@/ui";
import { type Draft, pathOf } from "./draft";
import { Graph } from "./graph";
import { KINDS, type Kind } from "./kinds";
import { START } from "./layout";
import { Settings } from "./settings";
import { StepPage } from "./step";
import { addStep, renameStep, type Step } from "./steps";

const STEP_NAME = /^[\p{L}\p{N}_ -]{1,200}$/u;

export function Builder({ draft, stepName }: { draft: Draft; stepName: string | undefined }): JSX.Element {
  const { steps } = draft.values;
  const [task, setTask] = useState<{ after: string } | { rename: string }>();
  const step = steps.find(({ name }) => name === stepName);
  const finish = (name: string, kind: Kind): void => {
    if (!task) return;
    const isRename = "rename" in task;
    draft.set({
      steps: isRename ? renameStep(steps, task.rename, name) : addStep(steps, name, kind, task.after || undefined),
    });
    navigate(pathOf(draft.stored.id, name), { replace: isRename });
    setTask(undefined);
  };
  return (
    <div class="workflows-builder">
      <div class="workflows-stage">
        <Graph draft={draft} selected={step?.name ?? START} onAdd={(after) => setTask({ after })} />
        {!draft.isLocked && (
          <Button icon={Plus} onClick={() => setTask({ after: steps.at(-1)?.name ?? START })}>
            Add step
          </Button>
        )}
      </div>
      <section
        key={step?.name}
        class="workflows-inspector"
        aria-label={step ? `Step ${step.name}` : "Inputs and settings"}
      >
        <ReadOnly when={draft.isLocked}>
          {step ? (
            <StepPage draft={draft} step={step} onRename={() => setTask({ rename: step.name })} />
          ) : (
            <Settings draft={draft} />
          )}
        </ReadOnly>
      </section>
      {task && (
        <NameDialog
          steps={steps}
          current={"rename" in task ? task.rename : undefined}
          onDone={finish}
          onClose={() => setTask(undefined)}
        />
      )}
    </div>
  );
}

interface NameProps {
  steps: Step[];
  /** Undefined for a new step. */
  current: string | undefined;
  onDone(name: string, kind: Kind): void;
  onClose(): void;
}

function NameDialog({ steps, current, onDone, onClose }: NameProps): JSX.Element {
  const form = useForm({ name: current ?? "", kind: "deterministic" as Kind });
  const submit = async (): Promise<void> => {
    const name = form.values.name.trim();
    if (!STEP_NAME.test(name)) throw new ApiError(400, "Use letters, digits, spaces, _ and -.", "name");
    if (name !== current && steps.some((step) => step.name === name))
      throw new ApiError(400, "Another step has this name.", "name");
    onDone(name, form.values.kind);
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit">
        {current ? "Rename" : "Add"}
      </Button>
    </>
  );
  const kinds = Object.entries(KINDS).map(([value, kind]) => ({ ...kind, value: value as Kind }));
  return (
    <Dialog title={current ? `Rename ${current}` : "New step"} onSubmit={submit} {...{ form, footer, onClose }}>
      <TextField
        label="Name"
        required
        autofocus
        mono
        placeholder="fetch"
        hint="Later steps read its output by this name."
        {...form.bind("name")}
      />
      {!current && (
        <div class="workflows-kinds">
          <ChoiceField<Kind> label="Kind" options={kinds} {...form.bind("kind")} />
        </div>
      )}
    </Dialog>
  );
}
