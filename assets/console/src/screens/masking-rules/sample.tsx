// A sample beside what the server's own masker makes of it.
import { diffWordsWithSpace } from "diff";
import { History } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { call, can, type Schemas, useQuery } from "@/api";
import { parseIfJson, prettyJson, useDebounced } from "@/lib";
import { Badges, Button, CodeField, type Draft, Field, ReadOnly, Section, toast } from "@/ui";
import "./masking.css";

/** Past this many changed words the result is shown unmarked, since comparing would hang the tab. */
const MAX_EDITS = 2000;

export const SAMPLE = prettyJson({
  id: 1042,
  customer: { name: "Ada Okafor", email: "ada.okafor@fastmail.com", phone: "+1 415 555 0132" },
  card: "4242 4242 4242 4242",
  note: "Refund to DE89 3704 0044 0532 0130 00",
});

interface SampleProps {
  rule: Draft<"MaskingRule">;
  /** Some of the rule's tools, whose recorded replies make good samples. */
  tools: Schemas["Tool"][];
  sample: string;
  onChange(sample: string): void;
}

export function BeforeAndAfter({ rule, tools, sample, onChange }: SampleProps): JSX.Element {
  const { detect = [], fields = [], patterns = [], exceptFields, style } = rule;
  const finished = patterns.filter((pattern) => pattern.regex);
  const hidesSomething = detect.length + fields.length + finished.length > 0;
  const asked = { rule: { name: "Draft", detect, fields, patterns: finished, exceptFields, style }, text: sample };
  const settled = useDebounced(hidesSomething && JSON.stringify(asked));
  const masked = useQuery("testMaskingRule", settled !== false && { body: JSON.parse(settled) }, { keep: true });
  const result = hidesSomething ? masked.data : undefined;
  const counts = Object.entries(result?.hidden ?? {}).map(([name, count]) => `${count} × ${name}`);
  const takeRecorded = async (): Promise<void> => {
    const { items } = await call("listActivities", { query: { kind: "call", outcome: "ok", limit: 100 } });
    const reply = items.find((it) => it.reply && tools.some((tool) => tool.name === it.tool))?.reply;
    if (!reply) return toast.warning("None of the latest calls is of these tools. Try one first.");
    const parsed = parseIfJson(reply);
    onChange(typeof parsed === "string" ? parsed : prettyJson(parsed));
  };
  const action = can("listActivities") && tools.length > 0 && (
    <Button small icon={History} onClick={takeRecorded}>
      Use a recent reply
    </Button>
  );
  return (
    <Section title="Before and after" actions={action}>
      <ReadOnly when={false}>
        <div class="columns">
          <CodeField label="What the API sends" language="text" rows={10} value={sample} onChange={onChange} />
          <Field
            label="What the model gets"
            error={masked.error?.message}
            hint={<Badges items={counts} max={6} none="Nothing is hidden." />}
          >
            {({ id }) => (
              <output id={id} class="masked" aria-live="off">
                {result ? marked(sample, result.text) : sample}
              </output>
            )}
          </Field>
        </div>
      </ReadOnly>
    </Section>
  );
}

function marked(before: string, after: string): ComponentChildren {
  const parts = diffWordsWithSpace(before, after, { maxEditLength: MAX_EDITS })?.filter((part) => !part.removed);
  return parts?.map((part, at) => (part.added ? <mark key={at}>{part.value}</mark> : part.value)) ?? after;
}
