// What an agent, a step or an assistant is given: a model, skills and tools.
import { X } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { can, type Schemas, useList } from "@/api";
import { plural } from "@/lib";
import { Badge } from "./badge";
import { Button } from "./button";
import { Field, type FieldProps, type Option, SelectField } from "./fields";
import { matchesPattern, TagsField } from "./tags";
import "./uses.css";

interface ModelProps extends FieldProps {
  value: string | null | undefined;
  onChange(value: string): void;
  /** What naming none means. */
  placeholder: string;
  /** A model that is not on offer. */
  except?: string | undefined;
}

/** The name of a chat model. */
export function ModelField({ except, ...props }: ModelProps): JSX.Element {
  const models = useList("listModels").data?.filter(({ kind, name }) => kind === "chat" && name !== except);
  const options = (models ?? []).map(({ name, model }) => ({ value: name, label: `${name} · ${model}` }));
  const none = models?.length === 0 && except === undefined && (
    <>There is no model yet. {can("createModel") && <a href="/models/new">Add one.</a>}</>
  );
  return <SelectField {...props} options={options} hint={none || props.hint} />;
}

interface Use<M> {
  name: string;
  mode: M;
}

interface UsesProps<M extends string> extends FieldProps {
  uses: Use<M>[];
  onChange(uses: Use<M>[]): void;
  noun: string;
  /** What exists, by name, with its description. Undefined until it is known. */
  known: Map<string, string> | undefined;
  /** The first is what a new one gets. */
  modes: [Option<M>, ...Option<M>[]];
}

function UsesField<M extends string>({ uses, onChange, noun, known, modes, ...field }: UsesProps<M>): JSX.Element {
  const unused = [...(known?.keys() ?? [])].filter((name) => !uses.some((use) => use.name === name));
  const add = (names: string[]): void => {
    const fresh = names.filter((name) => !uses.some((use) => use.name === name));
    onChange([...uses, ...fresh.map((name) => ({ name, mode: modes[0].value }))]);
  };
  const matches = (pattern: string): number =>
    [...(known?.keys() ?? [])].filter((name) => matchesPattern(pattern, name)).length;
  const row = ({ name, mode }: Use<M>, at: number, disabled: boolean): ComponentChildren => (
    <li key={name} class="row">
      <div class="grow">
        <div class="row">
          <span class="strong truncate">{name}</span>
          {known && matches(name) === 0 && <Badge tone="warning">No such {noun}</Badge>}
        </div>
        <div class="muted small truncate">{known?.get(name) ?? (matches(name) > 0 && plural(matches(name), noun))}</div>
      </div>
      <SelectField<M>
        label={`Mode of ${name}`}
        hideLabel
        options={modes}
        value={mode}
        onChange={(next) => onChange(uses.with(at, { name, mode: next }))}
      />
      {!disabled && (
        <Button kind="ghost" small icon={X} label={`Remove ${name}`} onClick={() => onChange(uses.toSpliced(at, 1))} />
      )}
    </li>
  );
  return (
    <Field {...field}>
      {({ disabled }) => (
        <div class="stack tight">
          {uses.length > 0 && <ul class="uses">{uses.map((use, at) => row(use, at, disabled))}</ul>}
          {disabled && uses.length === 0 && <span class="muted">None</span>}
          {!disabled && (
            <TagsField
              label={`Add a ${noun}`}
              hideLabel
              placeholder={`Add a ${noun}…`}
              suggestions={unused}
              value={[]}
              onChange={add}
            />
          )}
        </div>
      )}
    </Field>
  );
}

interface ListProps<T> extends FieldProps {
  value: readonly T[] | undefined;
  onChange(value: T[]): void;
}

const described = (things: { name: string; description?: string | null }[] | undefined) =>
  things && new Map(things.map(({ name, description }) => [name, description ?? ""]));

export function SkillsField({ value = [], onChange, ...field }: ListProps<Schemas["SkillUse"]>): JSX.Element {
  return (
    <UsesField<Schemas["SkillMode"]>
      hint="A skill on demand costs only its description until the model loads it."
      {...field}
      noun="skill"
      known={described(useList("listSkills").data)}
      modes={[
        { value: "always", label: "Always" },
        { value: "on_demand", label: "On demand" },
      ]}
      uses={value.map(({ skill, mode = "always" }) => ({ name: skill, mode }))}
      onChange={(uses) => onChange(uses.map(({ name, mode }) => ({ skill: name, mode })))}
    />
  );
}

type Confirmation = Schemas["Confirmation"];

const AUTO: Option<Confirmation> = { value: "Auto", label: "Runs at once" };
const ASKS: Option<Confirmation> = { value: "RequiresConfirmation", label: "Asks first" };

/** The tools that a model may call. With `asksFirst`, a new one needs confirmation. */
export function AllowlistField(
  props: ListProps<{ tool: string; confirmation?: Confirmation }> & { asksFirst?: boolean },
): JSX.Element {
  const { value = [], onChange, asksFirst, ...field } = props;
  const modes: UsesProps<Confirmation>["modes"] = asksFirst ? [ASKS, AUTO] : [AUTO, ASKS];
  return (
    <UsesField<Confirmation>
      {...field}
      noun="tool"
      known={described(useList("listTools").data)}
      modes={modes}
      uses={value.map(({ tool, confirmation = modes[0].value }) => ({ name: tool, mode: confirmation }))}
      onChange={(uses) => onChange(uses.map(({ name, mode }) => ({ tool: name, confirmation: mode })))}
    />
  );
}
