// A condition as rows of subject, test and value, or as the CEL that they write.
import { Plus, X } from "lucide-preact";
import type { JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { type Schemas, useQuery } from "@/api";
import { type Selecting, useRoleNames } from "@/catalog";
import { useDebounced } from "@/lib";
import { type Binding, Button, CodeField, Field, Notice, Section, Tabs, useReadOnly } from "@/ui";
import {
  type Clause,
  type Clauses,
  literalOf,
  needsGuard,
  OPERATORS,
  type Operator,
  read,
  takesValue,
  textOf,
  write,
} from "./cel";
import { type Subject, subjectsOf } from "./subjects";
import "./condition.css";

const CHECK_AFTER_MILLISECONDS = 500;
const MODES = [
  { value: "rows", label: "Builder" },
  { value: "cel", label: "CEL" },
] as const;

interface BuilderProps extends Binding<string | null | undefined> {
  /** The tools that the condition is about, for their arguments. */
  matched: Schemas["MatchedTools"] | undefined;
  /** What holds without a condition. */
  otherwise: string;
  /** The policy that it belongs to. With one, the server checks the condition whenever typing pauses. */
  policy?: Selecting & { name: string };
}

export function ConditionBuilder(props: BuilderProps): JSX.Element {
  const { value, onChange, matched, otherwise, policy } = props;
  const text = value ?? "";
  const subjects = subjectsOf(matched, useRoleNames());
  const [mode, setMode] = useState(read(text) ? "rows" : "cel");
  // A row that is half filled in writes CEL that cannot be read back.
  const [edited, setEdited] = useState<Clauses>();
  const rows = edited && write(edited) === text ? edited : read(text);
  const change = (next: Clauses): void => {
    setEdited(next);
    onChange(write(next));
  };
  const isReady = useDebounced(text, CHECK_AFTER_MILLISECONDS) === text && text && (mode === "cel" || read(text));
  const check = useQuery(
    "checkPolicy",
    isReady && policy ? { body: { ...policy, when: text, action: "deny" } } : false,
  );
  const error = props.error ?? (check.error?.field === "when" ? check.error.message : undefined);
  const tabs = <Tabs segmented label="How to write the condition" tabs={MODES} value={mode} onChange={setMode} />;
  return (
    <Section title="When" actions={tabs}>
      {mode === "cel" ? (
        <CodeField
          label="Condition in CEL"
          hideLabel
          language="cel"
          rows={2}
          placeholder="args.amount > 1000 && !('finance' in user.roles)"
          completions={subjects.map((subject) => subject.cel)}
          hint="A condition that cannot be evaluated counts as matched."
          {...{ value, onChange, error }}
        />
      ) : (
        <Field label="Condition" hideLabel error={error} hint={rows && text && <code>{text}</code>}>
          {() =>
            rows ? (
              <Rows {...{ rows, subjects, otherwise }} onChange={change} />
            ) : (
              <p class="muted">This condition says more than the builder can show. Edit it as CEL.</p>
            )
          }
        </Field>
      )}
      {check.data?.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </Section>
  );
}

function operatorsOf({ kind, optional }: Subject): Operator[] {
  const fits = (operator: Operator): boolean =>
    takesValue(operator) ? OPERATORS[operator].kinds.some((it) => it === kind) : Boolean(optional);
  return (Object.keys(OPERATORS) as Operator[]).filter(fits);
}

function clauseOf(subject: Subject, operator?: Operator, literal?: string): Clause {
  const chosen = operator ?? (subject.choices && subject.kind === "number" ? "is" : (operatorsOf(subject)[0] ?? "is"));
  const first = subject.kind === "boolean" ? "true" : subject.kind === "list" ? "" : (subject.choices?.[0]?.[0] ?? "");
  const guarded = Boolean(subject.optional) && needsGuard(chosen);
  return { subject: subject.cel, operator: chosen, literal: literal || literalOf(first, subject.kind), guarded };
}

/** For a subject that the selected tools do not have, or that only CEL offers. */
function unlisted({ subject, operator, literal, guarded }: Clause): Subject {
  const byLiteral = /^[-\d]/.test(literal) ? "number" : /^[tf]/.test(literal) ? "boolean" : "text";
  const [only, ...others] = OPERATORS[operator].kinds;
  const kind = only && others.length === 0 ? only : byLiteral;
  return { cel: subject, label: subject, group: "Arguments", kind, optional: guarded || !takesValue(operator) };
}

interface RowsProps {
  rows: Clauses;
  subjects: Subject[];
  otherwise: string;
  onChange(rows: Clauses): void;
}

function Rows({ rows: { join, clauses }, subjects, otherwise, onChange }: RowsProps): JSX.Element {
  const isLocked = useReadOnly();
  const [first] = subjects;
  return (
    <div class="stack tight">
      {clauses.length === 0 && <p class="muted">{otherwise}</p>}
      {clauses.map((clause, at) => (
        <fieldset key={at} class="clause" aria-label={`Condition ${at + 1}`} disabled={isLocked}>
          {at === 0 ? (
            <span class="muted">If</span>
          ) : (
            <select
              class="input"
              aria-label="And or or"
              value={join}
              onChange={(event) => onChange({ clauses, join: event.currentTarget.value as Clauses["join"] })}
            >
              <option value="&&">and</option>
              <option value="||">or</option>
            </select>
          )}
          <Row {...{ clause, subjects }} onChange={(next) => onChange({ join, clauses: clauses.with(at, next) })} />
          {!isLocked && (
            <Button
              kind="ghost"
              small
              icon={X}
              label="Remove"
              onClick={() => onChange({ join, clauses: clauses.toSpliced(at, 1) })}
            />
          )}
        </fieldset>
      ))}
      {!isLocked && first && (
        <div>
          <Button small icon={Plus} onClick={() => onChange({ join, clauses: [...clauses, clauseOf(first)] })}>
            Add a condition
          </Button>
        </div>
      )}
    </div>
  );
}

function Row(props: { clause: Clause; subjects: Subject[]; onChange(clause: Clause): void }): JSX.Element {
  const { clause, onChange } = props;
  const listId = useId();
  const subject = props.subjects.find((it) => it.cel === clause.subject) ?? unlisted(clause);
  const subjects = [...new Set([...props.subjects, subject])];
  const choices = subject.kind === "boolean" ? ["true", "false"].map((it) => [it, it]) : subject.choices;
  const text = textOf(clause.literal);
  const setValue = (event: { currentTarget: { value: string } }): void =>
    onChange({ ...clause, literal: literalOf(event.currentTarget.value, subject.kind) });
  const options = choices?.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
  const isClosed =
    subject.kind !== "list" && choices?.some(([value]) => value === text) && clause.operator.startsWith("is");
  return (
    <>
      <select
        class="input"
        aria-label="Subject"
        value={subject.cel}
        onChange={(event) => onChange(clauseOf(subjects.find((it) => it.cel === event.currentTarget.value) ?? subject))}
      >
        {[...Map.groupBy(subjects, (it) => it.group)].map(([group, members]) => (
          <optgroup key={group} label={group}>
            {members.map(({ cel, label }) => (
              <option key={cel} value={cel}>
                {label}
              </option>
            ))}
          </optgroup>
        ))}
      </select>
      <select
        class="input"
        aria-label="Test"
        value={clause.operator}
        onChange={(event) => onChange(clauseOf(subject, event.currentTarget.value as Operator, clause.literal))}
      >
        {[...new Set([...operatorsOf(subject), clause.operator])].map((operator) => (
          <option key={operator}>{operator}</option>
        ))}
      </select>
      {!takesValue(clause.operator) ? (
        <span />
      ) : isClosed ? (
        <select class="input" aria-label="Value" value={text} onChange={setValue}>
          {options}
        </select>
      ) : (
        <span>
          <input
            class="input"
            aria-label="Value"
            list={listId}
            required={subject.kind !== "text"}
            pattern={subject.kind === "number" ? String.raw`-?\d+(\.\d+)?` : undefined}
            placeholder={subject.example ?? (subject.kind === "number" ? "A number" : "")}
            value={text}
            onInput={setValue}
          />
          <datalist id={listId}>{options}</datalist>
        </span>
      )}
    </>
  );
}
