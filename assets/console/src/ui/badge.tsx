import { FileLock, type LucideIcon, Share2 } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { classes, formatRelative, formatTime } from "@/lib";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger" | "info";

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Marks it as a state. */
  dot?: boolean;
  mono?: boolean;
  title?: string;
  children: ComponentChildren;
}

export function Badge({ tone = "neutral", icon: Icon, dot, mono, title, children }: BadgeProps): JSX.Element {
  return (
    <span class={classes("badge", `tone-${tone}`, dot && "dot", mono && "mono")} title={title}>
      {Icon && <Icon />}
      <span class="truncate">{children}</span>
    </span>
  );
}

interface BadgesProps {
  items: readonly string[];
  max?: number;
  mono?: boolean;
  /** Lets them take several lines. */
  wrap?: boolean;
  /** Shown if there are none. */
  none?: string;
}

/** The first few of a list, and a count of the rest. */
export function Badges({ items, max = 3, mono, wrap, none = "—" }: BadgesProps): JSX.Element {
  if (items.length === 0) return <span class="muted">{none}</span>;
  return (
    <span class={classes("badges", wrap && "wrap")}>
      {items.slice(0, max).map((item) => (
        <Badge key={item} mono={mono}>
          {item}
        </Badge>
      ))}
      {items.length > max && (
        <span class="muted small" title={items.slice(max).join(", ")}>
          +{items.length - max}
        </span>
      )}
    </span>
  );
}

/** Says that the config file owns an entry, or that every tenant shares it. */
export function Ownership({ entry }: { entry: { declared: boolean; tenant: string } }): JSX.Element {
  return (
    <>
      {entry.declared && (
        <Badge icon={FileLock} title="The config file declares this, so it is read-only here.">
          Config
        </Badge>
      )}
      {entry.tenant === "*" && <Badge icon={Share2}>Shared</Badge>}
    </>
  );
}

export function Avatar({ name }: { name: string }): JSX.Element {
  const colour = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 5;
  return (
    <span class="avatar" style={{ "--tone": `var(--series-${colour + 1})` }} aria-hidden="true">
      {name.match(/[\p{L}\d]/u)?.[0].toUpperCase()}
    </span>
  );
}

/** "5m ago", with the whole time as its tooltip. */
export function Time({ value, none = "—" }: { value: string | null | undefined; none?: string }): JSX.Element {
  if (!value) return <span class="muted">{none}</span>;
  return (
    <time dateTime={value} title={formatTime(value)}>
      {formatRelative(value)}
    </time>
  );
}
