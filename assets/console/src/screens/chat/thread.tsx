import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, refresh, type Schemas, useEvents, usePages } from "@/api";
import { Button, Loaded, Notice } from "@/ui";
import { Composer } from "./composer";
import { hasEnded, type Turn, TurnView } from "./turn";

function withText(turn: Turn, text: string): Turn {
  const last = turn.parts.at(-1);
  if (last?.type !== "text") return { ...turn, parts: [...turn.parts, { type: "text", text }] };
  return { ...turn, parts: turn.parts.with(-1, { ...last, text: last.text + text }) };
}

export function Thread({ conversation: { id, assistant } }: { conversation: Schemas["Conversation"] }): JSX.Element {
  const saved = usePages("listTurns", { id });
  // The stream is ahead of the list, until the list has the turn's end.
  const [streamed, setStreamed] = useState<Turn>();
  const turns = saved.data?.map((turn) => (turn.id === streamed?.id && !hasEnded(turn) ? streamed : turn));
  const going = turns?.find((turn) => !hasEnded(turn));
  const broken = useEvents("followConversation", going ? { id } : false, (event) => {
    setStreamed((turn) => (event.type === "turn" ? event.turn : turn && withText(turn, event.text)));
    // So that the inbox's count follows what waits, and the list of turns what has ended.
    if (event.type === "turn" && event.turn.state !== going?.state) refresh();
  });
  return (
    <>
      {/* Laid out from the bottom, so the browser keeps the newest line in view unless the reader has scrolled up. */}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else that a keyboard can reach. */}
      <div class="chat-scroller" tabIndex={0}>
        <div class="chat-column chat-turns" role="log" aria-label="Messages" aria-busy={going?.state === "Running"}>
          {saved.more && (
            <Button small kind="ghost" onClick={saved.more}>
              Show earlier messages
            </Button>
          )}
          <Loaded query={{ ...saved, data: turns }}>
            {(all) => all.toReversed().map((turn) => <TurnView key={turn.id} conversationId={id} turn={turn} />)}
          </Loaded>
          {broken && (
            <Notice
              tone="warning"
              action={
                <Button small onClick={() => location.reload()}>
                  Reload
                </Button>
              }
            >
              {broken.message} The assistant goes on without this page.
            </Notice>
          )}
        </div>
      </div>
      <Composer
        label={`Message ${assistant}`}
        onSend={(message) => call("createTurn", { id, body: { message } })}
        onStop={going && (() => call("cancelTurn", { id }))}
      />
    </>
  );
}
