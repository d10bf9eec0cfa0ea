import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Field, type FieldProps } from "./fields";

const UNITS = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };
type Unit = keyof typeof UNITS;

const largestUnitOf = (seconds: number): Unit =>
  (Object.keys(UNITS) as Unit[]).find((unit) => seconds > 0 && seconds % UNITS[unit] === 0) ?? "seconds";

/** "90 seconds", "2 hours". */
export function formatSeconds(seconds: number): string {
  const unit = largestUnitOf(seconds);
  const count = seconds / UNITS[unit];
  return `${count} ${count === 1 ? unit.slice(0, -1) : unit}`;
}

interface DurationProps extends FieldProps {
  /** In seconds. */
  value: number | null | undefined;
  onChange(value: number | undefined): void;
  /** What an empty field stands for, in seconds. */
  fallback?: number;
}

export function DurationField({ value, onChange, fallback, ...field }: DurationProps): JSX.Element {
  const [picked, setPicked] = useState(largestUnitOf(value ?? fallback ?? UNITS.hours));
  const unit = (value ?? 0) % UNITS[picked] === 0 ? picked : largestUnitOf(value ?? 0);
  const count = value == null ? undefined : value / UNITS[unit];
  const change = (nextCount: number | undefined, nextUnit: Unit): void => {
    setPicked(nextUnit);
    onChange(nextCount === undefined ? undefined : Math.round(nextCount) * UNITS[nextUnit]);
  };
  return (
    <Field {...field}>
      {(control) => (
        <div class="duration">
          <input
            {...control}
            class="input"
            type="number"
            min={0}
            value={count ?? ""}
            placeholder={fallback === undefined ? "Never" : `${Number((fallback / UNITS[unit]).toFixed(2))}`}
            onInput={({ currentTarget }) => change(currentTarget.value ? currentTarget.valueAsNumber : undefined, unit)}
          />
          <select
            class="input"
            aria-label="Unit"
            disabled={control.disabled}
            value={unit}
            onChange={(event) => change(count, event.currentTarget.value as Unit)}
          >
            {Object.keys(UNITS).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </div>
      )}
    </Field>
  );
}
