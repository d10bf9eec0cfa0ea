import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isObject, legible, plural, prettyJson } from "@/lib";
import { CodeBlock } from "./code";

/** How many members of an object or a list are drawn at a time. */
const BATCH = 100;

/** Coloured JSON whose parts fold. A string at the top is shown as plain text. */
export function JsonView({ value, depth = 3 }: { value: unknown; depth?: number }): JSX.Element {
  if (typeof value === "string") return <CodeBlock text={value} />;
  return (
    <CodeBlock text={prettyJson(value)}>
      <JsonNode value={value} depth={depth} indent="" />
    </CodeBlock>
  );
}

function JsonNode({ value, depth, indent }: { value: unknown; depth: number; indent: string }): JSX.Element {
  const [limit, setLimit] = useState(depth > 0 ? BATCH : 0);
  const isList = Array.isArray(value);
  if (!isList && !isObject(value)) {
    const text = legible(prettyJson(value));
    return <span class={typeof value === "string" ? "json-string" : "json-literal"}>{text}</span>;
  }
  const members = Object.entries(value);
  const [open, close] = isList ? "[]" : "{}";
  if (members.length === 0) return <>{`${open}${close}`}</>;
  const inner = `${indent}  `;
  const hidden = members.length - limit;
  return (
    <>
      <button
        type="button"
        class="json-fold"
        tabIndex={-1}
        aria-label={limit ? "Fold" : "Unfold"}
        onClick={() => setLimit(limit ? 0 : BATCH)}
      >
        {open}
      </button>
      {members.slice(0, limit).map(([key, member], index) => (
        <span key={key}>
          {`\n${inner}`}
          {!isList && <span class="json-key">{legible(JSON.stringify(key))}: </span>}
          <JsonNode value={member} depth={depth - 1} indent={inner} />
          {index < members.length - 1 && ","}
        </span>
      ))}
      {hidden > 0 && limit > 0 && `\n${inner}`}
      {hidden > 0 && (
        <button type="button" class="json-more" onClick={() => setLimit(limit + BATCH)}>
          {plural(hidden, `${limit ? "more " : ""}${isList ? "item" : "field"}`)}
        </button>
      )}
      {limit > 0 && `\n${indent}`}
      {close}
    </>
  );
}
