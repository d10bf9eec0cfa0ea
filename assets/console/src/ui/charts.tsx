import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { classes, formatCompact, formatNumber, useWidth } from "@/lib";

const MARGIN = { top: 8, right: 4, bottom: 22, left: 48 };
const LABEL_SPACING = 90;
const DAY = 86_400_000;

export interface Series {
  name: string;
  /** One for each time. A line skips a null. */
  values: readonly (number | null)[];
  /** A CSS colour. The default is the next of `--series-1` to `--series-5`. */
  colour?: string;
}

interface ChartProps {
  label: string;
  /** When each period starts, evenly spaced. */
  times: readonly (string | number)[];
  series: readonly Series[];
  /** Bars are stacked. */
  kind?: "bars" | "lines";
  format?(value: number): string;
  height?: number;
}

/** The least of 2, 4, 6, 10, 20 and so on that is at least `value`, so that half of it is a round number too. */
function roundUp(value: number): number {
  if (value <= 0) return 2;
  const power = 10 ** Math.floor(Math.log10(value));
  return ([2, 4, 6, 10].find((step) => step * power >= value) ?? 10) * power;
}

export function TimeChart({ label, times, series, kind = "bars", format, height = 180 }: ChartProps): JSX.Element {
  const [box, width] = useWidth<HTMLDivElement>();
  const [hovered, setHovered] = useState<number>();
  const dates = times.map((time) => new Date(time));
  const period = Number(dates[1]) - Number(dates[0]);
  const day = (date: Date): string => date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
  const clock = (date: Date): string => date.toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" });
  const colourOf = (index: number): string => series[index]?.colour ?? `var(--series-${(index % 5) + 1})`;
  const stacked = (at: number, count: number): number =>
    series.slice(0, count).reduce((sum, { values }) => sum + (values[at] ?? 0), 0);
  const peaks =
    kind === "bars"
      ? dates.map((_, at) => stacked(at, series.length))
      : series.flatMap(({ values }) => values.map(Number));
  const top = roundUp(Math.max(0, ...peaks));
  const step = Math.max(0, width - MARGIN.left - MARGIN.right) / Math.max(1, dates.length);
  const x = (at: number): number => MARGIN.left + (at + 0.5) * step;
  const y = (value: number): number => height - MARGIN.bottom - (value / top) * (height - MARGIN.top - MARGIN.bottom);
  const labelEvery = Math.ceil(LABEL_SPACING / (step || 1));
  const barWidth = Math.min(28, step * 0.7);
  const hoveredDate = dates[hovered ?? -1];

  const bars = ({ values }: Series, index: number) =>
    values.map((value, at) => {
      const [low, high] = [y(stacked(at, index)), y(stacked(at, index + 1))];
      return value ? (
        <rect key={at} x={x(at) - barWidth / 2} y={high} width={barWidth} height={Math.max(1, low - high)} rx={1.5} />
      ) : null;
    });
  const line = ({ values }: Series) => {
    const points = values.flatMap((value, at) => (value === null ? [] : [`${x(at)},${y(value)}`]));
    // A line of no length still has its round ends, so a lone point shows.
    return (
      <path class={classes(points.length === 1 && "lone")} d={points.length > 0 ? `M${points.join("L")}h0` : ""} />
    );
  };
  return (
    <div class="chart" ref={box}>
      <svg
        role="img"
        aria-label={label}
        height={height}
        onPointerMove={({ offsetX }) => setHovered(Math.floor((offsetX - MARGIN.left) / step))}
        onPointerLeave={() => setHovered(undefined)}
      >
        {hoveredDate && (
          <rect
            class="chart-cursor"
            x={x(hovered ?? 0) - step / 2}
            width={step}
            y={MARGIN.top}
            height={y(0) - MARGIN.top}
          />
        )}
        {[0, top / 2, top].map((value) => (
          <g key={value}>
            <line x1={MARGIN.left} x2={width - MARGIN.right} y1={y(value)} y2={y(value)} />
            <text x={MARGIN.left - 8} y={y(value) + 4} text-anchor="end">
              {(format ?? formatCompact)(value)}
            </text>
          </g>
        ))}
        {dates.map(
          (date, at) =>
            at % labelEvery === Math.floor(labelEvery / 2) &&
            x(at) < width - 24 && (
              <text key={at} x={x(at)} y={height - 4} text-anchor="middle">
                {period * dates.length > 2 * DAY ? day(date) : clock(date)}
              </text>
            ),
        )}
        {series.map((one, index) => (
          <g key={one.name} class={`chart-${kind}`} style={{ color: colourOf(index) }}>
            {kind === "bars" ? bars(one, index) : line(one)}
          </g>
        ))}
      </svg>
      <div class="chart-legend">
        {series.map(({ name, values }, index) => {
          const value = values[hovered ?? -1];
          return (
            <span key={name} style={{ "--tone": colourOf(index) }}>
              {name}
              {value != null && <b>{(format ?? formatNumber)(value)}</b>}
            </span>
          );
        })}
        {hoveredDate && <time>{period < DAY ? `${day(hoveredDate)}, ${clock(hoveredDate)}` : day(hoveredDate)}</time>}
      </div>
    </div>
  );
}

interface BarListProps {
  items: readonly { label: string; value: number; href?: string }[];
  format?(value: number): string;
  none?: string;
}

/** A ranking, such as the most used tools. */
export function BarList({ items, format = formatNumber, none = "Nothing yet." }: BarListProps): JSX.Element {
  if (items.length === 0) return <p class="muted">{none}</p>;
  const most = Math.max(...items.map(({ value }) => value)) || 1;
  return (
    <ol class="bar-list">
      {items.map(({ label, value, href }) => (
        <li key={label} style={{ "--share": `${(value / most) * 100}%` }}>
          {href ? (
            <a class="truncate" href={href}>
              {label}
            </a>
          ) : (
            <span class="truncate">{label}</span>
          )}
          <span class="number">{format(value)}</span>
        </li>
      ))}
    </ol>
  );
}

/** One figure. Put several in a `<div class="stats">`. */
export function Stat({
  label,
  value,
  detail,
  href,
}: {
  label: string;
  value: string;
  detail?: ComponentChildren;
  href?: string;
}): JSX.Element {
  const Tag = href ? "a" : "div";
  return (
    <Tag class="stat" href={href}>
      <span class="muted">{label}</span>
      <span class="stat-value">{value}</span>
      {detail && <span class="muted small">{detail}</span>}
    </Tag>
  );
}
