// The graph. The port under a node adds a step when it is clicked, and connects to the step that it is dragged onto.
import { CircleAlert, GitBranch, Hand, LogIn, Plus, Repeat, TriangleAlert, X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, plural } from "@/lib";
import { Badge } from "@/ui";
import { type Draft, errorsAmong, type Problem, pathOf, problemsAt } from "./draft";
import { KINDS, KindTile } from "./kinds";
import { bottomOf, curve, layOut, NODE, type Point, START } from "./layout";
import { canWaitFor, needsOf, type Step, setNeeds } from "./steps";

interface GraphProps {
  draft: Draft;
  /** A step's name, or `START`. */
  selected: string;
  onAdd(after: string): void;
}

const at = ({ x, y }: Point): Record<string, string> => ({ left: `${x}px`, top: `${y}px` });

export function Graph({ draft, selected, onAdd }: GraphProps): JSX.Element {
  const { steps, inputs } = draft.values;
  const { nodes, edges, width, height } = useMemo(() => layOut(steps), [steps]);
  const canvas = useRef<HTMLDivElement>(null);
  useEffect(() => {
    canvas.current
      ?.querySelector(`[data-name="${CSS.escape(selected)}"]`)
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [selected]);
  const [drag, setDrag] = useState<{ from: string; path: string }>();
  const accepts = (name: string): boolean => drag !== undefined && canWaitFor(steps, name, drag.from);
  const wire = (name: string, change: (needs: string[]) => string[]): void =>
    draft.set({ steps: setNeeds(steps, name, change(needsOf(steps, name))) });

  const follow = (from: string, port: Point, event: DragEvent): void => {
    const origin = canvas.current?.getBoundingClientRect() ?? { x: 0, y: 0 };
    setDrag({ from, path: curve(port, { x: event.clientX - origin.x, y: event.clientY - origin.y }) });
  };
  const node = (name: string, children: JSX.Element): JSX.Element => {
    const point = nodes.get(name) ?? { x: 0, y: 0 };
    const isTarget = name !== START && accepts(name);
    return (
      <div key={name}>
        <a
          class={classes("workflows-node", name === START && "start", isTarget && "target")}
          style={{ ...at(point), width: `${NODE.width}px`, height: `${NODE.height}px` }}
          href={pathOf(draft.stored.id, name)}
          aria-current={name === selected}
          data-name={name}
          draggable={false}
          onDragOver={(event) => isTarget && event.preventDefault()}
          onDrop={() => drag && wire(name, (needs) => [...needs, drag.from])}
        >
          {children}
        </a>
        {!draft.isLocked && (
          <button
            type="button"
            class="workflows-port"
            style={at(bottomOf(point))}
            aria-label={name === START ? "Add a first step" : `Add a step after ${name}`}
            title={
              name === START ? "Add a step that starts at once" : "Click to add a step, or drag onto one to connect it"
            }
            draggable={name !== START}
            onClick={() => onAdd(name)}
            onDragStart={(event) => follow(name, bottomOf(point), event)}
            onDrag={(event) => event.clientX > 0 && follow(name, bottomOf(point), event)}
            onDragEnd={() => setDrag(undefined)}
          >
            <Plus />
          </button>
        )}
      </div>
    );
  };
  return (
    <section class="workflows-graph" aria-label="Graph">
      <div ref={canvas} class="workflows-canvas" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {edges.map(({ from, to, path }) => (
            <path
              key={`${from}.${to}`}
              d={path}
              class={classes(selected !== START && [from, to].includes(selected) && "near")}
            />
          ))}
          {drag && <path d={drag.path} class="near" stroke-dasharray="4 4" />}
        </svg>
        {node(
          START,
          <>
            <span class="icon-tile">
              <LogIn />
            </span>
            <span class="workflows-label">
              <span class="strong">Start</span>
              <span class="muted small truncate">
                {inputs.map(({ name }) => name).join(", ") || "Inputs and settings"}
              </span>
            </span>
          </>,
        )}
        {steps.map((step, position) =>
          node(
            step.name,
            <StepFace
              step={step}
              problems={problemsAt(draft.problems, `steps[${position}]`)}
              isLast={position === steps.length - 1}
            />,
          ),
        )}
        {edges
          .filter(({ from, to }) => !draft.isLocked && from !== START && to === selected)
          .map(({ from, to, handle }) => (
            <button
              key={from}
              type="button"
              class="workflows-port cut"
              style={at(handle)}
              aria-label={`Disconnect ${to} from ${from}`}
              title="Disconnect"
              onClick={() => wire(to, (needs) => needs.filter((need) => need !== from))}
            >
              <X />
            </button>
          ))}
      </div>
    </section>
  );
}

function StepFace({ step, problems, isLast }: { step: Step; problems: Problem[]; isLast: boolean }): JSX.Element {
  const { name, kind, tools, when, forEach } = step;
  const errors = errorsAmong(problems).length;
  const what =
    tools.length === 1 && kind === "deterministic" ? tools[0]?.tool : tools.length > 0 && plural(tools.length, "tool");
  return (
    <>
      <KindTile kind={kind} />
      <span class="workflows-label">
        <span class="strong truncate">{name}</span>
        <span class="muted small truncate">{what || step.description || KINDS[kind].label}</span>
      </span>
      <span class="workflows-marks">
        {when && (
          <Badge icon={GitBranch} title={when}>
            If
          </Badge>
        )}
        {forEach && (
          <Badge icon={Repeat} title={forEach}>
            Each
          </Badge>
        )}
        {tools.some(({ confirmation }) => confirmation !== "Auto") && <Badge icon={Hand}>Asks</Badge>}
        {isLast && (
          <Badge tone="success" title="Its output is the run's.">
            Output
          </Badge>
        )}
      </span>
      {errors > 0 && (
        <CircleAlert class="toned tone-danger" role="img" aria-hidden={false} aria-label={plural(errors, "error")} />
      )}
      {errors === 0 && problems.length > 0 && (
        <TriangleAlert
          class="toned tone-warning"
          role="img"
          aria-hidden={false}
          aria-label={plural(problems.length, "warning")}
        />
      )}
    </>
  );
}
