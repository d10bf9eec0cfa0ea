// The code editor. CodeMirror is fetched when the first one is drawn.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { classes, parseJson, prettyJson, sameJson, useLatest } from "@/lib";
import type { Editor, EditorOptions } from "./codemirror";
import { Field, type FieldProps } from "./fields";
import { toast } from "./toast";

interface CodeProps extends FieldProps, Pick<EditorOptions, "language" | "placeholder" | "completions"> {
  value: string | null | undefined;
  onChange(value: string): void;
  /** Its height when it is empty. */
  rows?: number;
}

export function CodeField(props: CodeProps): JSX.Element {
  return <Field {...props}>{({ disabled }) => <CodeEditor key={disabled} {...props} disabled={disabled} />}</Field>;
}

function CodeEditor(props: CodeProps): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<Editor>();
  const latest = useLatest(props);
  useEffect(() => {
    const created = import("./codemirror").then(({ createEditor }) => {
      const { value, label, language, placeholder, completions, disabled } = latest.current;
      const onChange = (text: string): void => latest.current.onChange(text);
      const options = {
        text: value ?? "",
        label,
        language,
        placeholder,
        completions,
        readOnly: Boolean(disabled),
        onChange,
      };
      return host.current ? createEditor(host.current, options) : undefined;
    });
    created.then(setEditor, toast.error);
    return () => void created.then((made) => made?.destroy());
  }, [latest]);
  useEffect(() => editor?.show(latest.current.value ?? ""));
  return (
    <div
      ref={host}
      class={classes("input editor", props.disabled && "disabled")}
      style={{ "--rows": props.rows ?? 6 }}
    />
  );
}

interface JsonProps extends FieldProps {
  value: unknown;
  /** Called only with what parses, and with undefined when it is empty. A `Form` waits until it parses. */
  onChange(value: never): void;
  placeholder?: string;
  rows?: number;
}

export function JsonField({ value, onChange, ...props }: JsonProps): JSX.Element {
  const [typed, setTyped] = useState<{ text: string; value: unknown; problem?: string }>();
  const draft = typed && sameJson(typed.value ?? null, value ?? null) ? typed : undefined;
  const edit = (text: string): void => {
    try {
      const parsed = text.trim() ? parseJson(text) : undefined;
      setTyped({ text, value: parsed });
      onChange(parsed as never);
    } catch (error) {
      setTyped({ text, value, problem: `This is not JSON yet: ${(error as Error).message}` });
    }
  };
  return (
    <div data-unreadable={draft?.problem}>
      <CodeField
        {...props}
        language="json"
        value={draft?.text ?? prettyJson(value ?? undefined)}
        onChange={edit}
        error={draft?.problem ?? props.error}
      />
    </div>
  );
}
