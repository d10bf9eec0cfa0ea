import type { ComponentChildren, JSX } from "preact";
import { CopyButton } from "./button";

/** Text to read or copy: a command, a snippet, a token. `children` may be the same text, coloured. */
export function CodeBlock({ text, children }: { text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="code-block">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long one scrolls, and a keyboard must reach it. */}
      <pre tabIndex={0}>{children ?? text}</pre>
      <CopyButton text={text} />
    </div>
  );
}
