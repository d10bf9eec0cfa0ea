import type { JSX } from "preact";
import { can, useQuery } from "@/api";
import { isObject, type JsonObject, legible } from "@/lib";
import { ArgumentsField, JsonView } from "@/ui";

/** All that would be sent, with nothing folded away. */
export function ArgumentList({ value }: { value: JsonObject }): JSX.Element {
  if (Object.keys(value).length === 0) return <p class="muted">It has no arguments.</p>;
  const show = (it: unknown) => {
    if (isObject(it) || Array.isArray(it)) return <JsonView value={it} depth={Number.POSITIVE_INFINITY} />;
    return typeof it === "string" && it !== "" ? (
      <bdi>{legible(it)}</bdi>
    ) : (
      <span class="mono json-literal">{JSON.stringify(it)}</span>
    );
  };
  return (
    <dl class="arguments">
      {Object.entries(value).map(([name, it]) => (
        <div key={name}>
          <dt class="mono muted">{legible(name)}</dt>
          <dd>{show(it)}</dd>
        </div>
      ))}
    </dl>
  );
}

interface EditorProps {
  tool: string;
  /** As they were asked for. */
  original: JsonObject;
  value: JsonObject;
  onChange(value: JsonObject): void;
}

/** An approver need not see the catalog. Without the tool's schema, each argument keeps the type that it has. */
export function ArgumentEditor({ tool, original, value, onChange }: EditorProps): JSX.Element {
  const found = useQuery("matchTools", can("matchTools") && { body: { tools: [tool] } });
  const properties = Object.fromEntries(
    Object.entries(original).map(([name, it]) => [name, { type: JSON.isRawJSON?.(it) ? "number" : typeof it }]),
  );
  const schema = found.data?.sample.find((it) => it.name === tool)?.inputSchema ?? { properties };
  // Enter, which on a phone also closes the keyboard, must not approve the call.
  const keepEnter = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only listens to the fields inside it.
    <div class="section" onKeyDown={keepEnter}>
      <ArgumentsField {...{ schema, value, onChange }} />
    </div>
  );
}
