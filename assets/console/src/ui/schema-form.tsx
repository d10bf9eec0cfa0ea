// A form made from a JSON Schema, such as a tool's arguments. What has no fitting field is edited as JSON.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isObject, type JsonObject, parseIfJson, plural, sameJson } from "@/lib";
import { JsonField } from "./editor";
import { type FieldProps, SelectField, TextField } from "./fields";
import { Disclosure } from "./layout";
import { TagsField } from "./tags";

/** Objects deeper than this are edited as JSON, which also ends a schema that refers to itself. */
const MAX_DEPTH = 3;
/** Past this many fields, the optional ones that are empty are folded away. */
const MAX_UNFOLDED = 8;
const MAX_HINT_LENGTH = 240;

interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  format?: string;
  default?: unknown;
  examples?: unknown[];
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  maxLength?: number;
  required?: string[];
  properties?: Record<string, Schema>;
}

interface SchemaFormProps {
  schema: unknown;
  value: JsonObject | null | undefined;
  /** A field that is emptied is left out. */
  onChange(value: JsonObject): void;
  /** By the name of a field at the top. */
  errors?: Record<string, string | undefined>;
}

export function SchemaForm({ schema, value, onChange, errors }: SchemaFormProps): JSX.Element {
  const root = schema as Schema;
  const own = resolve(root, root);
  if (Object.keys({ ...own.properties, ...value }).length === 0)
    return <p class="muted">There is nothing to fill in.</p>;
  return <Members {...{ root, onChange, errors }} schema={own} value={value ?? {}} depth={0} isPresent />;
}

/** Follows a local reference, and sees through "this or null". */
function resolve(given: Schema | undefined, root: Schema): Schema {
  const choices = (given?.anyOf ?? given?.oneOf)?.filter((choice) => choice.type !== "null");
  const schema = { ...(choices?.length === 1 && choices[0]), ...given };
  const path = schema.$ref?.split("/").slice(1);
  const target = path?.reduce<unknown>((at, part) => (isObject(at) ? at[part] : undefined), root);
  return { ...(target as Schema | undefined), ...schema };
}

function typeOf({ type }: Schema): string | undefined {
  const types = [type ?? []].flat().filter((name) => name !== "null");
  return types.length === 1 ? types[0] : undefined;
}

interface MembersProps extends Pick<SchemaFormProps, "onChange" | "errors"> {
  root: Schema;
  schema: Schema;
  value: JsonObject;
  depth: number;
  /** An optional object that is left empty requires none of its fields. */
  isPresent: boolean;
}

function Members({ root, schema, value, onChange, errors, depth, isPresent }: MembersProps): JSX.Element {
  const [filledAtFirst] = useState(Object.keys(value));
  // A value that the schema does not declare is shown too: an approver must see all that would be sent.
  const names = Object.keys({ ...schema.properties, ...value });
  const isRequired = (name: string): boolean => Boolean(schema.required?.includes(name));
  const isFolded = (name: string): boolean =>
    names.length > MAX_UNFOLDED && !isRequired(name) && !filledAtFirst.includes(name);
  const folded = names.filter(isFolded);
  const draw = (name: string): JSX.Element => (
    <Member
      key={name}
      {...{ root, depth }}
      label={name}
      schema={resolve(schema.properties?.[name], root)}
      required={isPresent && isRequired(name)}
      error={errors?.[name]}
      value={Object.hasOwn(value, name) ? value[name] : undefined}
      onChange={(next) =>
        onChange(Object.fromEntries(Object.entries({ ...value, [name]: next }).filter(([, it]) => it !== undefined)))
      }
    />
  );
  return (
    <div class="stack">
      {names.filter(isRequired).map(draw)}
      {names.filter((name) => !isRequired(name) && !isFolded(name)).map(draw)}
      {folded.length > 0 && <Disclosure title={plural(folded.length, "optional field")}>{folded.map(draw)}</Disclosure>}
    </div>
  );
}

interface MemberProps extends FieldProps {
  root: Schema;
  schema: Schema;
  depth: number;
  value: unknown;
  onChange(value: unknown): void;
}

const show = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

function Member({ root, schema, depth, value, onChange, ...given }: MemberProps): JSX.Element {
  const [typed, setTyped] = useState("");
  const type = typeOf(schema);
  const { description = "" } = schema;
  const hint = description.length > MAX_HINT_LENGTH ? `${description.slice(0, MAX_HINT_LENGTH)}…` : description;
  const field = { ...given, hint };
  const placeholder = show(schema.default ?? schema.examples?.[0] ?? schema.format);
  const choices = schema.enum ?? (type === "boolean" ? [true, false] : undefined);
  if (choices) {
    const choose = (text: string): void => onChange(choices.find((choice) => show(choice) === text));
    return (
      <SelectField {...field} options={choices.map(show)} placeholder="Not set" value={show(value)} onChange={choose} />
    );
  }
  if (type === "string") {
    const rows = (schema.maxLength ?? 0) > 200 || show(value).includes("\n") ? 2 : undefined;
    return (
      <TextField
        {...field}
        {...{ rows, placeholder }}
        value={show(value)}
        onChange={(text) => onChange(text || undefined)}
      />
    );
  }
  // As text, so that a long id keeps its digits.
  if (type === "number" || type === "integer") {
    const edit = (text: string): void => {
      setTyped(text);
      onChange(text ? parseIfJson(text) : undefined);
    };
    const text = sameJson(parseIfJson(typed), value) ? typed : show(value);
    return <TextField {...field} placeholder={placeholder || type} value={text} onChange={edit} />;
  }
  const items = type === "array" ? resolve(schema.items, root) : {};
  if (typeOf(items) === "string" && (value == null || Array.isArray(value))) {
    const edit = (tags: string[]): void => onChange(tags.length > 0 ? tags : undefined);
    return <TagsField {...field} suggestions={items.enum?.map(show)} value={value?.map(show)} onChange={edit} />;
  }
  if (schema.properties && depth < MAX_DEPTH && (value == null || isObject(value))) {
    const edit = (members: JsonObject): void => onChange(Object.keys(members).length > 0 ? members : undefined);
    return (
      <fieldset class="group">
        <legend>{given.label}</legend>
        {(given.error || hint) && <p class="field-note">{given.error ?? hint}</p>}
        <Members
          {...{ root, schema }}
          value={value ?? {}}
          onChange={edit}
          depth={depth + 1}
          isPresent={Boolean(given.required || value)}
        />
      </fieldset>
    );
  }
  return (
    <JsonField {...field} rows={2} placeholder={type === "array" ? "[ ]" : "JSON"} value={value} onChange={onChange} />
  );
}
