// A confirmation, an approval or a question, decided where it came up.
import { Check, Pencil } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, useQuery } from "@/api";
import { Badge, Button, Card, Form, FormError, Loaded, TextField, useForm } from "@/ui";
import { ArgumentList } from "../inbox/arguments";
import { RequestPanel } from "../inbox/request";
import { type Approval, KINDS, policiesOf, STATES } from "../inbox/wording";
import "../inbox/inbox.css";

export function InlineRequest({ id }: { id: string }): JSX.Element {
  const draw = (request: Approval): JSX.Element =>
    request.kind === "question" ? <Question request={request} /> : <Proposal request={request} />;
  return (
    <div class="chat-request">
      <Loaded query={useQuery("getApproval", { id })}>{draw}</Loaded>
    </div>
  );
}

function Proposal({ request }: { request: Approval }): JSX.Element {
  const { id, kind, state, tool, revision, canDecide } = request;
  const [isOpen, setOpen] = useState(false);
  const policies = policiesOf(request).map(({ name }) => name);
  const why =
    kind === "confirmation"
      ? "The assistant wants to make this call."
      : `This call needs approval: ${policies.join(", ")}.`;
  return (
    <Card
      title={<code>{tool}</code>}
      description={why}
      actions={
        <Badge dot tone={STATES[state].tone}>
          {STATES[state].label}
        </Badge>
      }
    >
      <ArgumentList value={request.arguments} />
      {canDecide && (
        <div class="row wrap">
          <Button kind="primary" icon={Check} onClick={() => call("approveRequest", { id, body: { revision } })}>
            {KINDS[kind].yes}
          </Button>
          <Button onClick={() => call("rejectRequest", { id, body: {} })}>{KINDS[kind].no}</Button>
          <Button kind="ghost" icon={Pencil} onClick={() => setOpen(true)}>
            Edit first
          </Button>
        </div>
      )}
      {isOpen && <RequestPanel id={id} onClose={() => setOpen(false)} />}
    </Card>
  );
}

function Question({ request: { id, question, choices, canDecide } }: { request: Approval }): JSX.Element {
  const form = useForm({ answer: "" });
  const send = (answer: string) => call("answerRequest", { id, body: { answer } });
  return (
    <Card title={question}>
      {canDecide && (
        <Form class="stack tight" form={form} onSubmit={() => send(form.values.answer)}>
          {choices.length > 0 && (
            <div class="chat-starters">
              {choices.map((choice) => (
                <Button key={choice} onClick={() => send(choice)}>
                  {choice}
                </Button>
              ))}
            </div>
          )}
          <TextField label="Your answer" hideLabel placeholder="Your answer" required {...form.bind("answer")} />
          <FormError form={form} />
          <div class="row">
            <Button kind="primary" type="submit" busy={form.busy}>
              {KINDS.question.yes}
            </Button>
            <Button onClick={() => call("rejectRequest", { id, body: {} })}>{KINDS.question.no}</Button>
          </div>
        </Form>
      )}
    </Card>
  );
}
