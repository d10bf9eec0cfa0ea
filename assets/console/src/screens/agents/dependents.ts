// Models, skills and agents are referred to by name, so deleting one breaks what names it.
import { call, can, readPages, type Schemas } from "@/api";
import type { ListOperation } from "@/api/queries";

const MAX_PAGES = 10;

/** The fields by which any entry or step names one of them. */
interface Naming {
  name: string;
  model?: string | null;
  fallback?: string | null;
  agent?: string | null;
  defaultAgent?: string | null;
  skills?: Schemas["SkillUse"][];
  steps?: Naming[];
}

const LISTS: [noun: string, list: ListOperation][] = [
  ["Model", "listModels"],
  ["Agent", "listAgents"],
  ["Assistant", "listAssistants"],
  ["Workflow", "listWorkflows"],
  ["Schedule", "listSchedules"],
];

export async function usersOf(kind: "model" | "skill" | "agent", name: string): Promise<string[]> {
  const uses = (it: Naming, noun: string): boolean =>
    ({
      model: (noun === "Model" ? it.fallback : it.model) === name,
      skill: it.skills?.some(({ skill }) => skill === name),
      agent: (it.agent ?? it.defaultAgent) === name,
    })[kind] || Boolean(it.steps?.some((step) => uses(step, noun)));
  const found = LISTS.filter(([, list]) => can(list)).map(async ([noun, list]) => {
    const listed = (await readPages(list, undefined, MAX_PAGES)).items as (Naming & { id: string })[];
    // Only a whole workflow has its steps.
    const whole = (it: { id: string }): Promise<Naming> => call("getWorkflow", { id: it.id });
    const all = list === "listWorkflows" ? await Promise.all(listed.map(whole)) : listed;
    return all.filter((it) => uses(it, noun)).map((it) => `${noun} ${it.name}`);
  });
  return (await Promise.all(found)).flat();
}
