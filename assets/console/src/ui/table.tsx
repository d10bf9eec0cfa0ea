// A dense table. Rows have one height, so a long one draws only those in view.
import { ArrowDown, ArrowUp } from "lucide-preact";
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { classes, navigate, useLatest } from "@/lib";

/** As in table.css. */
const ROW_HEIGHT = 42;
/** Rows are drawn in blocks of this many, with a spare block on each side. */
const BLOCK = 25;

export interface Column<T> {
  /** Empty for a column of buttons. */
  title: string;
  /** One line: what does not fit is cut. */
  cell(row: T): ComponentChildren;
  /** Such as `120px` or `30%`. Columns without one share the rest. */
  width?: string;
  align?: "right";
  /** Left out where the table is narrow. */
  secondary?: boolean;
  sortBy?(row: T): string | number;
}

interface TableProps<T> {
  label: string;
  columns: readonly (Column<T> | false)[];
  rows: readonly T[];
  rowKey(row: T): string;
  /** Where a row leads. Its first cell becomes the link. */
  href?(row: T): string | undefined;
  /** The key of the row that is open. */
  current?: string;
  /** Gives each row a checkbox. */
  selection?: { keys: ReadonlySet<string>; onChange(keys: Set<string>): void; name(row: T): string };
  /** Called when the last rows come into view. */
  onEnd?(): void;
  /** Shown instead, if there are no rows. */
  empty?: ComponentChildren;
}

function useRowsInView(body: RefObject<HTMLElement | null>, hasRows: boolean): [number, number] {
  const [block, setBlock] = useState(0);
  useLayoutEffect(() => {
    if (!hasRows) return;
    const measure = (): void =>
      setBlock(Math.max(0, Math.floor(-(body.current?.getBoundingClientRect().top ?? 0) / ROW_HEIGHT / BLOCK)));
    measure();
    addEventListener("scroll", measure, { capture: true, passive: true });
    return () => removeEventListener("scroll", measure, { capture: true });
  }, [body, hasRows]);
  return [Math.max(0, block - 1) * BLOCK, (block + 2) * BLOCK + Math.ceil(innerHeight / ROW_HEIGHT)];
}

function moveFocus(event: KeyboardEvent): void {
  const row = (event.target as Element).closest("tr");
  const step = {
    ArrowDown: row?.nextElementSibling,
    j: row?.nextElementSibling,
    ArrowUp: row?.previousElementSibling,
    k: row?.previousElementSibling,
  };
  const link = step[event.key as keyof typeof step]?.querySelector<HTMLElement>(".row-link");
  if (!link || !(event.target instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  link.focus();
}

export function Table<T>(props: TableProps<T>): JSX.Element {
  const { label, rowKey, href, current, selection, onEnd, empty } = props;
  const columns = props.columns.filter((column) => column !== false);
  const [order, setOrder] = useState<{ title: string; sign: 1 | -1 }>();
  const sortBy = useLatest(columns.find((column) => column.title === order?.title)?.sortBy);
  const rows = useMemo(() => {
    const key = sortBy.current;
    if (!order || !key) return props.rows;
    return props.rows.toSorted((a, b) => order.sign * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
  }, [props.rows, order, sortBy]);
  const body = useRef<HTMLTableSectionElement>(null);
  const [first, end] = useRowsInView(body, rows.length > 0);
  useEffect(() => {
    if (end >= rows.length) onEnd?.();
  }, [end, rows.length, onEnd]);
  if (rows.length === 0 && empty) return <>{empty}</>;

  const select = (chosen: readonly T[], isOn: boolean): void => {
    const keys = new Set(selection?.keys);
    for (const row of chosen) keys[isOn ? "add" : "delete"](rowKey(row));
    selection?.onChange(keys);
  };
  const cellClass = (column: Column<T>): string => classes(column.align, column.secondary && "secondary");
  const spacer = (count: number) => count > 0 && <tr class="spacer" style={{ height: `${count * ROW_HEIGHT}px` }} />;
  const heading = (column: Column<T>): ComponentChildren => {
    if (!column.sortBy) return column.title || <span class="visually-hidden">Actions</span>;
    const sign = order?.title === column.title ? order.sign : undefined;
    return (
      <button
        type="button"
        onClick={() => setOrder(sign === -1 ? undefined : { title: column.title, sign: sign ? -1 : 1 })}
      >
        {column.title}
        {sign && (sign > 0 ? <ArrowUp /> : <ArrowDown />)}
      </button>
    );
  };
  const draw = (row: T, index: number): JSX.Element => {
    const [key, link] = [rowKey(row), href?.(row)];
    const open = ({ target }: Event): void => {
      const isOwnClick =
        (target as Element).closest("a, button, input, label, [popover]") || getSelection()?.toString();
      if (link && !isOwnClick) navigate(link);
    };
    return (
      <tr
        key={key}
        class={classes(link && "linked", (key === current || selection?.keys.has(key)) && "current")}
        aria-rowindex={first + index + 2}
        onClick={open}
      >
        {selection && (
          <td class="check">
            <input
              type="checkbox"
              aria-label={`Select ${selection.name(row)}`}
              checked={selection.keys.has(key)}
              onChange={(event) => select([row], event.currentTarget.checked)}
            />
          </td>
        )}
        {columns.map((column, place) => (
          <td key={column.title} class={cellClass(column)}>
            {link && place === 0 ? (
              <a class="row-link" href={link}>
                {column.cell(row)}
              </a>
            ) : (
              column.cell(row)
            )}
          </td>
        ))}
      </tr>
    );
  };
  return (
    <div class="table">
      <table aria-label={label} aria-rowcount={rows.length + 1}>
        <thead>
          <tr>
            {selection && (
              <th class="check">
                <input
                  type="checkbox"
                  aria-label="Select all"
                  checked={rows.length > 0 && rows.every((row) => selection.keys.has(rowKey(row)))}
                  onChange={(event) => select(rows, event.currentTarget.checked)}
                />
              </th>
            )}
            {columns.map((column) => (
              <th key={column.title} class={cellClass(column)} style={{ width: column.width }}>
                {heading(column)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body} onKeyDown={moveFocus}>
          {spacer(Math.min(first, rows.length))}
          {rows.slice(first, end).map(draw)}
          {spacer(rows.length - end)}
        </tbody>
      </table>
    </div>
  );
}
