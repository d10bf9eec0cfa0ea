// One call's way through the pipeline: what each stage decided, and where it stopped.
import { Check, Clock, Eye, EyeOff, LoaderCircle, type LucideIcon, Minus, X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { Schemas } from "@/api";
import { formatDuration, sentenceCase } from "@/lib";
import { Badges, type Tone } from "./badge";
import "./trail.css";

type Decision = Schemas["Decision"];

export interface Look {
  tone: Tone;
  icon: LucideIcon;
  text: string;
}

const STAGES = {
  access: "Access",
  validation: "Arguments",
  policy: "Policies",
  hook: "Hooks",
  approval: "Approval",
  forward: "API",
  masking: "Masking",
};

const VERDICTS: Record<Decision["verdict"], Look> = {
  allow: { tone: "success", icon: Check, text: "Passed" },
  deny: { tone: "danger", icon: X, text: "Refused" },
  rate_limited: { tone: "danger", icon: X, text: "Over the limit" },
  step_up: { tone: "warning", icon: Clock, text: "Needs a stronger sign-in" },
  needs_approval: { tone: "warning", icon: Clock, text: "Needs approval" },
  noted: { tone: "info", icon: Eye, text: "Matched, and only recorded" },
  masked: { tone: "accent", icon: EyeOff, text: "Masked" },
};

interface TrailProps {
  decisions: Decision[];
  outcome: Schemas["Outcome"];
  /** Absent if the call was not forwarded. */
  upstreamMicros?: number | null;
}

export function DecisionTrail({ decisions, outcome, upstreamMicros }: TrailProps): JSX.Element {
  const stages = Object.keys(STAGES) as (keyof typeof STAGES)[];
  const wasForwarded = upstreamMicros != null;
  const reached =
    wasForwarded || outcome === "ok" ? stages.length : Math.max(...decisions.map((it) => stages.indexOf(it.stage)));
  const steps = stages.flatMap((stage, place) => {
    const own = decisions.filter((decision) => decision.stage === stage);
    if (own.length > 0) return own.map((decision, at) => <DecisionStep key={`${stage} ${at}`} decision={decision} />);
    if (stage === "forward" && wasForwarded) {
      const look = outcome === "ok" ? VERDICTS.allow : VERDICTS.deny;
      const text = `${outcome === "ok" ? "Answered in" : `${sentenceCase(outcome)} after`} ${formatDuration(upstreamMicros / 1000)}`;
      return <TrailStep key={stage} stage={STAGES[stage]} look={{ ...look, text }} />;
    }
    const text = place > reached ? "Not reached" : stage === "forward" ? "Not called" : "Nothing applies";
    return <TrailStep key={stage} stage={STAGES[stage]} look={{ tone: "neutral", icon: Minus, text }} />;
  });
  return (
    <ol class="trail" aria-label="Stages">
      {steps}
    </ol>
  );
}

function DecisionStep({ decision }: { decision: Decision }): JSX.Element {
  const { stage, verdict, rules = [], reason, hidden = {}, logs = [] } = decision;
  const counts = Object.entries(hidden).map(([detector, count]) => `${count} × ${detector}`);
  const look = { ...VERDICTS[verdict], ...(stage === "masking" && verdict === "allow" && { text: "Nothing to hide" }) };
  return (
    <TrailStep stage={STAGES[stage]} look={look} rules={rules}>
      {reason && <p class="muted">{reason}</p>}
      {counts.length > 0 && <p class="muted">{counts.join(", ")}</p>}
      {logs.length > 0 && <pre>{logs.join("\n")}</pre>}
    </TrailStep>
  );
}

interface StepProps {
  stage: string;
  look: Look;
  rules?: string[];
  children?: ComponentChildren;
}

/** One row of an `ol.trail`. */
export function TrailStep({ stage, look, rules = [], children }: StepProps): JSX.Element {
  return (
    <li class={`tone-${look.tone}`}>
      <span class="trail-mark">
        <look.icon class={look.icon === LoaderCircle ? "spin" : undefined} />
      </span>
      <span class="strong">{stage}</span>
      <div>
        <div class="row wrap">
          <span class="toned">{look.text}</span>
          {rules.length > 0 && <Badges items={rules} />}
        </div>
        {children}
      </div>
    </li>
  );
}
