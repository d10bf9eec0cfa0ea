import { CircleAlert, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { Notice } from "@/ui";
import { type Problem, pathOf } from "./draft";

/** Errors are shown at their fields, and warnings above them. */
export function Warnings({ problems }: { problems: Problem[] }): JSX.Element | null {
  const messages = new Set(problems.filter(({ severity }) => severity === "warning").map(({ message }) => message));
  if (messages.size === 0) return null;
  return (
    <Notice tone="warning">
      {[...messages].map((message) => (
        <p key={message}>{message}</p>
      ))}
    </Notice>
  );
}

/** Each leads to where it is. */
export function ProblemList({
  id,
  problems,
  onLeave,
}: {
  id: string;
  problems: Problem[];
  onLeave(): void;
}): JSX.Element {
  return (
    <ul class="workflows-rows" aria-label="Problems">
      {problems.map(({ severity, step, field, message }) => (
        <li key={field + message}>
          <a class="workflows-problem" href={pathOf(id, step)} onClick={onLeave}>
            {severity === "error" ? (
              <CircleAlert class="toned tone-danger" />
            ) : (
              <TriangleAlert class="toned tone-warning" />
            )}
            <span class="grow">
              {step && <span class="strong">{step}: </span>}
              {message}
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}
