import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { Badge, type Tone } from "@/ui";
import { needsUpload, type Resource } from "./kinds";

type Health = Schemas["ResourceHealth"];

function stateOf(resource: Resource, health: Health): [Tone, string] {
  if (resource.status !== "Active") return ["neutral", "Inactive"];
  if (health.importing) return ["info", "Importing"];
  if (health.problem) return ["danger", "Cannot be read"];
  if (health.hasPendingChanges) return ["warning", "Changes to review"];
  return health.importedAt
    ? ["success", needsUpload(resource) ? "Imported" : "Up to date"]
    : ["neutral", "Not imported"];
}

export function HealthBadge({
  resource,
  health,
}: {
  resource: Resource;
  health: Health | undefined;
}): JSX.Element | null {
  if (!health) return null;
  const [tone, text] = stateOf(resource, health);
  return (
    <Badge dot tone={tone} title={health.problem ?? undefined}>
      {text}
    </Badge>
  );
}
