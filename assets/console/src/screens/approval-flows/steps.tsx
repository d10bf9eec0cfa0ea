import { ArrowUp, Plus, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useRoleNames, useUserNames } from "@/catalog";
import { type Binding, Button, Card, type Draft, Field, NumberField, TagsField, useReadOnly } from "@/ui";

type Step = Draft<"ApprovalFlow">["steps"][number];

export function Steps({ value: steps, onChange, error }: Binding<Step[]>): JSX.Element {
  const [roles, users, isLocked] = [useRoleNames(), useUserNames(), useReadOnly()];
  const draw = (step: Step, at: number): JSX.Element => {
    const bind = <N extends keyof Step>(name: N) => ({
      value: step[name],
      onChange: (value: Step[N]) => onChange(steps.with(at, { ...step, [name]: value })),
    });
    const others = steps.toSpliced(at, 1);
    const actions = !isLocked && others.length > 0 && (
      <div class="row">
        {at > 0 && (
          <Button
            kind="ghost"
            small
            icon={ArrowUp}
            label={`Move step ${at + 1} up`}
            onClick={() => onChange(others.toSpliced(at - 1, 0, step))}
          />
        )}
        <Button kind="ghost" small icon={Trash2} label={`Remove step ${at + 1}`} onClick={() => onChange(others)} />
      </div>
    );
    return (
      <Card key={at} title={`Step ${at + 1}`} actions={actions}>
        <div class="columns">
          <TagsField label="Roles that approve" suggestions={roles} {...bind("roles")} />
          <TagsField label="Users who approve" suggestions={users} {...bind("users")} />
        </div>
        <div class="columns">
          <NumberField label="Approvals needed" min={1} placeholder="1" {...bind("minApprovals")} />
          <TagsField label="Also email" placeholder="team@example.com" {...bind("emails")} />
        </div>
      </Card>
    );
  };
  return (
    <Field label="Steps" hideLabel error={error}>
      {() => (
        <div class="stack tight">
          {steps.map(draw)}
          {!isLocked && (
            <div>
              <Button small icon={Plus} onClick={() => onChange([...steps, { roles: [] }])}>
                Add a step
              </Button>
            </div>
          )}
        </div>
      )}
    </Field>
  );
}
