// Who is signed in, and what to show them. The server decides what they may do; this only hides what it would refuse.
import { call, type Operation } from "./client";
import { routes, type Schemas } from "./operations.generated";

export type Need = Operation | `toolgate:${string}` | "admin" | "instance-admin";

/** Read before the first screen is drawn. */
export let me: Schemas["Me"];

export async function loadSession(): Promise<void> {
  me = await call("getMe");
}

/** Whether the user may call an operation, or holds a permission. */
export function can(need: Need): boolean {
  const needed = need in routes ? routes[need as Operation].needs : need;
  const isAdmin = me.roles.includes("admin");
  if (needed === "instance-admin") return isAdmin && me.tenant === "default";
  return needed === undefined || isAdmin || me.permissions.includes(needed);
}
