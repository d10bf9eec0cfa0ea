// Runs with a call whose outcome is unknown. They wait for a person, beside the requests in /api/approvals.
import { type Item, useList } from "./queries";
import { can, me } from "./session";

type Run = Item<"listRuns">;

export const mayResolve = ({ userId }: Pick<Run, "userId">): boolean =>
  can("resolveRun") && (userId === me.id || can("toolgate:manage-workflows"));

/** Those that the user can resolve. */
export function useStuckRuns(every: number): Run[] {
  const runs = useList("listRuns", can("listRuns") && { query: { state: "WaitingForOperator" } }, { every });
  return runs.data?.filter(mayResolve) ?? [];
}
