// Who is signed in, and what to show them. The server decides what they may do; this only hides what it would refuse.
import { call, type Operation, viewedTenant, viewTenant } from "./client";
import { routes, type Schemas } from "./operations.generated";

export type Need = Operation | `toolgate:${string}` | "admin" | "instance-admin";

/** What is done as one of a tenant's users, which an admin who has switched to it is not. */
const AS_ITS_USER: unknown[] = ["startRun", "toolgate:call-tools", "toolgate:use-chat", "toolgate:use-mcp-server"];

/** Read before the first screen is drawn. */
export let me: Schemas["Me"];

export async function loadSession(): Promise<void> {
  me = await call("getMe");
  // The tab may have been switched by someone whose session has since ended.
  if (viewedTenant && !can("instance-admin")) viewTenant(undefined);
}

/** Whether the user may call an operation, or holds a permission. */
export function can(need: Need): boolean {
  const needed = need in routes ? routes[need as Operation].needs : need;
  if (viewedTenant && (AS_ITS_USER.includes(need) || AS_ITS_USER.includes(needed))) return false;
  const isAdmin = me.roles.includes("admin");
  if (needed === "instance-admin") return isAdmin && me.tenant === "default";
  return needed === undefined || isAdmin || me.permissions.includes(needed);
}
