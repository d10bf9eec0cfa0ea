import { Check, X } from "lucide-preact";
import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { Badge } from "@/ui";

/** The access stage's decision, on one line. */
export function AccessReason({
  decision: { verdict, rules = [], reason },
}: {
  decision: Schemas["Decision"];
}): JSX.Element {
  const named = rules.map((rule) => `“${rule}”`).join(", ");
  const isAllowed = verdict === "allow";
  const why = named ? `${isAllowed ? "Meets" : "Does not meet"} the rule ${named}.` : reason;
  return (
    <span class="row">
      <span class="access-verdict">
        <Badge tone={isAllowed ? "success" : "neutral"} icon={isAllowed ? Check : X}>
          {isAllowed ? "Can call" : "Cannot"}
        </Badge>
      </span>
      <span class="muted truncate" title={why ?? undefined}>
        {why}
      </span>
    </span>
  );
}
