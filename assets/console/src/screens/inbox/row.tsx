import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";

const MAX_GIST_LENGTH = 200;

interface RowProps {
  href: string;
  icon: LucideIcon;
  title: ComponentChildren;
  origin: string;
  gist?: string | undefined;
  /** At its end, one above the other. */
  children: ComponentChildren;
}

export function InboxRow({ href, icon: Icon, title, origin, gist, children }: RowProps): JSX.Element {
  return (
    <a class="list-row inbox-row" href={href}>
      <span class="icon-tile">
        <Icon />
      </span>
      <div class="grow">
        <div class="strong truncate">{title}</div>
        {gist && <div class="small truncate">{gist.slice(0, MAX_GIST_LENGTH)}</div>}
        <div class="muted small truncate">{origin}</div>
      </div>
      <div class="inbox-marks small">{children}</div>
    </a>
  );
}
