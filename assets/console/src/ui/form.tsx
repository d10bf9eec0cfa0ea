// A form's values, and the API's refusal shown at the field that it names.
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "@/api";
import { sameJson } from "@/lib";
import { Notice } from "./states";

/** What a field takes. */
export interface Binding<T> {
  value: T;
  onChange(value: T): void;
  error: string | undefined;
}

export interface FormState {
  dirty: boolean;
  busy: boolean;
  error: ApiError | undefined;
  /** The error, unless a field shows it. Ask after the fields have been drawn. */
  generalError(): string | undefined;
  /** The error at `path` or inside it, for a nested field such as `steps[0].roles`. */
  errorAt(path: string): string | undefined;
  /** Runs `work`, and keeps what it throws. */
  submit(work: () => Promise<unknown>): Promise<void>;
}

export interface FormOf<V> extends FormState {
  values: V;
  set(changes: Partial<V>): void;
  /** Makes these the unchanged values. */
  reset(values: V): void;
  /** Spread it on a field: `<TextField label="Name" {...form.bind("name")} />`. */
  bind<N extends keyof V & string>(name: N): Binding<V[N]>;
}

export function useForm<V extends object>(initial: V): FormOf<V> {
  const [{ values, saved }, setState] = useState({ values: initial, saved: initial });
  const [error, setError] = useState<ApiError>();
  const [busy, setBusy] = useState(false);
  let isErrorShown = false;
  const set = (changes: Partial<V>): void => {
    setState((old) => ({ ...old, values: { ...old.values, ...changes } }));
    setError(undefined);
  };
  const errorAt = (path: string): string | undefined => {
    if (!error?.field?.startsWith(path) || !/^($|[.[])/.test(error.field.slice(path.length))) return undefined;
    isErrorShown = true;
    return error.message;
  };
  return {
    values,
    dirty: !sameJson(values, saved),
    busy,
    error,
    set,
    errorAt,
    generalError: () => (isErrorShown ? undefined : error?.message),
    reset(next) {
      setState({ values: next, saved: next });
      setError(undefined);
    },
    bind: (name) => ({
      value: values[name],
      onChange: (value) => set({ [name]: value } as unknown as Partial<V>),
      error: errorAt(name),
    }),
    async submit(work) {
      if (busy) return;
      setBusy(true);
      setError(undefined);
      await work().catch((thrown) => setError(ApiError.from(thrown)));
      setBusy(false);
    },
  };
}

interface FormProps {
  form: FormState;
  onSubmit(): Promise<unknown>;
  class?: string;
  children: ComponentChildren;
}

/** Submits on Enter, or Ctrl+Enter in a text area, and moves to the field that was refused. */
export function Form({ form, onSubmit, class: className = "stack", children }: FormProps): JSX.Element {
  const element = useRef<HTMLFormElement>(null);
  useEffect(() => {
    if (form.error) reveal(element.current?.querySelector(".field.invalid"));
  }, [form.error]);
  const submit = (event: Event): void => {
    event.preventDefault();
    event.stopPropagation();
    const unreadable = element.current?.querySelector("[data-unreadable]");
    if (unreadable) reveal(unreadable);
    else form.submit(onSubmit);
  };
  const press = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
    // A dialog's form may be inside a panel's.
    event.stopPropagation();
    event.preventDefault();
    element.current?.requestSubmit();
  };
  return (
    <form ref={element} class={className} onSubmit={submit} onKeyDown={press}>
      {children}
    </form>
  );
}

function reveal(field: Element | null | undefined): void {
  field?.closest("details")?.setAttribute("open", "");
  field?.scrollIntoView({ block: "center" });
  field?.querySelector<HTMLElement>("input, select, textarea")?.focus();
}

/** Put it after the fields. A `Panel` or `Dialog` with a `form` has one already. */
export function FormError({ form }: { form: FormState }): JSX.Element | null {
  const message = form.generalError();
  return message ? <Notice tone="danger">{message}</Notice> : null;
}

const ReadOnlyContext = createContext(false);

export const useReadOnly = (): boolean => useContext(ReadOnlyContext);

/** Locks the fields inside it. Buttons stay usable, so hide those that edit with `useReadOnly`. */
export function ReadOnly({ when, children }: { when: boolean; children: ComponentChildren }): JSX.Element {
  return <ReadOnlyContext.Provider value={when}>{children}</ReadOnlyContext.Provider>;
}
