// Labelled inputs. Each takes `value`, `onChange` and `error`, which is what `form.bind` gives.
import { type LucideIcon, Search } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";
import { classes } from "@/lib";
import { useReadOnly } from "./form";

export interface FieldProps {
  label: string;
  /** Keeps the label for screen readers only. */
  hideLabel?: boolean;
  hint?: ComponentChildren;
  error?: string | undefined;
  required?: boolean;
  disabled?: boolean;
}

export interface ControlProps {
  id: string;
  disabled: boolean;
  required: boolean | undefined;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
}

/** The label, hint and error around a control of your own, which should take the props that it is given. */
export function Field(props: FieldProps & { children: (control: ControlProps) => ComponentChildren }): JSX.Element {
  const { label, hideLabel, hint, error, required, children } = props;
  const id = useId();
  const disabled = useReadOnly() || Boolean(props.disabled);
  const note = error ?? hint;
  return (
    <div class={classes("field", error && "invalid")}>
      <label for={id} class={classes(hideLabel && "visually-hidden", required && !disabled && "required")}>
        {label}
      </label>
      {children({
        id,
        disabled,
        required,
        "aria-invalid": Boolean(error),
        "aria-describedby": note ? `${id}-note` : undefined,
      })}
      {note && (
        <p id={`${id}-note`} class="field-note" role={error ? "alert" : undefined}>
          {note}
        </p>
      )}
    </div>
  );
}

interface TextProps extends FieldProps {
  value: string | null | undefined;
  onChange(value: string): void;
  placeholder?: string;
  type?: "text" | "password" | "url" | "email" | "date" | "datetime-local";
  /** Makes it a text area, which grows with its text. */
  rows?: number;
  mono?: boolean;
  autofocus?: boolean;
  autocomplete?: string;
}

export function TextField(props: TextProps): JSX.Element {
  const { value, onChange, placeholder, type = "text", rows, mono, autofocus, autocomplete = "off" } = props;
  const shared = {
    class: classes("input", mono && "mono"),
    value: value ?? "",
    placeholder,
    autofocus,
    autocomplete,
    spellcheck: Boolean(rows) && !mono,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  return (
    <Field {...props}>
      {(control) =>
        rows ? (
          <textarea {...control} {...shared} rows={rows} style={{ "--rows": rows }} />
        ) : (
          <input {...control} {...shared} type={type as "text"} />
        )
      }
    </Field>
  );
}

interface NumberProps extends FieldProps {
  value: number | null | undefined;
  /** Undefined when it is empty. */
  onChange(value: number | undefined): void;
  placeholder?: string;
  min?: number;
  max?: number;
  /** `any` allows fractions. */
  step?: number | "any";
  unit?: string;
}

export function NumberField(props: NumberProps): JSX.Element {
  const { value, onChange, placeholder, min, max, step, unit } = props;
  // While the text means the value, it is left alone: "1.0" is on its way to "1.05".
  const show = (input: HTMLInputElement | null): void => {
    if (input && !Object.is(input.valueAsNumber, value ?? Number.NaN)) input.value = `${value ?? ""}`;
  };
  return (
    <Field {...props}>
      {(control) => (
        <div class="input with-parts">
          <input
            {...control}
            {...{ placeholder, min, max, step }}
            ref={show}
            type="number"
            onInput={({ currentTarget }) => onChange(currentTarget.value ? currentTarget.valueAsNumber : undefined)}
          />
          {unit && <span class="muted">{unit}</span>}
        </div>
      )}
    </Field>
  );
}

export interface Option<T extends string> {
  value: T;
  label: string;
  description?: string;
  icon?: LucideIcon;
}

interface ChoiceProps<T extends string> extends FieldProps {
  value: T | null | undefined;
  onChange(value: NoInfer<T>): void;
  options: readonly (NoInfer<T> | Option<NoInfer<T>>)[];
}

const optionOf = <T extends string>(option: T | Option<T>): Option<T> =>
  typeof option === "string" ? { value: option, label: option } : option;

/** `placeholder` names the choice of nothing, whose value is "". */
export function SelectField<T extends string>(props: ChoiceProps<T> & { placeholder?: string }): JSX.Element {
  const { value, onChange, placeholder } = props;
  const options = props.options.map(optionOf);
  // A saved value stays visible even if it is no longer on offer.
  if (value && !options.some((option) => option.value === value)) options.push(optionOf(value));
  return (
    <Field {...props}>
      {(control) => (
        <select
          {...control}
          class="input"
          value={value ?? ""}
          onChange={(event) => onChange(event.currentTarget.value as T)}
        >
          {placeholder !== undefined && <option value="">{placeholder}</option>}
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

/** One of a few choices, each on a card with its explanation. */
export function ChoiceField<T extends string>(props: ChoiceProps<T>): JSX.Element {
  return (
    <Field {...props}>
      {({ id, disabled }) => (
        <div class="choices" role="radiogroup" aria-label={props.label}>
          {props.options.map(optionOf).map(({ value, label, description, icon: Icon }) => (
            <label key={value} class="choice">
              <input
                type="radio"
                name={id}
                disabled={disabled}
                checked={value === props.value}
                onChange={() => props.onChange(value)}
              />
              <span class="row strong">
                {Icon && <Icon />}
                {label}
              </span>
              {description && <span class="muted small">{description}</span>}
            </label>
          ))}
        </div>
      )}
    </Field>
  );
}

interface SwitchProps extends FieldProps {
  value: boolean | null | undefined;
  onChange(value: boolean): void;
  /** Draws a checkbox, for one of several. */
  checkbox?: boolean;
}

export function SwitchField({ value, onChange, checkbox, ...field }: SwitchProps): JSX.Element {
  return (
    <div class="field-inline">
      <Field {...field}>
        {(control) => (
          <input
            {...control}
            type="checkbox"
            class={classes(!checkbox && "switch")}
            checked={Boolean(value)}
            onChange={(event) => onChange(event.currentTarget.checked)}
          />
        )}
      </Field>
    </div>
  );
}

interface SearchProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** The `/` key moves the focus here. */
export function SearchBox({ label, value, onChange }: SearchProps): JSX.Element {
  return (
    <label class="input with-parts search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
        // Inside a form, Enter would submit it.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
      <kbd>/</kbd>
    </label>
  );
}
