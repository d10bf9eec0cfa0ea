// JSON that keeps every digit: an id past 2^53 must reach the API as it was typed or read.

declare global {
  interface JSON {
    rawJSON?(text: string): LongNumber;
    isRawJSON?(value: unknown): boolean;
  }
}

/** A number that a double cannot hold. `JSON.stringify` writes it back as it was. */
export interface LongNumber {
  rawJSON: string;
}

export type JsonObject = Record<string, unknown>;

const MANY_DIGITS = /\d{16}/;

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? "";
  const isRounded = typeof value === "number" && MANY_DIGITS.test(source) && !Number.isSafeInteger(value);
  return isRounded && /^-?\d+$/.test(source) ? (JSON.rawJSON?.(source) ?? value) : value;
}

export const parseJson = (text: string): unknown => JSON.parse(text, MANY_DIGITS.test(text) ? keepDigits : undefined);

/** What `text` holds if it is JSON, or else the text itself. */
export function parseIfJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

export const prettyJson = (value: unknown): string => JSON.stringify(value, null, 2) ?? "";

const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out the characters that show as nothing, or that change the order in which others show. */
export const legible = (text: string): string =>
  text.replace(/\p{Cf}/gu, (found) => found.split("").map(escapeUnit).join(""));

export const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON?.(value);
