// What a run waits for, each with the way to end the wait.
import { Clock, GitBranch, type LucideIcon, MessageCircleQuestion, ShieldCheck, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "@/api";
import { formatRelative, plural } from "@/lib";
import { Button, Notice, ResolveDialog } from "@/ui";
import type { Run } from "./run";

type Wait = Schemas["RunWait"];

const MAX_SHOWN = 5;
const REASONS: Record<Wait["reason"], { title: string; icon: LucideIcon; action?: string }> = {
  operator: { title: "has a call whose outcome is unknown", icon: TriangleAlert, action: "Resolve" },
  clarification: { title: "has a question", icon: MessageCircleQuestion, action: "Answer" },
  approval: { title: "needs a yes", icon: ShieldCheck, action: "Review" },
  step_up: { title: "needs its user to confirm who they are", icon: ShieldCheck, action: "Confirm" },
  child: { title: "waits for a child run", icon: GitBranch },
  rate_limit: { title: "waits for a rate limit", icon: Clock },
  retry: { title: "will be tried again", icon: Clock },
};

export function Waits({ run, mayControl }: { run: Run; mayControl: boolean }): JSX.Element {
  const [resolving, setResolving] = useState<Wait>();
  const actionOf = (wait: Wait): JSX.Element | false => {
    const { reason, id, url } = wait;
    const { action } = REASONS[reason];
    if (reason === "child")
      return (
        <Button small href={`/runs/${id}`}>
          Open
        </Button>
      );
    if (reason === "operator")
      return (
        mayControl && (
          <Button small kind="primary" onClick={() => setResolving(wait)}>
            {action}
          </Button>
        )
      );
    const target = reason === "step_up" ? { href: url ?? "", target: "_self" } : { href: `/inbox/${id}` };
    return (
      action !== undefined && (
        <Button small kind="primary" {...target}>
          {action}
        </Button>
      )
    );
  };
  return (
    <>
      {run.waits.slice(0, MAX_SHOWN).map((wait) => {
        const { title, icon, action } = REASONS[wait.reason];
        return (
          <Notice
            key={`${wait.step} ${wait.id}`}
            tone={action ? "warning" : "info"}
            icon={icon}
            title={`The step "${wait.step}" ${title}`}
            action={actionOf(wait)}
          >
            {wait.message} {!action && wait.until && `It goes on ${formatRelative(wait.until)}.`}
          </Notice>
        );
      })}
      {run.waits.length > MAX_SHOWN && <p class="muted">And {plural(run.waits.length - MAX_SHOWN, "more wait")}.</p>}
      {resolving && <ResolveDialog runId={run.id} wait={resolving} onClose={() => setResolving(undefined)} />}
    </>
  );
}
