import { Plus, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { sameJson } from "@/lib";
import { Button } from "./button";
import { Field, type FieldProps } from "./fields";

type Pair = [name: string, value: string];

interface PairsProps extends FieldProps {
  value: Record<string, string> | null | undefined;
  onChange(value: Record<string, string>): void;
  /** What one pair is, such as "header". */
  noun: string;
  example?: Pair;
  /** Hides the values. */
  secret?: boolean;
}

const recordOf = (pairs: Pair[]): Record<string, string> =>
  Object.fromEntries(pairs.map(([name, value]) => [name.trim(), value]).filter(([name]) => name));

/** Names with their values, such as headers. */
export function PairsField({ value, onChange, noun, example, secret, ...field }: PairsProps): JSX.Element {
  // Rows are kept as typed, since one without a name is not in the value yet.
  const [typed, setTyped] = useState<Pair[]>([]);
  const pairs = sameJson(recordOf(typed), value ?? {}) ? typed : Object.entries(value ?? {});
  const change = (next: Pair[]): void => {
    setTyped(next);
    onChange(recordOf(next));
  };
  return (
    <Field {...field}>
      {({ disabled }) => (
        <div class="stack tight">
          {pairs.map(([name, text], at) => (
            <div key={at} class="pair">
              <input
                class="input mono"
                aria-label={`Name of ${noun} ${at + 1}`}
                placeholder={example?.[0]}
                required={text !== ""}
                disabled={disabled}
                value={name}
                onInput={(event) => change(pairs.with(at, [event.currentTarget.value, text]))}
              />
              <input
                class="input mono"
                type={(secret ? "password" : "text") as "text"}
                autocomplete={secret ? "new-password" : "off"}
                aria-label={`Value of ${noun} ${at + 1}`}
                placeholder={example?.[1]}
                required={secret && name !== ""}
                disabled={disabled}
                value={text}
                onInput={(event) => change(pairs.with(at, [name, event.currentTarget.value]))}
              />
              {!disabled && (
                <Button
                  kind="ghost"
                  small
                  icon={X}
                  label={`Remove ${noun} ${at + 1}`}
                  onClick={() => change(pairs.toSpliced(at, 1))}
                />
              )}
            </div>
          ))}
          <div>
            <Button small icon={Plus} disabled={disabled} onClick={() => setTyped([...pairs, ["", ""]])}>
              Add a {noun}
            </Button>
          </div>
        </div>
      )}
    </Field>
  );
}
