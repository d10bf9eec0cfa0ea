import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { classes } from "@/lib";
import { toast } from "./toast";

const COPIED_MILLISECONDS = 1500;

export interface ButtonProps {
  kind?: "primary" | "secondary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  /** Makes it a link. */
  href?: string;
  /** `_self` for a page that the server renders. */
  target?: string;
  type?: "button" | "submit";
  disabled?: boolean;
  busy?: boolean;
  /** If this returns a promise, the button is busy until it settles, and a failure becomes a toast. */
  onClick?: () => unknown;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps): JSX.Element {
  const { kind = "secondary", small, label, href, target, type = "button", disabled, onClick, children } = props;
  const [isWorking, setWorking] = useState(false);
  const busy = props.busy || isWorking;
  const Icon = busy ? LoaderCircle : props.icon;
  const shared = {
    class: classes("button", kind, small && "small", !children && "square"),
    "aria-label": label,
    title: label,
  };
  const content = (
    <>
      {Icon && <Icon class={classes(busy && "spin")} />}
      {children}
    </>
  );
  if (href !== undefined && !disabled) {
    return (
      <a {...shared} href={href} target={target} onClick={onClick}>
        {content}
      </a>
    );
  }
  // A busy button stays enabled, or it would lose the focus.
  const click = (event: Event): void => {
    if (busy) event.preventDefault();
    const work = busy || onClick?.();
    if (!(work instanceof Promise)) return;
    setWorking(true);
    work.catch(toast.error).finally(() => setWorking(false));
  };
  return (
    <button {...shared} type={type} disabled={disabled} aria-busy={busy} onClick={click}>
      {content}
    </button>
  );
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    if (!isSecureContext) throw new Error("Browsers copy only on HTTPS. Select the text, and copy it yourself.");
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MILLISECONDS);
  };
  return (
    <Button kind="ghost" small icon={isCopied ? Check : Copy} label={isCopied ? "Copied" : label} onClick={copy} />
  );
}
