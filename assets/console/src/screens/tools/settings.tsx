// Editing a tool. An edit lies over what was imported, and can be undone field by field.
import { Lock, Undo2 } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { ApiError, type Body, call, can, refresh, type Schemas } from "@/api";
import { request } from "@/api/client";
import { describeDependents } from "@/catalog";
import { type JsonObject, sameJson } from "@/lib";
import {
  Button,
  CodeField,
  Conflict,
  confirm,
  Diff,
  type FormOf,
  JsonField,
  Notice,
  ReadOnly,
  SwitchField,
  TextField,
  toast,
  useForm,
} from "@/ui";

type Tool = Schemas["Tool"];
const EDITABLE = [
  "name",
  "status",
  "description",
  "inputSchema",
  "scope",
  "method",
  "path",
  "selection",
  "safeToRepeat",
] as const;
type Editable = Pick<Tool, (typeof EDITABLE)[number]>;

const editableOf = (tool: Tool) => Object.fromEntries(EDITABLE.map((name) => [name, tool[name]])) as Editable;

interface ToolEditor {
  form: FormOf<Editable>;
  /** The version that the edits began from. */
  base: Tool;
  mayEdit: boolean;
  save(): Promise<void>;
  /** Continues from `newer`, with `kept` on top of it: by default, the unsaved edits. */
  rebase(newer: Tool, kept?: JsonObject): void;
}

export function useToolEditor(tool: Tool): ToolEditor {
  const [base, setBase] = useState(tool);
  const form = useForm(editableOf(tool));
  const changes = Object.fromEntries(
    Object.entries(form.values).filter(([name, value]) => !sameJson(value, base[name as keyof Editable])),
  );
  const rebase = (from: Tool, kept: JsonObject = changes): void => {
    setBase(from);
    form.reset(editableOf(from));
    form.set(kept);
  };
  const save = async (): Promise<void> => {
    if (!form.dirty) return;
    const saved = await call("updateTool", { id: tool.id, body: { ...changes, version: base.version } }).catch(
      (error) => {
        if (ApiError.from(error).status === 409) refresh();
        throw error;
      },
    );
    rebase(saved, {});
    toast.success(`Saved ${saved.name}`);
  };
  const mayEdit = can("updateTool") && (tool.tenant !== "*" || can("instance-admin"));
  return { form, base, mayEdit, save, rebase };
}

export async function deleteTool(tool: Tool, onDeleted: () => void): Promise<void> {
  const isDeleted = await confirm({
    title: `Delete ${tool.name}?`,
    text: "No import brings it back. To keep it from callers for now, disable it instead.",
    dependents: await describeDependents("listToolDependents", tool.id),
    action: "Delete tool",
    danger: true,
    run: () => request("deleteTool", { id: tool.id }),
  });
  if (!isDeleted) return;
  onDeleted();
  // Once the panel has gone, or it would ask for what was just deleted.
  setTimeout(refresh);
  toast.success(`Deleted ${tool.name}`);
}

export function ToolSettings({ tool, editor }: { tool: Tool; editor: ToolEditor }): JSX.Element {
  const { form, base, mayEdit, rebase } = editor;
  const undo = async (field: keyof Tool["edits"]): Promise<void> =>
    rebase(
      await call("updateTool", { id: tool.id, body: { [field]: null, version: base.version } as Body<"updateTool"> }),
    );
  const bind = <N extends keyof Tool["edits"]>(field: N, hint?: ComponentChildren) => ({
    ...form.bind(field),
    hint:
      base.edits[field] != null && mayEdit ? (
        <Button kind="ghost" small icon={Undo2} onClick={() => undo(field)}>
          Edited. Go back to the imported one
        </Button>
      ) : (
        hint
      ),
  });
  return (
    <ReadOnly when={!mayEdit}>
      {!mayEdit && <Notice icon={Lock}>You can see this tool, but not change it.</Notice>}
      {tool.version > base.version && !form.busy && (
        <Conflict noun="tool" onKeepMine={form.dirty && (() => rebase(tool))} onUseTheirs={() => rebase(tool, {})}>
          <Diff before={editableOf(base)} after={editableOf(tool)} />
        </Conflict>
      )}
      <SwitchField
        label="Enabled"
        hint="To clients, a disabled tool does not exist."
        value={form.values.status === "Active"}
        onChange={(isOn) => form.set({ status: isOn ? "Active" : "Inactive" })}
      />
      <div class="columns">
        <TextField label="Name" required mono {...bind("name", "Rules go on matching its first name too.")} />
        <TextField
          label="Scopes"
          mono
          placeholder="None"
          {...bind("scope", "A caller needs all of them. Separate them by spaces.")}
        />
      </div>
      <TextField
        label="Description"
        required
        rows={3}
        {...bind("description", "A model reads this to decide when to call it. Edits survive imports.")}
      />
      {base.path && (
        <div class="columns">
          <TextField label="Method" required mono {...bind("method")} />
          <TextField label="Path" required mono {...bind("path")} />
        </div>
      )}
      {base.selection && (
        <CodeField
          label="Selection"
          language="text"
          rows={4}
          {...bind("selection", "The fields that the query asks for.")}
        />
      )}
      <SwitchField
        label="Safe to repeat"
        {...bind(
          "safeToRepeat",
          "A run that cannot tell what became of a call sends it again, rather than wait for a person.",
        )}
      />
      <JsonField
        label="Input schema"
        {...bind("inputSchema", "Arguments are checked against it before any policy reads them.")}
      />
    </ReadOnly>
  );
}
