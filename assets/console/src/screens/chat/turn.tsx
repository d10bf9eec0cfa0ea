// One message of the user's, and what the assistant said and did about it.
import { Ban, Check, ChevronRight, Clock, LoaderCircle, X } from "lucide-preact";
import type { JSX } from "preact";
import { call, type Schemas } from "@/api";
import { classes, parseIfJson } from "@/lib";
import { Button, JsonView, Notice } from "@/ui";
import { Markdown } from "@/ui/markdown";
import { InlineRequest } from "./request";

export type Turn = Schemas["Turn"];
type Call = Extract<Schemas["TurnPart"], { type: "call" }>;

const CALL_STATES = {
  running: { icon: LoaderCircle, tone: "neutral", text: "Calling" },
  waiting: { icon: Clock, tone: "warning", text: "Waiting to call" },
  done: { icon: Check, tone: "success", text: "Called" },
  failed: { icon: X, tone: "danger", text: "Could not call" },
  rejected: { icon: Ban, tone: "neutral", text: "Did not call" },
};

export const hasEnded = ({ state }: Turn): boolean =>
  state === "Completed" || state === "Failed" || state === "Cancelled";

export function TurnView({ conversationId, turn }: { conversationId: string; turn: Turn }): JSX.Element {
  const { message, state, parts, waits, failureReason } = turn;
  const draw = (part: Schemas["TurnPart"], index: number): JSX.Element => {
    if (part.type === "text") return <Markdown key={index} text={part.text} />;
    return part.state === "waiting" && part.approvalId ? (
      <InlineRequest key={part.approvalId} id={part.approvalId} />
    ) : (
      <CallView key={index} part={part} />
    );
  };
  const isShown = (wait: Turn["waits"][number]): boolean =>
    parts.some((part) => part.type === "call" && part.approvalId === wait.id && wait.id);
  return (
    <>
      <p class="chat-message">{message}</p>
      <div class="chat-answer">
        {parts.map(draw)}
        {waits
          .filter((wait) => !isShown(wait))
          .map((wait, index) => (
            <WaitNotice key={index} {...{ conversationId, wait }} />
          ))}
        {(state === "Queued" || state === "Running") && <span class="chat-working" role="img" aria-label="Working" />}
        {state === "Failed" && (
          <Notice tone="danger" title="The assistant could not finish">
            {failureReason}
          </Notice>
        )}
        {state === "Cancelled" && <p class="muted small">Stopped.</p>}
      </div>
    </>
  );
}

function CallView({ part }: { part: Call }): JSX.Element {
  const { icon: Icon, tone, text } = CALL_STATES[part.state];
  return (
    <details class="chat-call">
      <summary>
        <Icon class={classes("toned", `tone-${tone}`, part.state === "running" && "spin")} />
        <span class="muted">{text}</span>
        <code class="grow truncate">{part.tool}</code>
        <ChevronRight class="muted" />
      </summary>
      <div class="stack tight">
        <h3>Arguments</h3>
        <JsonView value={part.arguments} />
        {part.result && (
          <>
            <h3>Result</h3>
            <JsonView value={parseIfJson(part.result)} depth={2} />
          </>
        )}
      </div>
    </details>
  );
}

function WaitNotice({ conversationId, wait }: { conversationId: string; wait: Turn["waits"][number] }): JSX.Element {
  if (wait.reason !== "operator") {
    return (
      <Notice
        tone="info"
        icon={Clock}
        action={
          wait.url && (
            <Button small href={wait.url} target="_blank">
              Open
            </Button>
          )
        }
      >
        {wait.message}
      </Notice>
    );
  }
  const resolve = (action: "retry" | "skip" | "fail") => () =>
    call("resolveTurn", { id: conversationId, body: { action, key: wait.id } });
  return (
    <Notice tone="warning" title="A call may or may not have taken effect">
      <p>{wait.message}</p>
      <div class="row wrap">
        <Button small onClick={resolve("retry")}>
          Send it again
        </Button>
        <Button small onClick={resolve("skip")}>
          Go on without it
        </Button>
        <Button small onClick={resolve("fail")}>
          End this turn
        </Button>
      </div>
    </Notice>
  );
}
