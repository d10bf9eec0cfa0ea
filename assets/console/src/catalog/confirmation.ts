/** How a model may use a tool, in a step and in an assistant. */
export const RUNS_AT_ONCE = { value: "Auto", label: "Runs at once" } as const;
export const ASKS_FIRST = { value: "RequiresConfirmation", label: "Asks first" } as const;
