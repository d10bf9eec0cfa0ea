import type { JSX } from "preact";
import { Button, CodeBlock, Dialog } from "@/ui";

interface ShownOnceProps {
  title: string;
  /** What to do with it. */
  advice?: string;
  text: string;
  onClose(): void;
}

/** A token, a link or codes that the server will not give again. */
export function ShownOnce({ title, advice = "", text, onClose }: ShownOnceProps): JSX.Element {
  const footer = (
    <Button kind="primary" onClick={onClose}>
      Done
    </Button>
  );
  return (
    <Dialog subtitle={`${advice} You will not see this again.`} {...{ title, footer, onClose }}>
      <CodeBlock text={text} />
    </Dialog>
  );
}
