// `/chat` starts a conversation, and `/chat/<id>` goes on with one.
import { History, Pencil, SquarePen, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, refresh, type Schemas, usePages, useQuery } from "@/api";
import { request } from "@/api/client";
import { navigate, type ScreenProps } from "@/lib";
import { Badge, Button, confirm, Dialog, Failed, Menu, Page, Panel, TextField, Time, useForm } from "@/ui";
import { Start } from "./start";
import { Thread } from "./thread";
import "./chat.css";

type Conversation = Schemas["Conversation"];

const titleOf = ({ title }: Conversation): string => title || "New chat";

export default function Chat({ path: [id] }: ScreenProps): JSX.Element {
  const { data: conversation, error } = useQuery("getConversation", id ? { id } : false);
  const [overlay, setOverlay] = useState<"history" | "rename">();
  const close = (): void => setOverlay(undefined);
  useEffect(close, [id]);
  const remove = async (doomed: Conversation): Promise<void> => {
    const run = () => request("deleteConversation", { id: doomed.id });
    const text = "Its messages are deleted. The calls that it made stay in Activity.";
    if (!(await confirm({ title: "Delete this chat?", text, action: "Delete chat", danger: true, run }))) return;
    navigate("/chat", { replace: true });
    setTimeout(refresh);
  };
  const actions = (
    <>
      <span class="chat-history-button">
        <Button icon={History} label="Earlier chats" onClick={() => setOverlay("history")} />
      </span>
      {id && (
        <Button icon={SquarePen} href="/chat">
          New chat
        </Button>
      )}
      {conversation && (
        <Menu
          label="This chat"
          items={[
            { label: "Rename", icon: Pencil, onClick: () => setOverlay("rename") },
            { label: "Delete", icon: Trash2, danger: true, onClick: () => remove(conversation) },
          ]}
        />
      )}
    </>
  );
  const main = (): JSX.Element | undefined => {
    if (!id) return <Start />;
    return conversation ? <Thread key={id} conversation={conversation} /> : error && <Failed error={error} />;
  };
  return (
    <div class="chat">
      <Page
        title={conversation ? titleOf(conversation) : "Chat"}
        width="full"
        badges={conversation && <Badge>{conversation.assistant}</Badge>}
        actions={actions}
      >
        {main()}
      </Page>
      <aside class="chat-history" aria-label="Earlier chats">
        <h2>Earlier chats</h2>
        <Conversations current={id} />
      </aside>
      {overlay === "history" && (
        <Panel title="Earlier chats" onClose={close}>
          <Conversations current={id} />
        </Panel>
      )}
      {overlay === "rename" && conversation && <Rename conversation={conversation} onClose={close} />}
    </div>
  );
}

function Conversations({ current }: { current: string | undefined }): JSX.Element {
  const { data, more } = usePages("listConversations");
  return (
    <div>
      {data?.length === 0 && <p class="muted small chat-none">Only you can see your chats.</p>}
      {data?.map((conversation) => (
        <a
          key={conversation.id}
          class="nav-link"
          href={`/chat/${conversation.id}`}
          aria-current={conversation.id === current && "page"}
        >
          <span class="grow truncate">{titleOf(conversation)}</span>
          <span class="small">
            <Time value={conversation.updatedAt} />
          </span>
        </a>
      ))}
      {more && (
        <Button small kind="ghost" onClick={more}>
          Show older
        </Button>
      )}
    </div>
  );
}

function Rename({
  conversation: { id, title },
  onClose,
}: {
  conversation: Conversation;
  onClose(): void;
}): JSX.Element {
  const form = useForm({ title });
  const rename = () => call("renameConversation", { id, body: form.values }).then(onClose);
  const footer = (
    <Button kind="primary" type="submit" busy={form.busy}>
      Save
    </Button>
  );
  return (
    <Dialog title="Rename this chat" onSubmit={rename} {...{ form, footer, onClose }}>
      <TextField label="Title" required autofocus {...form.bind("title")} />
    </Dialog>
  );
}
