// What an agent, a step or an assistant is given: a model, skills and tools.
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { can, type Schemas, useList } from "@/api";
import { Badge } from "./badge";
import { Button } from "./button";
import { Field, type FieldProps, type Option, SelectField } from "./fields";
import { TagsField } from "./tags";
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
  /** The first is what a new one gets. */
  modes: [Option<M>, ...Option<M>[]];
  suggestions: readonly string[];
  onType?(text: string): void;
  /** The names that stand for nothing. */
  missing: readonly string[];
  describe?(name: string): string | undefined;
}

/** A list of names, each with a mode. */
export function UsesField<M extends string>(props: UsesProps<M>): JSX.Element {
  const { uses, onChange, noun, modes, suggestions, onType, missing, describe, ...field } = props;
  const isFresh = (name: string): boolean => !uses.some((use) => use.name === name);
  const add = (names: string[]): void =>
    onChange([...uses, ...names.filter(isFresh).map((name) => ({ name, mode: modes[0].value }))]);
  const row = ({ name, mode }: Use<M>, at: number, disabled: boolean): JSX.Element => (
    <li key={name} class="row">
      <div class="grow">
        <div class="row">
          <span class="strong truncate">{name}</span>
          {missing.includes(name) && <Badge tone="warning">No such {noun}</Badge>}
        </div>
        <div class="muted small truncate">{describe?.(name)}</div>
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
              suggestions={suggestions.filter(isFresh)}
              value={[]}
              onChange={add}
              onType={onType}
            />
          )}
        </div>
      )}
    </Field>
  );
}

type SkillUse = Schemas["SkillUse"];

interface SkillsProps extends FieldProps {
  value: readonly { skill: string; mode?: SkillUse["mode"] }[] | undefined;
  onChange(value: SkillUse[]): void;
}

export function SkillsField({ value = [], onChange, ...field }: SkillsProps): JSX.Element {
  const skills = useList("listSkills").data;
  const find = (name: string) => skills?.find((skill) => skill.name === name);
  return (
    <UsesField<SkillUse["mode"]>
      hint="A skill on demand costs only its description until the model loads it."
      {...field}
      noun="skill"
      modes={[
        { value: "always", label: "Always" },
        { value: "on_demand", label: "On demand" },
      ]}
      suggestions={skills?.map(({ name }) => name) ?? []}
      missing={value.map(({ skill }) => skill).filter((name) => skills && !find(name))}
      describe={(name) => find(name)?.description}
      uses={value.map(({ skill, mode = "always" }) => ({ name: skill, mode }))}
      onChange={(uses) => onChange(uses.map(({ name, mode }) => ({ skill: name, mode })))}
    />
  );
}
