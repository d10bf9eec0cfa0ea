// What stands in for content that is absent, late or refused.
import { CircleAlert, CircleCheck, Info, Lock, type LucideIcon, SearchX, TriangleAlert } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import type { ApiError, Query } from "@/api";
import { classes } from "@/lib";
import type { Tone } from "./badge";
import { Button } from "./button";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What the thing is for, in a sentence. */
  children?: ComponentChildren;
  action?: ComponentChildren;
  /** For inside a card or a panel. */
  compact?: boolean;
}

export function Empty({ icon: Icon, title, children, action, compact }: EmptyProps): JSX.Element {
  return (
    <div class={classes("empty", compact && "compact")}>
      <span class="icon-tile">
        <Icon />
      </span>
      <p class="empty-title">{title}</p>
      {children && <p class="muted">{children}</p>}
      {action && <div class="row">{action}</div>}
    </div>
  );
}

export function Loading({ rows = 4 }: { rows?: number }): JSX.Element {
  return (
    <div class="loading" role="status" aria-label="Loading">
      {Array.from({ length: rows }, (_, row) => (
        <span key={row} />
      ))}
    </div>
  );
}

export function Failed({ error, retry }: { error: ApiError; retry?: () => void }): JSX.Element {
  if (error.status === 404)
    return (
      <Empty icon={SearchX} title="There is nothing here">
        {error.message}
      </Empty>
    );
  if (error.status === 403)
    return (
      <Empty icon={Lock} title="You cannot see this">
        {error.message}
      </Empty>
    );
  return (
    <Empty icon={CircleAlert} title="That did not load" action={retry && <Button onClick={retry}>Try again</Button>}>
      {error.message}
    </Empty>
  );
}

/** Draws `children` with a query's data, and until then says that it is loading or has failed. */
export function Loaded<T>({
  query,
  children,
}: {
  query: Query<T>;
  children: (data: T) => ComponentChildren;
}): JSX.Element {
  const { data, error, reload } = query;
  if (data === undefined) return error ? <Failed error={error} retry={reload} /> : <Loading />;
  return (
    <>
      {error && error.status !== 404 && (
        <Notice
          tone="warning"
          title="This may be out of date"
          action={
            <Button small onClick={reload}>
              Try again
            </Button>
          }
        >
          {error.message}
        </Notice>
      )}
      {children(data)}
    </>
  );
}

const NOTICE_ICONS: Partial<Record<Tone, LucideIcon>> = {
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: string;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Notice({ tone = "neutral", icon, title, action, children }: NoticeProps): JSX.Element {
  const Icon = icon ?? NOTICE_ICONS[tone] ?? Info;
  return (
    <div class={`notice tone-${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div class="grow">
        {title && <p class="strong">{title}</p>}
        {children}
      </div>
      {action}
    </div>
  );
}
