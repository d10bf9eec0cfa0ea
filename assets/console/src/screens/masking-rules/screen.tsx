import { EyeOff } from "lucide-preact";
import type { JSX } from "preact";
import { selectionColumn, selectionInAddress, UnmatchedPatterns } from "@/catalog";
import { type ScreenProps, sentenceCase } from "@/lib";
import { Badges, Entries } from "@/ui";
import { MaskingFields } from "./fields";

export default function MaskingRules({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="MaskingRule"
      list="listMaskingRules"
      noun="masking rule"
      base="/masking-rules"
      path={path}
      title="Masking rules"
      description="Sensitive data is hidden in results before a model or the Activity log sees them."
      icon={EyeOff}
      pitch="Hide card numbers, email addresses or any field by name, and see the effect on a sample as you go."
      blank={{ name: "", style: "redact", ...selectionInAddress() }}
      consequence="What it hides reaches models and the Activity log from the next call on."
      above={<UnmatchedPatterns kind="masking rule" />}
      wide
      columns={[
        { ...selectionColumn, secondary: true },
        {
          title: "Hides",
          cell: ({ detect, fields, patterns }) => (
            <Badges items={[...detect, ...fields, ...patterns.map((it) => it.name)]} />
          ),
        },
        {
          title: "Style",
          width: "110px",
          secondary: true,
          cell: ({ style }) => <span class="muted">{sentenceCase(style)}</span>,
        },
      ]}
    >
      {(form) => <MaskingFields form={form} />}
    </Entries>
  );
}
