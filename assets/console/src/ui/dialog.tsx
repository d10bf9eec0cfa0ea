// Panels and dialogs. Each is open for as long as it is rendered. The browser traps the focus, and gives it back.
import { X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, createStore, useStore } from "@/lib";
import { Button } from "./button";
import { Form, FormError, type FormState, useForm } from "./form";
import { Notice } from "./states";

const MAX_DEPENDENTS_SHOWN = 8;

interface ModalProps {
  class: string;
  label: string;
  onClose(): void;
  children: ComponentChildren;
}

export function Modal({ class: className, label, onClose, children }: ModalProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    (element?.querySelector<HTMLElement>("[autofocus]:enabled") ?? element)?.focus();
    return () => element?.close();
  }, []);
  const close = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
    onClose();
  };
  // The key is handled as well as `cancel`, which a browser lets a page prevent only once in a row.
  return (
    <dialog
      ref={dialog}
      class={className}
      aria-label={label}
      tabIndex={-1}
      onCancel={(event) => event.target === event.currentTarget && close(event)}
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && close(event)}
      onMouseDown={(event) => event.target === event.currentTarget && close(event)}
    >
      {children}
    </dialog>
  );
}

export interface PanelProps {
  title: string;
  subtitle?: ComponentChildren;
  badges?: ComponentChildren;
  wide?: boolean;
  onClose(): void;
  /** Buttons that stay in view at the bottom. */
  footer?: ComponentChildren;
  /** With `onSubmit`, makes the whole a form: its error shows above the footer, and closing asks about unsaved changes. */
  form?: FormState;
  onSubmit?(): Promise<unknown>;
  children?: ComponentChildren;
}

function Sheet(props: PanelProps & { kind: "panel" | "dialog" }): JSX.Element {
  const { kind, title, subtitle, badges, wide, onClose, footer, form, onSubmit, children } = props;
  const close = async (): Promise<void> => {
    const discard = { title: "Discard your changes?", action: "Discard", danger: true };
    if (kind === "dialog" || !form?.dirty || (await confirm(discard))) onClose();
  };
  const content = (
    <>
      <div class="sheet-header">
        <div class="grow">
          <div class="row wrap">
            <h2>{title}</h2>
            {badges}
          </div>
          {subtitle && <p class="muted">{subtitle}</p>}
        </div>
        <Button kind="ghost" small icon={X} label="Close" onClick={() => void close()} />
      </div>
      {children && <SheetBody>{children}</SheetBody>}
      {form && <FormError form={form} />}
      {footer && <div class="sheet-footer">{footer}</div>}
    </>
  );
  return (
    <Modal class={classes(kind, wide && "wide")} label={title} onClose={close}>
      {form && onSubmit ? (
        <Form class="sheet" form={form} onSubmit={onSubmit}>
          {content}
        </Form>
      ) : (
        <div class="sheet">{content}</div>
      )}
    </Modal>
  );
}

function SheetBody({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that a keyboard can reach.
    <div class="sheet-body" tabIndex={0}>
      {children}
    </div>
  );
}

/** Slides in from the side, to show or edit one thing. Give it a path of its own, so that it can be linked to. */
export const Panel = (props: PanelProps): JSX.Element => <Sheet kind="panel" {...props} />;

/** A small window in the middle, for one short task. */
export const Dialog = (props: PanelProps): JSX.Element => <Sheet kind="dialog" {...props} />;

export interface Question {
  title: string;
  text?: ComponentChildren;
  /** What would be affected, such as `The policy "Large expenses"`. */
  dependents?: string[];
  /** The verb on the button. */
  action: string;
  danger?: boolean;
  /** Runs on a yes. If it fails, the dialog stays and says why. */
  run?(): Promise<unknown>;
}

const asked = createStore<(Question & { answer(isYes: boolean): void }) | undefined>(undefined);

/** Whether the user said yes, and `run` succeeded. */
export function confirm(question: Question): Promise<boolean> {
  return new Promise((resolve) => {
    const answer = (isYes: boolean): void => {
      asked.set(undefined);
      resolve(isYes);
    };
    asked.set({ ...question, answer });
  });
}

export function Confirmations(): JSX.Element | undefined {
  const question = useStore(asked);
  return question && <Confirmation {...question} />;
}

function Confirmation(props: Question & { answer(isYes: boolean): void }): JSX.Element {
  const { title, text, dependents = [], action, danger, run, answer } = props;
  const form = useForm({});
  const proceed = async (): Promise<void> => {
    await run?.();
    answer(true);
  };
  const footer = (
    <>
      <Button onClick={() => answer(false)}>Cancel</Button>
      <Button kind={danger ? "danger" : "primary"} type="submit" busy={form.busy}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} subtitle={text} onClose={() => answer(false)} form={form} onSubmit={proceed} footer={footer}>
      {dependents.length > 0 && (
        <Notice tone="warning" title="These depend on it">
          <ul>
            {dependents.slice(0, MAX_DEPENDENTS_SHOWN).map((dependent) => (
              <li key={dependent}>{dependent}</li>
            ))}
            {dependents.length > MAX_DEPENDENTS_SHOWN && <li>and {dependents.length - MAX_DEPENDENTS_SHOWN} more</li>}
          </ul>
        </Notice>
      )}
    </Dialog>
  );
}
