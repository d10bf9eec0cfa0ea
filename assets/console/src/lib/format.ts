// Numbers, times and words, as people read them.

const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

const UNITS: [Intl.RelativeTimeFormatUnit, number][] = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

export const formatNumber = (value: number): string => whole.format(value);

/** 1.2K, for where there is little room. */
export const formatCompact = (value: number): string => short.format(value);

/** A cost under ten cents keeps two digits that count, since one request costs less than a cent. */
export const formatCost = (cost: number): string =>
  cost.toLocaleString("en", {
    style: "currency",
    currency: "USD",
    ...(cost > 0 && cost < 0.1 && { maximumSignificantDigits: 2 }),
  });

export const formatPercent = (part: number, all: number): string =>
  `${all > 0 ? Number(((part / all) * 100).toFixed(1)) : 0}%`;

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${threeDigits.format(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${threeDigits.format(milliseconds / 1000)} s`;
  if (milliseconds < 3_600_000) return `${threeDigits.format(milliseconds / 60_000)} min`;
  return `${threeDigits.format(milliseconds / 3_600_000)} h`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${threeDigits.format(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export const formatTime = (time: string | number): string => full.format(new Date(time));

/** "5m ago" or "in 2h". */
export function formatRelative(time: string | number): string {
  const seconds = (new Date(time).getTime() - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (unit) return relative.format(Math.round(seconds / unit[1]), unit[0]);
  return seconds > 5 ? "in under a minute" : "just now";
}

/** "1 tool", "1,200 tools". */
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatNumber(count)} ${count === 1 ? one : many}`;

/** `rate_limited` and `WaitingForOperator` become "Rate limited" and "Waiting for operator". */
export function sentenceCase(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** Joins the class names that apply. */
export const classes = (...names: (string | false | null | undefined)[]): string => names.filter(Boolean).join(" ");
