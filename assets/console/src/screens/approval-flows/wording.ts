export interface Approvers {
  roles?: string[];
  users?: string[];
  minApprovals?: number;
}

export const SELF_APPROVAL = {
  label: "People may approve their own calls",
  hint: "For a check on an agent by its own user, or to try things out alone.",
};

/** "finance or ann", "2 of manager". */
export function describeStep({ roles = [], users = [], minApprovals = 1 }: Approvers): string {
  return (minApprovals > 1 ? `${minApprovals} of ` : "") + [...roles, ...users].join(" or ");
}

export const describeSteps = (steps: Approvers[]): string => steps.map(describeStep).join(", then ");
