// Every screen: where it is, and who sees it. Its code is `screens/<name>/screen.tsx`.
import {
  Activity,
  AppWindow,
  BookOpen,
  Bot,
  Boxes,
  Building2,
  ChartColumn,
  CirclePlay,
  CircleUser,
  Code,
  Cpu,
  EyeOff,
  Fingerprint,
  IdCard,
  Inbox,
  KeyRound,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  MessageSquare,
  Plug,
  ScanSearch,
  Server,
  ShieldCheck,
  Sparkles,
  Users,
  Workflow,
  Wrench,
} from "lucide-preact";
import type { ComponentType } from "preact";
import { can, type Need } from "@/api/session";
import type { ScreenProps } from "@/lib";

export interface Screen {
  /** Its folder, and the first part of its path. */
  name: string;
  title: string;
  icon: LucideIcon;
  needs?: Need;
  /** Pressed after `g`, to go there. */
  key?: string;
  /** What its `/new` path makes, and what that needs. */
  creates?: [noun: string, needs: Need];
}

const CATALOG = "toolgate:view-catalog";
const AUTHORING = "toolgate:manage-workflows";
const PEOPLE = "toolgate:view-users";

// biome-ignore format: one line for each screen
export const GROUPS: { title?: string; screens: Screen[] }[] = [
  { screens: [
    { name: "overview", title: "Overview", icon: LayoutDashboard, key: "o" },
    { name: "inbox", title: "Inbox", icon: Inbox, key: "i" },
    { name: "chat", title: "Chat", icon: MessageSquare, needs: "toolgate:use-chat", key: "c" },
    { name: "activity", title: "Activity", icon: Activity, needs: "listActivities", key: "a" },
    { name: "connect", title: "Connect", icon: Plug, needs: "toolgate:use-mcp-server" },
  ] },
  { title: "Catalog", screens: [
    { name: "resources", title: "Resources", icon: Server, needs: CATALOG, key: "r", creates: ["resource", "createResource"] },
    { name: "tools", title: "Tools", icon: Wrench, needs: CATALOG, key: "t" },
    { name: "toolsets", title: "Toolsets", icon: Boxes, needs: CATALOG, creates: ["toolset", "createToolset"] },
  ] },
  { title: "Governance", screens: [
    { name: "access", title: "Access explorer", icon: ScanSearch, needs: PEOPLE },
    { name: "access-rules", title: "Access rules", icon: KeyRound, needs: CATALOG, creates: ["access rule", "createAccessRule"] },
    { name: "policies", title: "Policies", icon: ShieldCheck, needs: CATALOG, key: "p", creates: ["policy", "createPolicy"] },
    { name: "approval-flows", title: "Approval flows", icon: ListChecks, needs: CATALOG, creates: ["approval flow", "createApprovalFlow"] },
    { name: "masking-rules", title: "Masking", icon: EyeOff, needs: CATALOG, creates: ["masking rule", "createMaskingRule"] },
    { name: "hooks", title: "Hooks", icon: Code, needs: CATALOG, creates: ["hook", "createHook"] },
  ] },
  { title: "Automation", screens: [
    { name: "workflows", title: "Workflows", icon: Workflow, needs: "toolgate:view-workflow-instance", key: "w", creates: ["workflow", AUTHORING] },
    { name: "runs", title: "Runs", icon: CirclePlay, needs: "toolgate:view-workflow-instance" },
    { name: "agents", title: "Agents", icon: Bot, needs: CATALOG, creates: ["agent", "createAgent"] },
    { name: "assistants", title: "Assistants", icon: Sparkles, needs: CATALOG, creates: ["assistant", "createAssistant"] },
    { name: "skills", title: "Skills", icon: BookOpen, needs: CATALOG, creates: ["skill", "createSkill"] },
    { name: "models", title: "Models", icon: Cpu, needs: CATALOG, creates: ["model", "createModel"] },
    { name: "usage", title: "Usage", icon: ChartColumn, needs: "toolgate:view-workflow-instance" },
  ] },
  { title: "People", screens: [
    { name: "users", title: "Users", icon: Users, needs: PEOPLE, key: "u", creates: ["invitation", "createInvitation"] },
    { name: "roles", title: "Roles", icon: IdCard, needs: PEOPLE, creates: ["role", "createRole"] },
    { name: "identity", title: "Identity providers", icon: Fingerprint, needs: PEOPLE },
    { name: "clients", title: "OAuth clients", icon: AppWindow, needs: PEOPLE },
    { name: "tenants", title: "Tenants", icon: Building2, needs: "listTenants" },
  ] },
];

export const PROFILE: Screen = { name: "profile", title: "Your account", icon: CircleUser };

export const SCREENS: Screen[] = [...GROUPS.flatMap(({ screens }) => screens), PROFILE];

type Load = () => Promise<ComponentType<ScreenProps>>;

const modules = import.meta.glob<{ default: ComponentType<ScreenProps> }>("../screens/*/screen.tsx");
const moduleOf = ({ name }: Screen) => modules[`../screens/${name}/screen.tsx`];

export const pathOf = ({ name }: Screen): string => (name === "overview" ? "/" : `/${name}`);

export const isShown = (screen: Screen): boolean => Boolean(moduleOf(screen)) && (!screen.needs || can(screen.needs));

export function screenAt(path: string): (Screen & { load: Load }) | undefined {
  const screen = SCREENS.find(({ name }) => name === (path.split("/")[1] || "overview"));
  const module = screen && moduleOf(screen);
  return module && { ...screen, load: async () => (await module()).default };
}
