import { ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { classes } from "@/lib";

interface PageProps {
  title: string;
  description?: ComponentChildren;
  /** The list that this page belongs to. */
  parent?: { label: string; href: string };
  /** Beside the title. */
  badges?: ComponentChildren;
  actions?: ComponentChildren;
  /** `narrow` is for reading and for forms. `full` fills the window, for a canvas or a chat. */
  width?: "narrow" | "wide" | "full";
  children?: ComponentChildren;
}

/** The root of every screen. It stacks its children. */
export function Page({
  title,
  description,
  parent,
  badges,
  actions,
  width = "wide",
  children,
}: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Toolgate`;
  }, [title]);
  return (
    <div class={`page page-${width}`}>
      <header class="page-header">
        <div class="page-heading">
          {parent && (
            <a class="page-parent" href={parent.href}>
              {parent.label}
              <ChevronRight />
            </a>
          )}
          <div class="row wrap">
            <h1>{title}</h1>
            {badges}
          </div>
          {description && <p class="muted">{description}</p>}
        </div>
        {actions && <div class="row wrap">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title?: ComponentChildren;
  description?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

function Heading({ title, description, actions }: SectionProps): JSX.Element | null {
  if (!title) return null;
  return (
    <div class="section-heading">
      <div class="grow">
        <h2>{title}</h2>
        {description && <p class="muted">{description}</p>}
      </div>
      {actions}
    </div>
  );
}

/** A box. With `flush`, a table or a list in it reaches its edges. */
export function Card({ flush, children, ...heading }: SectionProps & { flush?: boolean }): JSX.Element {
  return (
    <section class={classes("card", flush && "flush")}>
      <Heading {...heading} />
      {children}
    </section>
  );
}

/** A titled part of a page or a panel, without a box. */
export function Section({ children, ...heading }: SectionProps): JSX.Element {
  return (
    <section class="section">
      <Heading {...heading} />
      {children}
    </section>
  );
}

/** What most people can skip, such as advanced settings. */
export function Disclosure(props: {
  title: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <details class="disclosure" open={props.open}>
      <summary>
        <ChevronRight />
        {props.title}
      </summary>
      <div class="stack">{props.children}</div>
    </details>
  );
}

/** Terms and their values. One without a value is left out. */
export function Facts({ items }: { items: Record<string, ComponentChildren> }): JSX.Element {
  const shown = Object.entries(items).filter(([, value]) => value || value === 0);
  return (
    <dl class="facts">
      {shown.map(([term, value]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface ListRowProps {
  icon?: LucideIcon;
  title: ComponentChildren;
  detail?: ComponentChildren;
  href?: string;
  /** At the end of the row. */
  children?: ComponentChildren;
}

/** One row of a short list in a flush card. */
export function ListRow({ icon: Icon, title, detail, href, children }: ListRowProps): JSX.Element {
  const Tag = href ? "a" : "div";
  return (
    <Tag class="list-row" href={href}>
      {Icon && (
        <span class="icon-tile">
          <Icon />
        </span>
      )}
      <div class="grow">
        <div class="strong truncate">{title}</div>
        {detail && <div class="muted small">{detail}</div>}
      </div>
      {children}
    </Tag>
  );
}
