import type { LucideIcon } from "lucide-preact";
import type { JSX } from "preact";
import { formatNumber } from "@/lib";

export interface Tab<T extends string> {
  value: T;
  label: string;
  icon?: LucideIcon;
  count?: number;
}

interface TabsProps<T extends string> {
  label: string;
  /** One that is `false` is left out. */
  tabs: readonly (Tab<T> | false)[];
  value: string;
  onChange(value: T): void;
  /** Draws a small switch, for a filter or a range. */
  segmented?: boolean;
}

/** Keep `value` in the address, with `useParam`, so that a tab can be linked to. */
export function Tabs<T extends string>({ label, tabs, value, onChange, segmented }: TabsProps<T>): JSX.Element {
  const move = ({ key, target }: KeyboardEvent): void => {
    const tab = target as HTMLElement;
    const next = key === "ArrowRight" ? tab.nextElementSibling : key === "ArrowLeft" && tab.previousElementSibling;
    if (!(next instanceof HTMLElement)) return;
    next.focus();
    next.click();
  };
  const shown = tabs.filter((tab) => tab !== false);
  const reachable = shown.find((tab) => tab.value === value) ?? shown[0];
  return (
    <div class={segmented ? "segmented" : "tabs"} role="tablist" aria-label={label} onKeyDown={move}>
      {shown.map((tab) => (
        <button
          key={tab.value}
          type="button"
          role="tab"
          aria-selected={tab.value === value}
          tabIndex={tab === reachable ? 0 : -1}
          onClick={() => onChange(tab.value)}
        >
          {tab.icon && <tab.icon />}
          {tab.label}
          {tab.count !== undefined && <span class="count">{formatNumber(tab.count)}</span>}
        </button>
      ))}
    </div>
  );
}
