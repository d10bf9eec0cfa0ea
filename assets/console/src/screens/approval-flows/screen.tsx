import { BellOff, ListChecks } from "lucide-preact";
import type { JSX } from "preact";
import { describeDependents, NameFields } from "@/catalog";
import type { ScreenProps } from "@/lib";
import {
  Badges,
  Button,
  Disclosure,
  type Draft,
  DurationField,
  Entries,
  type Entry,
  type FormOf,
  formatSeconds,
  NumberField,
  Section,
  SelectField,
  SwitchField,
  TextField,
  useReadOnly,
} from "@/ui";
import { Steps } from "./steps";
import { describeSteps, SELF_APPROVAL } from "./wording";

const DAY = 86_400;
const ON_TIMEOUT = [
  { value: "reject", label: "Reject the call" },
  { value: "approve", label: "Approve the call" },
] as const;

type Form = FormOf<Draft<"ApprovalFlow">>;

export default function ApprovalFlows({ path }: ScreenProps): JSX.Element {
  return (
    <Entries
      kind="ApprovalFlow"
      list="listApprovalFlows"
      noun="approval flow"
      base="/approval-flows"
      path={path}
      title="Approval flows"
      description="Who must approve a call that a policy holds, in which order, and how they are told."
      icon={ListChecks}
      pitch="Name the approvers once, then send calls to them from any policy."
      blank={{ name: "", steps: [{ roles: [] }], onTimeout: "reject" }}
      dependents={(flow) => describeDependents("listApprovalFlowDependents", flow.id)}
      wide
      columns={[
        { title: "Approvers", cell: (flow) => describeSteps(flow.steps) },
        {
          title: "Time limit",
          secondary: true,
          cell: (flow) => (
            <span class="muted">
              {formatSeconds(flow.timeoutSeconds)}, then {flow.onTimeout}
            </span>
          ),
        },
      ]}
    >
      {(form, flow) => (
        <>
          <NameFields form={form} example="managers" hint="Policies name it by this." />
          <Section title="Steps" description="Each opens when the one before it has its approvals.">
            <Steps {...form.bind("steps")} />
            <SwitchField {...SELF_APPROVAL} {...form.bind("allowSelfApproval")} />
          </Section>
          <Timing form={form} />
          <Notifications form={form} flow={flow} />
        </>
      )}
    </Entries>
  );
}

function Timing({ form }: { form: Form }): JSX.Element {
  return (
    <Section title="Time">
      <div class="columns">
        <DurationField label="Approvers have" fallback={DAY} {...form.bind("timeoutSeconds")} />
        <SelectField<"reject" | "approve"> label="After that" options={ON_TIMEOUT} {...form.bind("onTimeout")} />
        <DurationField label="Remind them every" {...form.bind("remindSeconds")} />
      </div>
      <Disclosure title="How the caller waits">
        <div class="columns">
          <NumberField
            label="Hold the call for"
            unit="seconds"
            min={0}
            max={55}
            placeholder="25"
            hint="Then it answers “pending”."
            {...form.bind("holdSeconds")}
          />
          <DurationField
            label="Keep the outcome for"
            fallback={3600}
            hint="Until the caller repeats the call."
            {...form.bind("collectSeconds")}
          />
        </div>
      </Disclosure>
    </Section>
  );
}

function Notifications({ form, flow }: { form: Form; flow: Entry<"ApprovalFlow"> | undefined }): JSX.Element {
  const origins = flow?.webhookOrigins ?? [];
  const isLocked = useReadOnly();
  const secret = { type: "password", autocomplete: "new-password", mono: true } as const;
  return (
    <Section
      title="Notifications"
      description="Requests always appear in the inbox. What you type here is stored sealed, and never shown again."
    >
      {origins.length > 0 && form.values.slackUrl !== null && (
        <p class="row wrap">
          <span class="muted">Now posts to</span>
          <Badges mono items={origins} />
          {!isLocked && (
            <Button
              small
              kind="ghost"
              icon={BellOff}
              onClick={() => form.set({ slackUrl: null, webhookUrl: null, webhookSecret: null })}
            >
              Stop posting
            </Button>
          )}
          <span class="muted small">A new address clears the others, so give them all again.</span>
        </p>
      )}
      <TextField
        label="Slack webhook"
        placeholder="https://hooks.slack.com/services/…"
        {...secret}
        {...form.bind("slackUrl")}
      />
      <div class="columns">
        <TextField label="Signed webhook" placeholder="https://" {...secret} {...form.bind("webhookUrl")} />
        <TextField label="Its signing secret" placeholder="whsec_…" {...secret} {...form.bind("webhookSecret")} />
      </div>
    </Section>
  );
}
