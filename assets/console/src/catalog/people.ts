// Names to suggest. Someone who may not see users gets none, and types them.
import { can, useList } from "@/api";

export function useRoleNames(): string[] {
  const own = useList("listRoles", can("listRoles") && {}).data ?? [];
  const builtIn = useList("listBuiltInRoles", can("listBuiltInRoles") && {}).data ?? [];
  return [...new Set([...own, ...builtIn].map((role) => role.name))];
}

export function useUserNames(): string[] {
  return useList("listUsers", can("listUsers") && {}).data?.map((user) => user.name) ?? [];
}
