import { MessageSquare, Sparkles } from "lucide-preact";
import type { JSX } from "preact";
import { call, can, type Schemas, useList } from "@/api";
import { request } from "@/api/client";
import { navigate, useParam } from "@/lib";
import { Button, Empty, Loaded, Notice, SelectField } from "@/ui";
import { Composer } from "./composer";

type Assistant = Schemas["ChatAssistant"];

export function Start(): JSX.Element {
  const [name, choose] = useParam("assistant");
  const draw = (assistants: Assistant[]): JSX.Element => {
    const assistant =
      assistants.find((it) => it.name === name) ?? assistants.find((it) => !it.unavailable) ?? assistants[0];
    if (!assistant) return <NoAssistant />;
    const names = assistants.map((it) => it.name);
    return (
      <div class="chat-start">
        <span class="icon-tile tone-accent">
          <Sparkles />
        </span>
        <h2>{assistant.name}</h2>
        <p class="muted">
          {assistant.description || "It uses your tools with your own access, and every call is on record."}
        </p>
        {assistant.unavailable ? (
          <Notice tone="warning" title="It cannot answer yet">
            {assistant.unavailable}
          </Notice>
        ) : (
          <>
            <Composer label={`Message ${assistant.name}`} onSend={(message) => begin(assistant, message)} />
            <div class="chat-starters">
              {assistant.starters.map((starter) => (
                <Button key={starter} onClick={() => begin(assistant, starter)}>
                  {starter}
                </Button>
              ))}
            </div>
          </>
        )}
        {names.length > 1 && (
          <SelectField label="Assistant" hideLabel options={names} value={assistant.name} onChange={choose} />
        )}
      </div>
    );
  };
  return <Loaded query={useList("listChatAssistants")}>{draw}</Loaded>;
}

async function begin(assistant: Assistant, message: string): Promise<void> {
  const { id } = await call("createConversation", { body: { assistant: assistant.id } });
  await call("createTurn", { id, body: { message } }).catch(async (refusal) => {
    await request("deleteConversation", { id });
    throw refusal;
  });
  navigate(`/chat/${id}`);
}

function NoAssistant(): JSX.Element {
  const create = can("createAssistant") && (
    <Button kind="primary" href="/assistants">
      Set up an assistant
    </Button>
  );
  return (
    <Empty icon={MessageSquare} title="There is no assistant to chat with yet" action={create}>
      An assistant is a model with some of your tools. It can ask you to confirm a call before it is made.
      {!create && " Ask an admin to set one up."}
    </Empty>
  );
}
