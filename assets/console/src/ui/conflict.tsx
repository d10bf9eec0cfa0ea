import type { ComponentChildren, JSX } from "preact";
import { Button } from "./button";
import { Notice } from "./states";

interface ConflictProps {
  noun: string;
  /** What the other person changed. */
  children: ComponentChildren;
  /** Absent while there are no edits to keep. */
  onKeepMine: (() => void) | false;
  /** For where keeping the edits does not merge the two. */
  keepLabel?: string;
  onUseTheirs(): void;
}

/** Someone else has saved the thing that is being edited. */
export function Conflict(props: ConflictProps): JSX.Element {
  const { noun, children, onKeepMine, keepLabel = "Keep my edits on top", onUseTheirs } = props;
  return (
    <Notice tone="warning" title={`Someone has changed this ${noun} since you opened it`}>
      <div class="stack tight">
        {children}
        <div class="row wrap">
          {onKeepMine && (
            <Button small onClick={onKeepMine}>
              {keepLabel}
            </Button>
          )}
          <Button small onClick={onUseTheirs}>
            Use their version
          </Button>
        </div>
      </div>
    </Notice>
  );
}
