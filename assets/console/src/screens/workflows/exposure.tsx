import { Pencil, Plug } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, can, refresh, type Schemas } from "@/api";
import { sameJson } from "@/lib";
import { Badge, Badges, Button, Card, confirm, Empty, Facts, Notice, Panel, TextField, toast, useForm } from "@/ui";
import type { Stored } from "./draft";
import { InputsEditor } from "./settings";

const MAX_TOOL_NAME = 48;

interface ExposureProps {
  workflow: Stored;
  /** Those of its latest version. */
  inputs: Schemas["WorkflowInput"][];
}

export function Exposure({ workflow, inputs }: ExposureProps): JSX.Element {
  const { id, expose, declared, publishedVersion, defaultAgent } = workflow;
  const [isEditing, setEditing] = useState(false);
  const mayChange = can("exposeWorkflow") && !declared && publishedVersion !== null;
  const withdraw = (): Promise<boolean> =>
    confirm({
      title: `Withdraw run_${expose?.toolName}?`,
      text: "Agents can no longer start this workflow. Runs under way go on.",
      action: "Withdraw",
      danger: true,
      run: () => call("withdrawWorkflow", { id }),
    });
  const actions = expose && mayChange && (
    <>
      <Button kind="ghost" small onClick={withdraw}>
        Withdraw
      </Button>
      <Button small icon={Pencil} onClick={() => setEditing(true)}>
        Edit
      </Button>
    </>
  );
  return (
    <Card title="MCP tool" description="Lets agents find and run its latest version." actions={actions}>
      {expose && !defaultAgent && (
        <Notice tone="warning">Calls fail until a version with a default agent is published.</Notice>
      )}
      {expose ? (
        <Facts
          items={{
            Name: (
              <Badge mono tone="accent">
                run_{expose.toolName}
              </Badge>
            ),
            "What it does": expose.description,
            Inputs: (
              <Badges
                mono
                max={20}
                none="None"
                items={expose.inputs.map(({ name, required }) => (required ? name : `${name}?`))}
              />
            ),
          }}
        />
      ) : (
        <Empty
          compact
          icon={Plug}
          title="Not exposed"
          action={mayChange && <Button onClick={() => setEditing(true)}>Expose</Button>}
        >
          {publishedVersion === null
            ? "Publish it first."
            : "Each call runs as the person behind the agent, with their rights."}
        </Empty>
      )}
      {isEditing && <ExposurePanel {...{ workflow, inputs }} onClose={() => setEditing(false)} />}
    </Card>
  );
}

function ExposurePanel({ workflow, inputs, onClose }: ExposureProps & { onClose(): void }): JSX.Element {
  const { id, name, description, expose } = workflow;
  const [known, setKnown] = useState(expose);
  const words = name.toLowerCase().match(/[a-z][a-z\d]*/g) ?? [];
  const form = useForm(
    expose ?? {
      toolName: words.join("_").slice(0, MAX_TOOL_NAME),
      description,
      inputs: inputs.map(({ name, description, required }) => ({ name, description, required })),
    },
  );
  const save = async (): Promise<void> => {
    const { expose: newest, version } = await call("getWorkflow", { id });
    if (!sameJson(newest, known)) {
      setKnown(newest);
      refresh();
      throw new Error("Someone has changed this since you opened it. Save again to replace their change.");
    }
    await call("exposeWorkflow", { id, body: { ...form.values, version } });
    onClose();
    toast.success(`Agents can now call run_${form.values.toolName}`);
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy}>
        {expose ? "Save" : "Expose workflow"}
      </Button>
    </>
  );
  return (
    <Panel title="MCP tool" subtitle={name} onSubmit={save} {...{ form, footer, onClose }}>
      <TextField
        label="Tool name"
        required
        mono
        autofocus
        hint={`Agents see run_${form.values.toolName}.`}
        {...form.bind("toolName")}
      />
      <TextField
        label="What it does"
        required
        rows={3}
        hint="Agents read this to decide when to call it. Write it for them."
        {...form.bind("description")}
      />
      <InputsEditor
        description="A call with any other input is refused."
        value={form.values.inputs}
        errorOf={form.errorAt}
        onChange={(next) => form.set({ inputs: next })}
      />
    </Panel>
  );
}
