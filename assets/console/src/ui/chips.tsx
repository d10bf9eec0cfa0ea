import { Check } from "lucide-preact";
import type { JSX } from "preact";
import { Field, type FieldProps, type Option } from "./fields";

interface ChipsProps extends FieldProps {
  value: readonly string[] | null | undefined;
  onChange(value: string[]): void;
  options: readonly (string | Option<string>)[];
}

/** Any number of a few choices. A chosen value stays visible even if it is not on offer. */
export function ChipsField({ value, onChange, options, ...field }: ChipsProps): JSX.Element {
  const chosen = value ?? [];
  const offered = options.map((it): Option<string> => (typeof it === "string" ? { value: it, label: it } : it));
  const others = chosen.filter((it) => !offered.some((option) => option.value === it));
  const toggle = (it: string): void =>
    onChange(chosen.includes(it) ? chosen.filter((one) => one !== it) : [...chosen, it]);
  return (
    <Field {...field}>
      {({ disabled }) => (
        <fieldset class="chips" aria-label={field.label} disabled={disabled}>
          {[...offered, ...others.map((it): Option<string> => ({ value: it, label: it }))].map((option) => (
            <button
              key={option.value}
              type="button"
              title={option.description}
              aria-pressed={chosen.includes(option.value)}
              onClick={() => toggle(option.value)}
            >
              {chosen.includes(option.value) && <Check />}
              {option.label}
            </button>
          ))}
        </fieldset>
      )}
    </Field>
  );
}
