import { ArrowUp, Square } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Button, Form, FormError, useForm } from "@/ui";

interface ComposerProps {
  label: string;
  onSend(message: string): Promise<unknown>;
  /** Given while the assistant is answering. The next message can be typed meanwhile, but not sent. */
  onStop?: (() => Promise<unknown>) | undefined;
}

export function Composer({ label, onSend, onStop }: ComposerProps): JSX.Element {
  const form = useForm({ message: "" });
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => input.current?.focus(), []);
  const message = form.values.message.trim();
  const send = async (): Promise<void> => {
    if (!message || onStop) return;
    await onSend(message);
    form.reset({ message: "" });
  };
  const sendOnEnter = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    input.current?.form?.requestSubmit();
  };
  return (
    <Form class="stack tight chat-column" form={form} onSubmit={send}>
      <FormError form={form} />
      <div class="input chat-composer">
        <textarea
          ref={input}
          rows={1}
          aria-label={label}
          placeholder={label}
          value={form.values.message}
          onInput={(event) => form.set({ message: event.currentTarget.value })}
          onKeyDown={sendOnEnter}
        />
        {onStop ? (
          <Button key="stop" icon={Square} onClick={onStop}>
            Stop
          </Button>
        ) : (
          <Button kind="primary" type="submit" icon={ArrowUp} label="Send" busy={form.busy} disabled={!message} />
        )}
      </div>
    </Form>
  );
}
