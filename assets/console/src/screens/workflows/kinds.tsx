import { Braces, type LucideIcon, Sparkles, Wrench } from "lucide-preact";
import type { JSX } from "preact";
import type { Schemas } from "@/api";
import { Badge, type Tone } from "@/ui";

export type Kind = Schemas["StepKind"];

export const KINDS: Record<Kind, { label: string; description: string; icon: LucideIcon; tone: Tone }> = {
  deterministic: { label: "Deterministic", description: "Calls tools in order.", icon: Wrench, tone: "info" },
  script: { label: "Script", description: "Reshapes data in JavaScript.", icon: Braces, tone: "warning" },
  model: { label: "Model", description: "Lets a model think and call tools.", icon: Sparkles, tone: "accent" },
};

export function KindTile({ kind }: { kind: Kind }): JSX.Element {
  const { icon: Icon, tone, label } = KINDS[kind];
  return (
    <span class={`icon-tile tone-${tone}`} title={`${label} step`}>
      <Icon />
    </span>
  );
}

export function StatusBadges(props: { publishedVersion: number | null; hasUnpublishedChanges: boolean }): JSX.Element {
  if (props.publishedVersion === null) return <Badge dot>Draft</Badge>;
  return (
    <>
      <Badge dot tone="success">
        Version {props.publishedVersion}
      </Badge>
      {props.hasUnpublishedChanges && <Badge tone="warning">Unpublished changes</Badge>}
    </>
  );
}
