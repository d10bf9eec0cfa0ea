import { Ellipsis, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useId, useRef } from "preact/hooks";
import { classes } from "@/lib";
import { toast } from "./toast";

const GAP = 4;

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  danger?: boolean;
  /** A failure becomes a toast. */
  onClick(): unknown;
}

interface MenuProps {
  label: string;
  /** One that is `false` is left out. */
  items: readonly (MenuItem | false)[];
  /** What the button shows, if not three dots. */
  children?: ComponentChildren;
  class?: string;
}

export function Menu({ label, items, children, class: className }: MenuProps): JSX.Element | null {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const shown = items.filter((item) => item !== false);
  if (shown.length === 0) return null;
  // It opens towards the middle of the window, where there is room.
  const place = (button: DOMRect): void => {
    const [isLow, isRight] = [button.top > innerHeight / 2, button.left > innerWidth / 2];
    const [top, bottom] = isLow
      ? ["auto", `${innerHeight - button.top + GAP}px`]
      : [`${button.bottom + GAP}px`, "auto"];
    const [left, right] = isRight ? ["auto", `${innerWidth - button.right}px`] : [`${button.left}px`, "auto"];
    menu.current?.style.setProperty("inset", `${top} ${right} ${bottom} ${left}`);
  };
  const press = (event: KeyboardEvent): void => {
    const item = event.target as HTMLElement;
    if (event.key === "Escape") menu.current?.hidePopover();
    else if (event.key === "ArrowDown") (item.nextElementSibling as HTMLElement | null)?.focus();
    else if (event.key === "ArrowUp") (item.previousElementSibling as HTMLElement | null)?.focus();
    else return;
    event.preventDefault();
  };
  const choose = async (item: MenuItem): Promise<unknown> => {
    menu.current?.hidePopover();
    return item.onClick();
  };
  return (
    <>
      <button
        type="button"
        class={className ?? (children ? "button secondary" : "button ghost small square")}
        aria-label={children ? undefined : label}
        title={label}
        aria-haspopup="menu"
        popovertarget={id}
        onClick={(event) => place(event.currentTarget.getBoundingClientRect())}
      >
        {children ?? <Ellipsis />}
      </button>
      <div
        ref={menu}
        id={id}
        class="popup"
        popover="auto"
        role="menu"
        onKeyDown={press}
        onToggle={() => menu.current?.querySelector("button")?.focus()}
      >
        {shown.map((item) => (
          <button
            key={item.label}
            type="button"
            role="menuitem"
            class={classes("popup-item", item.danger && "danger")}
            onClick={() => choose(item).catch(toast.error)}
          >
            {item.icon && <item.icon />}
            {item.label}
          </button>
        ))}
      </div>
    </>
  );
}
