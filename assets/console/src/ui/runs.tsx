// What every screen that shows runs has in common.
import { CircleX, RotateCw, SkipForward } from "lucide-preact";
import type { JSX } from "preact";
import { type Body, call, type Schemas } from "@/api";
import { Badge, type Tone } from "./badge";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { JsonField } from "./editor";
import { ChoiceField, type Option } from "./fields";
import { useForm } from "./form";

export const RUN_STATES: Record<Schemas["RunState"], { label: string; tone: Tone }> = {
  Queued: { label: "Queued", tone: "neutral" },
  Running: { label: "Running", tone: "info" },
  WaitingForConfirmation: { label: "Needs confirmation", tone: "warning" },
  WaitingForClarification: { label: "Needs an answer", tone: "warning" },
  WaitingForOperator: { label: "Outcome unknown", tone: "warning" },
  Completed: { label: "Completed", tone: "success" },
  Failed: { label: "Failed", tone: "danger" },
  Cancelled: { label: "Cancelled", tone: "neutral" },
};

export function RunState({ state }: { state: Schemas["RunState"] }): JSX.Element {
  return (
    <Badge dot tone={RUN_STATES[state].tone}>
      {RUN_STATES[state].label}
    </Badge>
  );
}

type Resolution = Body<"resolveRun">["action"];

const RESOLUTIONS: Option<Resolution>[] = [
  { value: "skip", label: "It took effect", description: "Go on without sending it again.", icon: SkipForward },
  { value: "retry", label: "It did not", description: "Send it again, with the same idempotency key.", icon: RotateCw },
  { value: "fail", label: "Give up", description: "Fail the run, and send nothing.", icon: CircleX },
];

interface ResolveProps {
  runId: string;
  /** One whose reason is `operator`. */
  wait: Schemas["RunWait"];
  onClose(): void;
}

/** Asks what became of a call. Nothing is chosen at first, since either guess could do harm. */
export function ResolveDialog({ runId, wait, onClose }: ResolveProps): JSX.Element {
  const form = useForm<{ action?: Resolution; result?: unknown }>({});
  const { action, result } = form.values;
  const resolve = async (): Promise<void> => {
    if (!action) return;
    await call("resolveRun", {
      id: runId,
      body: { action, key: wait.id, result: action === "skip" ? result : undefined },
    });
    onClose();
  };
  const footer = (
    <>
      <Button onClick={onClose}>Not now</Button>
      <Button kind="primary" type="submit" disabled={!action} busy={form.busy}>
        Resolve
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title="What became of this call?"
      subtitle={wait.message}
      onClose={onClose}
      form={form}
      onSubmit={resolve}
      footer={footer}
    >
      <ChoiceField<Resolution> label="What you found" hideLabel options={RESOLUTIONS} {...form.bind("action")} />
      {action === "skip" && (
        <JsonField
          label="Its result"
          hint="What later steps get from the call. Leave it empty for null."
          rows={3}
          {...form.bind("result")}
        />
      )}
    </Dialog>
  );
}
