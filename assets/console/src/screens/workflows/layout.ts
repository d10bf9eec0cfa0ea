// Lays a workflow's graph out from top to bottom. Each step is one row below the lowest that it waits for.
import { ancestorsOf, needsOf, type Step } from "./steps";

export const NODE = { width: 232, height: 58 };
const ROW_GAP = 50;
const COLUMN_GAP = 28;
const MARGIN = 28;

/** The name of the node above the first steps. No step can have it. */
export const START = "";

/** The middle of a top edge. */
export interface Point {
  x: number;
  y: number;
}

export interface Edge {
  from: string;
  to: string;
  /** An SVG path. */
  path: string;
  /** Halfway along its last stretch. */
  handle: Point;
}

export interface Layout {
  nodes: Map<string, Point>;
  edges: Edge[];
  width: number;
  height: number;
}

/** A place in a row: a node, or a lane that a long edge passes through. */
interface Slot extends Point {
  width: number;
  above: Slot[];
}

export function curve(from: Point, to: Point): string {
  const middle = (from.y + to.y) / 2;
  return `M${from.x} ${from.y}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
}

export const bottomOf = ({ x, y }: Point): Point => ({ x, y: y + NODE.height });

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / (values.length || 1);

/** Puts each slot as near below those above it as its neighbours allow. */
function arrange(row: Slot[]): void {
  const wanted = (slot: Slot): number => mean(slot.above.map(({ x }) => x));
  let free = Number.NEGATIVE_INFINITY;
  for (const slot of row.sort((a, b) => wanted(a) - wanted(b))) {
    slot.x = Math.max(wanted(slot), free + slot.width / 2);
    free = slot.x + slot.width / 2 + COLUMN_GAP;
  }
  const shift = mean(row.map((slot) => wanted(slot) - slot.x));
  for (const slot of row) slot.x += shift;
}

export function layOut(steps: Step[]): Layout {
  const rows: Slot[][] = [];
  const place = (row: number, width: number, above: Slot[]): Slot => {
    const slot = { x: 0, y: MARGIN + row * (NODE.height + ROW_GAP), width, above };
    rows[row] = [...(rows[row] ?? []), slot];
    return slot;
  };
  const start = { name: START, row: 0, slot: place(0, NODE.width, []) };
  const placed = new Map([[START, start]]);
  const routes: { from: string; to: string; slots: Slot[] }[] = [];
  // A step has more ancestors than any that it waits for, so those are placed first. On a cycle some are not.
  const counts = new Map(steps.map(({ name }) => [name, ancestorsOf(steps, name).size]));
  for (const [name] of [...counts].sort((a, b) => a[1] - b[1])) {
    const needed = needsOf(steps, name).flatMap((need) => placed.get(need) ?? []);
    const parents = needed.length > 0 ? needed : [start];
    const row = Math.max(...parents.map((parent) => parent.row)) + 1;
    const slot = place(row, NODE.width, []);
    for (const parent of parents) {
      const slots = [parent.slot];
      for (let between = parent.row + 1; between < row; between++) slots.push(place(between, 0, slots.slice(-1)));
      slot.above.push(...slots.slice(-1));
      routes.push({ from: parent.name, to: name, slots: [...slots, slot] });
    }
    placed.set(name, { name, row, slot });
  }
  rows.forEach(arrange);

  const all = rows.flat();
  const left = all.reduce((least, { x, width }) => Math.min(least, x - width / 2), 0) - MARGIN;
  for (const slot of all) slot.x -= left;
  const edges = routes.map(({ from, to, slots }): Edge => {
    const stretches = slots.slice(1).map((slot, at) => [bottomOf(slots[at] ?? slot), slot] as const);
    const lanes = slots.slice(1, -1).map(({ x, y }) => `M${x} ${y}v${NODE.height}`);
    const ends = stretches.at(-1) ?? [];
    const handle = { x: mean(ends.map(({ x }) => x)), y: mean(ends.map(({ y }) => y)) };
    return { from, to, handle, path: [...lanes, ...stretches.map(([top, end]) => curve(top, end))].join("") };
  });
  return {
    nodes: new Map([...placed].map(([name, { slot }]) => [name, slot])),
    edges,
    width: all.reduce((most, { x, width }) => Math.max(most, x + width / 2), 0) + MARGIN,
    height: rows.length * (NODE.height + ROW_GAP) - ROW_GAP + 2 * MARGIN + 8,
  };
}
