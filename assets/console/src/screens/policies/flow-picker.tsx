// Choosing an approval flow, or making a simple one without leaving the policy.
import { Plus } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, useList } from "@/api";
import { useRoleNames } from "@/catalog";
import {
  type Binding,
  Button,
  Dialog,
  SelectField,
  SwitchField,
  TagsField,
  TextField,
  useForm,
  useReadOnly,
} from "@/ui";
import { describeSteps, SELF_APPROVAL } from "../approval-flows/wording";

export function FlowPicker(binding: Binding<string | null | undefined>): JSX.Element {
  const flows = useList("listApprovalFlows").data ?? [];
  const [isCreating, setCreating] = useState(false);
  const chosen = flows.find((flow) => flow.name === binding.value);
  return (
    <div class="field-with-action">
      <SelectField<string>
        label="Approval flow"
        required
        placeholder={flows.length > 0 ? "Choose one" : "There are none yet"}
        options={[...new Set(flows.map((flow) => flow.name))]}
        hint={chosen && `Approved by ${describeSteps(chosen.steps)}.`}
        {...binding}
      />
      {!useReadOnly() && (
        <Button icon={Plus} onClick={() => setCreating(true)}>
          New flow
        </Button>
      )}
      {isCreating && <NewFlow onCreated={binding.onChange} onClose={() => setCreating(false)} />}
    </div>
  );
}

function NewFlow({ onCreated, onClose }: { onCreated(name: string): void; onClose(): void }): JSX.Element {
  const form = useForm({ name: "", roles: ["admin"], allowSelfApproval: false });
  const create = async (): Promise<void> => {
    const { roles, ...rest } = form.values;
    onCreated((await call("createApprovalFlow", { body: { ...rest, steps: [{ roles }] } })).name);
    onClose();
  };
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy}>
        Create flow
      </Button>
    </>
  );
  return (
    <Dialog
      title="New approval flow"
      subtitle="You can add steps and notifications later."
      onSubmit={create}
      {...{ form, footer, onClose }}
    >
      <TextField label="Name" required autofocus placeholder="managers" {...form.bind("name")} />
      <TagsField
        label="Anyone with one of these roles approves"
        required
        suggestions={useRoleNames()}
        {...form.bind("roles")}
      />
      <SwitchField {...SELF_APPROVAL} {...form.bind("allowSelfApproval")} />
    </Dialog>
  );
}
