import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-preact";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { createStore, useStore } from "@/lib";

const ICONS = { success: CircleCheck, warning: TriangleAlert, danger: CircleAlert };
const SECONDS = { success: 3, warning: 10, danger: 10 };
const MAX_TOASTS = 4;

interface Toast {
  id: number;
  tone: keyof typeof ICONS;
  text: string;
}

const toasts = createStore<Toast[]>([]);
let lastId = 0;

function show(tone: Toast["tone"], text: string): void {
  const id = ++lastId;
  toasts.set([...toasts.get(), { id, tone, text }].slice(-MAX_TOASTS));
  setTimeout(() => toasts.set(toasts.get().filter((other) => other.id !== id)), SECONDS[tone] * 1000);
}

export const toast = {
  success: (text: string): void => show("success", text),
  warning: (text: string): void => show("warning", text),
  error: (error: unknown): void => show("danger", error instanceof Error ? error.message : String(error)),
};

export function Toasts(): JSX.Element {
  const shown = useStore(toasts);
  const region = useRef<HTMLDivElement>(null);
  // Whatever entered the top layer last is on top, and a panel may have opened since.
  useLayoutEffect(() => {
    if (shown.length > 0) region.current?.togglePopover(false);
    region.current?.togglePopover(true);
  }, [shown]);
  return (
    <div class="toasts" popover="manual" role="status" ref={region}>
      {shown.map(({ id, tone, text }) => {
        const Icon = ICONS[tone];
        return (
          <div key={id} class={`toast tone-${tone}`}>
            <Icon />
            {text}
          </div>
        );
      })}
    </div>
  );
}
