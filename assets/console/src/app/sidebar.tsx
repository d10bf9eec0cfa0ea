import { Building2, ChevronDown, ChevronsUpDown, LogOut, Search } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { can, me, useList, useQuery } from "@/api";
import { signOut, viewedTenant, viewTenant } from "@/api/client";
import { useStuckRuns } from "@/api/waiting";
import { navigate, useAddress } from "@/lib";
import { Avatar, Menu } from "@/ui";
import { GROUPS, isShown, PROFILE, pathOf, type Screen, screenAt } from "./navigation";
import { THEMES } from "./theme";

const INBOX_MILLISECONDS = 15_000;

export function Brand(): JSX.Element {
  return (
    <a class="brand" href="/">
      <img src="/console/logo.svg" alt="" width={22} height={22} />
      Toolgate
    </a>
  );
}

export function Sidebar({ onSearch }: { onSearch(): void }): JSX.Element {
  const current = screenAt(useAddress().pathname)?.name;
  const nav = useRef<HTMLElement>(null);
  useEffect(
    () => void nav.current?.querySelector("[aria-current=page]")?.scrollIntoView({ block: "nearest" }),
    [current],
  );
  const approvals = useQuery("listApprovals", { query: { limit: 100 } }, { every: INBOX_MILLISECONDS });
  const stuck = useStuckRuns(INBOX_MILLISECONDS);
  const waiting = stuck.length + (approvals.data?.items.filter((approval) => approval.canDecide).length ?? 0);
  const link = (screen: Screen): JSX.Element => (
    <a key={screen.name} class="nav-link" href={pathOf(screen)} aria-current={screen.name === current && "page"}>
      <screen.icon />
      <span class="grow">{screen.title}</span>
      {screen.name === "inbox" && waiting > 0 && <span class="count urgent">{waiting}</span>}
    </a>
  );
  const account = [
    { label: PROFILE.title, icon: PROFILE.icon, onClick: () => navigate(pathOf(PROFILE)) },
    ...THEMES,
    { label: "Sign out", icon: LogOut, onClick: signOut },
  ];
  return (
    <aside class="sidebar">
      <div class="sidebar-top">
        <Brand />
        <button type="button" class="palette-button" title="Search" onClick={onSearch}>
          <Search />
          <span class="visually-hidden">Search</span>
          <kbd>{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</kbd>
        </button>
      </div>
      <TenantSwitch />
      <nav aria-label="Screens" ref={nav}>
        {GROUPS.map(({ title, screens }) => {
          const links = screens.filter(isShown).map(link);
          if (!title || links.length === 0) return links;
          return (
            <details key={title} open>
              <summary>
                {title}
                <ChevronDown />
              </summary>
              {links}
            </details>
          );
        })}
      </nav>
      <Menu label={`${me.name}: account and theme`} class="nav-link account" items={account}>
        <Avatar name={me.name} />
        <span class="grow truncate">{me.name}</span>
        <ChevronsUpDown />
      </Menu>
    </aside>
  );
}

/** A small team has one tenant, and never sees this. */
function TenantSwitch(): JSX.Element | null {
  const tenants = useList("listTenants", can("listTenants") && {}).data ?? [];
  if (tenants.length < 2) return null;
  const items = tenants.map(({ name }) => ({
    label: name,
    onClick: () => viewTenant(name === me.tenant ? undefined : name),
  }));
  const name = viewedTenant ?? me.tenant;
  return (
    <Menu label={`Tenant: ${name}`} class="nav-link tenant" items={items}>
      <Building2 />
      <span class="grow truncate">{name}</span>
      <ChevronsUpDown />
    </Menu>
  );
}
