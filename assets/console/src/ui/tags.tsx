// Inputs for a list of words.
import { X } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { classes, formatNumber } from "@/lib";
import type { Tone } from "./badge";
import { Field, type FieldProps } from "./fields";

const MAX_SUGGESTIONS = 8;

interface TagsProps extends FieldProps {
  value: readonly string[] | null | undefined;
  onChange(value: string[]): void;
  placeholder?: string;
  suggestions?: readonly string[];
  /** Told what is being typed, for suggestions that come from a search. */
  onType?(text: string): void;
  mono?: boolean;
  /** A remark inside a tag. */
  annotate?(tag: string): { text: string; tone?: Tone } | undefined;
}

/** Enter or a comma adds what was typed, and so does leaving the field. A pasted list is split. */
export function TagsField(props: TagsProps): JSX.Element {
  const { onChange, placeholder, suggestions = [], mono, annotate } = props;
  const tags = props.value ?? [];
  const [text, setTyped] = useState("");
  const setText = (next: string): void => {
    setTyped(next);
    props.onType?.(next);
  };
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const sought = text.trim().replaceAll("*", "").toLowerCase();
  const offered = isOpen
    ? suggestions.filter((it) => it.toLowerCase().includes(sought) && !tags.includes(it)).slice(0, MAX_SUGGESTIONS)
    : [];
  const add = (added: string[]): void => {
    const fresh = added.map((tag) => tag.trim()).filter(Boolean);
    if (fresh.length > 0) onChange([...new Set([...tags, ...fresh])]);
    setText("");
    setActive(-1);
    setOpen(false);
  };
  const press = (event: KeyboardEvent): void => {
    const chosen = offered[active] ?? text;
    if ((event.key === "Enter" || event.key === ",") && chosen) add([chosen]);
    else if (event.key === "Backspace" && !text) onChange(tags.slice(0, -1));
    else if (event.key === "ArrowDown" && !isOpen) setOpen(true);
    else if (event.key === "ArrowDown") setActive(Math.min(active + 1, offered.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, -1));
    else if (event.key === "Escape" && offered.length > 0) setOpen(false);
    else return;
    event.preventDefault();
  };
  const paste = (event: ClipboardEvent): void => {
    const parts = event.clipboardData?.getData("text").split(/[,\r\n]+/) ?? [];
    if (parts.length < 2) return;
    event.preventDefault();
    add(parts);
  };
  return (
    <Field {...props}>
      {(control) => (
        <div class={classes("input tags", mono && "mono")}>
          {tags.map((tag) => {
            const note = annotate?.(tag);
            return (
              <span key={tag} class={`badge tone-${note?.tone ?? "neutral"}`}>
                <span class="truncate">{tag}</span>
                {note && <span class="tag-note">{note.text}</span>}
                {!control.disabled && (
                  <button
                    type="button"
                    aria-label={`Remove ${tag}`}
                    onClick={() => onChange(tags.filter((it) => it !== tag))}
                  >
                    <X />
                  </button>
                )}
              </span>
            );
          })}
          <input
            {...control}
            required={control.required && tags.length === 0}
            role="combobox"
            autocomplete="off"
            aria-expanded={offered.length > 0}
            aria-controls={`${control.id}-options`}
            aria-activedescendant={offered[active] && `${control.id}-${active}`}
            placeholder={tags.length === 0 ? placeholder : undefined}
            value={text}
            onInput={(event) => {
              setText(event.currentTarget.value);
              setActive(-1);
              setOpen(true);
            }}
            onClick={() => setOpen(true)}
            onBlur={() => add([text])}
            onKeyDown={press}
            onPaste={paste}
          />
          <div
            id={`${control.id}-options`}
            class="popup"
            role="listbox"
            aria-label="Suggestions"
            hidden={offered.length === 0}
          >
            {offered.map((option, index) => (
              <div
                key={option}
                id={`${control.id}-${index}`}
                class="popup-item"
                role="option"
                tabIndex={-1}
                aria-selected={index === active}
                onMouseDown={(event) => {
                  event.preventDefault();
                  add([option]);
                }}
              >
                {option}
              </div>
            ))}
          </div>
        </div>
      )}
    </Field>
  );
}

/** Whether `name` fits a pattern in which `*` stands for any text. */
export function matchesPattern(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop();
  if (last === undefined) return name === first;
  let from = first.length;
  for (const part of parts) {
    const found = name.indexOf(part, from);
    if (found < 0) return false;
    from = found + part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && from <= name.length - last.length;
}

/** Patterns with `*`. It suggests `names`, and says how many of them each pattern matches. */
export function PatternField({ names, ...props }: TagsProps & { names: readonly string[] | undefined }): JSX.Element {
  const counts = useMemo(
    () =>
      new Map(props.value?.map((pattern) => [pattern, names?.filter((name) => matchesPattern(pattern, name)).length])),
    [props.value, names],
  );
  const annotate: TagsProps["annotate"] = (pattern) => {
    const count = counts.get(pattern);
    if (count === 0) return { text: "matches nothing", tone: "warning" };
    return count && pattern.includes("*") ? { text: formatNumber(count) } : undefined;
  };
  return <TagsField mono suggestions={names} annotate={annotate} {...props} />;
}
