// The command palette: screens, things by name, and actions.
import { LogOut, type LucideIcon, Plus, Search } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { can, type Operation, useLoaded } from "@/api";
import { request, signOut } from "@/api/client";
import { navigate, useDebounced } from "@/lib";
import { Modal } from "@/ui";
import { isShown, pathOf, SCREENS } from "./navigation";
import { THEMES } from "./theme";

const MAX_COMMANDS = 40;

/** The list behind each screen that opens its things at `/<screen>/<id>`. */
const LISTS: Record<string, Operation> = {
  resources: "listResources",
  toolsets: "listToolsets",
  "access-rules": "listAccessRules",
  policies: "listPolicies",
  "approval-flows": "listApprovalFlows",
  "masking-rules": "listMaskingRules",
  hooks: "listHooks",
  workflows: "listWorkflows",
  agents: "listAgents",
  assistants: "listAssistants",
  skills: "listSkills",
  models: "listModels",
  users: "listUsers",
  roles: "listRoles",
};

interface Command {
  label: string;
  icon: LucideIcon;
  /** What kind of thing it is. */
  detail?: string;
  key?: string | undefined;
  onClick(): void;
}

async function things(
  name: string,
  list: Operation,
  query: Record<string, unknown>,
  signal: AbortSignal,
): Promise<Command[]> {
  const screen = SCREENS.find((it) => it.name === name);
  if (!screen || !isShown(screen) || !can(list)) return [];
  const { items } = (await request(list, { query }, signal)) as { items: { id: string; name: string }[] };
  return items.map((it) => ({
    label: it.name,
    icon: screen.icon,
    detail: screen.title,
    onClick: () => navigate(`/${name}/${it.id}`),
  }));
}

function useCommands(text: string): Command[] {
  const search = useDebounced(text, 100);
  const named = useLoaded(text ? "named" : undefined, async (signal) =>
    (await Promise.all(Object.entries(LISTS).map(([name, list]) => things(name, list, {}, signal)))).flat(),
  );
  const tools = useLoaded(
    search || undefined,
    (signal) => things("tools", "searchTools", { q: search, limit: 10 }, signal),
    { keep: true },
  );
  const screens = SCREENS.filter(isShown);
  const all: Command[] = [
    ...screens.map((it) => ({ label: it.title, icon: it.icon, key: it.key, onClick: () => navigate(pathOf(it)) })),
    ...screens.flatMap(({ name, creates }) =>
      creates && can(creates[1])
        ? [{ label: `New ${creates[0]}`, icon: Plus, onClick: () => navigate(`/${name}/new`) }]
        : [],
    ),
    ...(text ? [...(named.data ?? []), ...(tools.data ?? [])] : []),
    ...THEMES,
    { label: "Sign out", icon: LogOut, onClick: signOut },
  ];
  const words = text.toLowerCase().split(/\s+/);
  return all.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word))).slice(0, MAX_COMMANDS);
}

export function Palette({ onClose }: { onClose(): void }): JSX.Element {
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const commands = useCommands(text.trim());
  useEffect(() => document.getElementById(`command-${active}`)?.scrollIntoView({ block: "nearest" }), [active]);
  const run = (command: Command | undefined): void => {
    onClose();
    command?.onClick();
  };
  const press = (event: KeyboardEvent): void => {
    if (event.key === "ArrowDown") setActive(Math.min(active + 1, commands.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else if (event.key === "Enter" && commands[active]) run(commands[active]);
    else return;
    event.preventDefault();
  };
  return (
    <Modal class="palette" label="Command palette" onClose={onClose}>
      <div class="palette-input">
        <Search />
        <input
          autofocus
          role="combobox"
          aria-label="Search for a screen, a thing or an action"
          aria-expanded={commands.length > 0}
          aria-controls="commands"
          aria-activedescendant={commands[active] && `command-${active}`}
          placeholder="Search for a screen, a tool, a policy…"
          value={text}
          onInput={(event) => {
            setText(event.currentTarget.value);
            setActive(0);
          }}
          onKeyDown={press}
        />
        <kbd>Esc</kbd>
      </div>
      <div id="commands" role="listbox" aria-label="Results" hidden={commands.length === 0}>
        {commands.map((command, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the keys go to the input above.
          <div
            key={index}
            id={`command-${index}`}
            class="popup-item"
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            onPointerMove={() => setActive(index)}
            onClick={() => run(command)}
          >
            <command.icon />
            <span class="grow truncate">{command.label}</span>
            <span class="muted small">{command.detail}</span>
            {command.key && <kbd>G {command.key.toUpperCase()}</kbd>}
          </div>
        ))}
      </div>
      {commands.length === 0 && <p class="palette-none">Nothing has that name.</p>}
    </Modal>
  );
}
