import { Zap } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Schemas } from "@/api";
import { formatDuration, formatNumber } from "@/lib";
import { Button, Notice, type Tone } from "@/ui";

function verdict(trial: Schemas["ModelTrial"]): [Tone, string, string] {
  const answered = `It answered in ${formatDuration(trial.milliseconds)}`;
  if (trial.error) return ["danger", "It did not answer", trial.error];
  if (trial.dimensions) return ["success", answered, `Its vectors have ${formatNumber(trial.dimensions)} dimensions.`];
  if (trial.callsTools) return ["success", answered, "It calls tools."];
  return ["warning", answered, "It did not call the test's tool, so it may be good only for steps without tools."];
}

/** Tests the model as it is saved. */
export function Trial({ id, isEdited }: { id: string; isEdited: boolean }): JSX.Element {
  const [trial, setTrial] = useState<Schemas["ModelTrial"]>();
  const idle = isEdited
    ? "Save your changes to test them."
    : "Send one small request, to check the address and the key.";
  const [tone, title, text] = trial && !isEdited ? verdict(trial) : [undefined, undefined, idle];
  const button = (
    <Button small disabled={isEdited} onClick={async () => setTrial(await call("testModel", { id }))}>
      Test this model
    </Button>
  );
  return (
    <div aria-live="polite">
      <Notice {...{ tone, title }} icon={tone ? undefined : Zap} action={button}>
        {text}
      </Notice>
    </div>
  );
}
