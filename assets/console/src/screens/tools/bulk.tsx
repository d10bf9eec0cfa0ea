import { Power, PowerOff, X } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Input } from "@/api";
import { viewedTenant } from "@/api/client";
import { formatNumber, plural } from "@/lib";
import { Button, toast } from "@/ui";

export type Filter = NonNullable<Input<"searchTools">["query"]>;

interface BulkProps {
  /** Tools' ids. */
  chosen: ReadonlySet<string>;
  filter: Filter;
  /** How many the filter finds, on all pages. */
  total: number;
  onDone(): void;
}

export function BulkBar({ chosen, filter, total, onDone }: BulkProps): JSX.Element {
  // Ticking another row goes back to the ticked ones.
  const [allFrom, setAllFrom] = useState<ReadonlySet<string>>();
  const isAll = allFrom === chosen;
  const apply = async (status: "Active" | "Inactive"): Promise<void> => {
    const which = isAll
      ? { filter: { ...filter, tenant: viewedTenant } }
      : { filter: { tenant: viewedTenant }, ids: [...chosen] };
    const { changed } = await call("setToolsStatus", { body: { status, ...which } });
    toast.success(`${status === "Active" ? "Enabled" : "Disabled"} ${plural(changed.length, "tool")}`);
    onDone();
  };
  return (
    <section class="bulk-bar row wrap" aria-label="Selected tools">
      <span class="strong">{formatNumber(isAll ? total : chosen.size)} selected</span>
      {!isAll && total > chosen.size && (
        <Button kind="ghost" small onClick={() => setAllFrom(chosen)}>
          Select all {formatNumber(total)}
        </Button>
      )}
      <Button small icon={Power} onClick={() => apply("Active")}>
        Enable
      </Button>
      <Button small icon={PowerOff} onClick={() => apply("Inactive")}>
        Disable
      </Button>
      <Button kind="ghost" small icon={X} label="Clear the selection" onClick={onDone} />
    </section>
  );
}
