import { Check, Clock, Minus } from "lucide-preact";
import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { type Look, Section, TrailStep } from "@/ui";
import { describeStep } from "../approval-flows/wording";

function lookOf(step: Schemas["StepStanding"]): Look {
  const { approvedBy, minApprovals, open } = step;
  if (approvedBy.length >= minApprovals)
    return { tone: "success", icon: Check, text: `Approved by ${approvedBy.join(", ")}` };
  if (!open) return { tone: "neutral", icon: Minus, text: describeStep(step) };
  return { tone: "warning", icon: Clock, text: `Waits for ${describeStep(step)}` };
}

/** Who has approved, and whose turn it is. */
export function Standing({ flow }: { flow: Schemas["FlowStanding"] }): JSX.Element {
  return (
    <Section
      title={`Approval flow “${flow.name}”`}
      description={flow.approvedByTimeout && "Its time ran out, which this flow takes for a yes."}
    >
      <ol class="trail">
        {flow.steps.map((step, at) => (
          <TrailStep key={at} stage={`Step ${at + 1}`} look={lookOf(step)}>
            {step.open && step.approvedBy.length > 0 && <p class="muted">So far: {step.approvedBy.join(", ")}</p>}
          </TrailStep>
        ))}
      </ol>
    </Section>
  );
}
