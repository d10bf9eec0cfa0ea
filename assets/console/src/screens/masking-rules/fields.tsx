import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { can, type Schemas, useList } from "@/api";
import { NameFields, ToolSelector, useMatchedTools } from "@/catalog";
import { ConditionBuilder } from "@/condition/builder";
import { isObject, parseIfJson } from "@/lib";
import { ChipsField, ChoiceField, Disclosure, type Draft, type FormOf, PairsField, Section, TagsField } from "@/ui";
import { BeforeAndAfter, SAMPLE } from "./sample";

const CATEGORIES: Record<Schemas["Category"], string> = {
  pii: "Personal data",
  pci: "Payment cards",
  phi: "Health data",
  secrets: "Keys and passwords",
  gdpr: "GDPR",
  ccpa: "CCPA",
  coppa: "COPPA",
};

const STYLES = [
  { value: "redact", label: "Redact", description: "Nothing of it is left." },
  { value: "last_four", label: "Keep the last four", description: "Enough to tell two cards apart." },
  { value: "pseudonym", label: "Pseudonym", description: "Equal values get equal stand-ins." },
] as const;

/** The names of a JSON value's fields, at any depth. */
function fieldNamesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(fieldNamesIn);
  return isObject(value) ? Object.entries(value).flatMap(([name, inner]) => [name, ...fieldNamesIn(inner)]) : [];
}

export function MaskingFields({ form }: { form: FormOf<Draft<"MaskingRule">> }): JSX.Element {
  const [sample, setSample] = useState(SAMPLE);
  const matched = useMatchedTools(form.values);
  const { patterns = [], exceptFields = [] } = form.values;
  const [hadMore] = useState(patterns.length + exceptFields.length > 0);
  const fieldNames = [...new Set(fieldNamesIn(parseIfJson(sample)))];
  return (
    <>
      <NameFields form={form} example="Customer details" />
      <ToolSelector form={form} matched={matched} />
      <Section title="What to hide">
        <Detectors form={form}>
          <TagsField
            label="Fields"
            mono
            placeholder="name or customer.*.street"
            hint="Hidden whatever they hold."
            suggestions={fieldNames}
            {...form.bind("fields")}
          />
        </Detectors>
        <Disclosure title="Your own patterns, and exceptions" open={hadMore}>
          <PairsField
            label="Regular expressions"
            noun="pattern"
            example={["employee_id", String.raw`EMP-\d{6}`]}
            value={Object.fromEntries(patterns.map(({ name, regex }) => [name, regex]))}
            onChange={(pairs) =>
              form.set({ patterns: Object.entries(pairs).map(([name, regex]) => ({ name, regex })) })
            }
            error={form.errorAt("patterns")}
          />
          <TagsField label="Leave these fields alone" mono suggestions={fieldNames} {...form.bind("exceptFields")} />
        </Disclosure>
        <ChoiceField label="Style" hideLabel options={STYLES} {...form.bind("style")} />
      </Section>
      {can("testMaskingRule") && (
        <BeforeAndAfter rule={form.values} tools={matched.data?.sample ?? []} sample={sample} onChange={setSample} />
      )}
      <ConditionBuilder
        {...form.bind("when")}
        matched={matched.data}
        otherwise="It applies to every call of these tools."
      />
    </>
  );
}

/** `detect` holds categories and single detectors alike. */
function Detectors({ form, children }: { form: FormOf<Draft<"MaskingRule">>; children: JSX.Element }): JSX.Element {
  const detectors = useList("listDetectors").data ?? [];
  const { value = [], onChange, error } = form.bind("detect");
  const { categories = [], single = [] } = Object.groupBy(value, (name) =>
    name in CATEGORIES ? "categories" : "single",
  );
  const options = Object.entries(CATEGORIES).map(([name, label]) => {
    const members = detectors.filter((detector) => detector.categories.some((it) => it === name));
    return { value: name, label, description: members.map((detector) => detector.title).join(", ") };
  });
  return (
    <>
      <ChipsField
        label="Kinds of data"
        options={options}
        value={categories}
        onChange={(next) => onChange([...next, ...single])}
      />
      <div class="columns">
        <TagsField
          label="Single detectors"
          mono
          placeholder="email, phone, iban…"
          hint="Found wherever they stand."
          suggestions={detectors.map((detector) => detector.name).sort((a, b) => a.length - b.length)}
          value={single}
          onChange={(next) => onChange([...categories, ...next])}
          error={error}
        />
        {children}
      </div>
    </>
  );
}
