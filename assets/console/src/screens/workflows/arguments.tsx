// The arguments of a deterministic call: a field for each that the tool takes, which holds a value or a placeholder.
import { Variable } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "@/api";
import { useMatchedTools } from "@/catalog";
import { parseIfJson, plural, sameJson } from "@/lib";
import { Disclosure, type FieldProps, Menu, TextField, useReadOnly } from "@/ui";

/** Past this many, the optional ones that were empty are folded away. */
const MAX_UNFOLDED = 6;
const MAX_HINT_LENGTH = 120;

type Use = Schemas["StepTool"];

interface Property {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
}

interface ArgumentsProps {
  use: Use;
  variables: string[];
  errorOf(field: string): string | undefined;
  onChange(args: Use["args"]): void;
}

export function Arguments({ use: { tool, args }, variables, errorOf, onChange }: ArgumentsProps): JSX.Element {
  const isLocked = useReadOnly();
  const [firstGiven] = useState(Object.keys(args));
  const found = useMatchedTools({ tools: [tool] }).data?.sample.find(({ name }) => name === tool);
  const { properties = {}, required = [] } = (found?.inputSchema ?? {}) as {
    properties?: Record<string, Property>;
    required?: string[];
  };
  if (typeof args === "string") {
    return (
      <ValueField
        label="All arguments"
        isText
        error={errorOf("args")}
        value={args}
        variables={variables}
        onChange={(text) => onChange((text as string | undefined) ?? {})}
      />
    );
  }
  const field = (name: string): JSX.Element => {
    const { type, description, enum: choices } = properties[name] ?? {};
    const types = [type ?? []].flat();
    const set = (value: unknown): void =>
      onChange(
        Object.fromEntries(Object.entries({ ...args, [name]: value }).filter(([, given]) => given !== undefined)),
      );
    return (
      <ValueField
        key={name}
        label={name}
        required={required.includes(name)}
        hint={description && description.length <= MAX_HINT_LENGTH && description}
        placeholder={choices?.join(", ") ?? types.join(" or ")}
        isText={types.includes("string")}
        error={errorOf(`args.${name}`)}
        value={args[name]}
        variables={variables}
        onChange={set}
      />
    );
  };
  const names = Object.keys(isLocked ? args : { ...properties, ...args });
  const folded = names.filter(
    (name) => names.length > MAX_UNFOLDED && !required.includes(name) && !firstGiven.includes(name),
  );
  return (
    <>
      {names.filter((name) => !folded.includes(name)).map(field)}
      {folded.length > 0 && (
        <Disclosure title={plural(folded.length, "optional argument")}>{folded.map(field)}</Disclosure>
      )}
    </>
  );
}

interface ValueProps extends FieldProps {
  value: unknown;
  /** Undefined when it is empty. */
  onChange(value: unknown): void;
  /** Otherwise what is typed is read as JSON, if it is that. */
  isText: boolean;
  placeholder?: string;
  variables?: string[];
}

/** Any JSON value, on one line. */
export function ValueField({ value, onChange, isText, variables, ...field }: ValueProps): JSX.Element {
  const isLocked = useReadOnly();
  const read = (text: string): unknown => (text === "" ? undefined : isText ? text : parseIfJson(text));
  // While the text means the value, it is left alone: "1.0" is on its way to "1.05".
  const [typed, setTyped] = useState("");
  const text = sameJson(read(typed), value) ? typed : typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  const edit = (next: string): void => {
    setTyped(next);
    onChange(read(next));
  };
  return (
    <div class="workflows-value">
      <TextField {...field} mono value={text} onChange={edit} />
      {variables && !isLocked && (
        <Menu
          label={`Insert data into ${field.label}`}
          class="button ghost small square"
          items={variables.map((variable) => ({ label: variable, onClick: () => edit(`${text}{{ ${variable} }}`) }))}
        >
          <Variable />
        </Menu>
      )}
    </div>
  );
}
