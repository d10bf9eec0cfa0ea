// Editing one entry: a policy, a role, a toolset. Every kind has the same five routes, so one panel serves them all.
import { FileLock, Lock, Trash2 } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { ApiError, type Body, can, type Operation, type Reply, refresh, useLoaded } from "@/api";
import { request } from "@/api/client";
import { type JsonObject, sameJson } from "@/lib";
import { Ownership } from "./badge";
import { Button } from "./button";
import { Conflict } from "./conflict";
import { confirm, Panel } from "./dialog";
import { Diff } from "./diff";
import { type FormOf, ReadOnly, useForm } from "./form";
import { Loaded, Notice } from "./states";
import { toast } from "./toast";

/** The fields that every entry has. */
export interface Stored {
  id: string;
  tenant: string;
  name?: string;
  declared: boolean;
  version: number;
  updatedAt: string;
}

type KindOf<O> = O extends `create${infer K}` ? (`update${K}` | `get${K}` extends Operation ? K : never) : never;
/** As in the operation ids: `Policy` for `createPolicy`. */
export type EntryKind = KindOf<Operation>;
export type Entry<K extends EntryKind> = Reply<`get${K}` & Operation> & Stored;
export type Draft<K extends EntryKind> = Body<`create${K}` & Operation> & object;

export interface EntryEditing<K extends EntryKind> {
  kind: K;
  /** In lower case, such as "access rule". */
  noun: string;
  /** What a new one starts as. */
  blank: Draft<K>;
  wide?: boolean;
  /** For a kind that has no `name`. */
  nameOf?(entry: Entry<K>): string;
  /** What would be affected by deleting it. */
  dependents?(entry: Entry<K>): Promise<string[]> | string[];
  /** What deleting it leads to, in a sentence. */
  consequence?: string;
  /** The fields for which empty text is a value, and not a return to the default. */
  mayBeEmpty?: string[];
  /** The fields. An emptied one returns to its default, and a write-only one is sent only if it is typed in. */
  children(form: FormOf<Draft<K>>, entry: Entry<K> | undefined): ComponentChildren;
}

interface PanelProps<K extends EntryKind> extends EntryEditing<K> {
  /** Or `new`. */
  id: string;
  onClose(): void;
  /** In place of `onClose`, where the page behind the panel is the entry’s own. */
  onDeleted?(): void;
}

export const ownName = (entry: Stored): string => entry.name ?? "";

const NOT_EDITED = ["id", "tenant", "declared", "version", "createdAt", "updatedAt", "warnings"];

const draftOf = (entry: object): JsonObject =>
  Object.fromEntries(Object.entries(entry).filter(([name]) => !NOT_EDITED.includes(name)));

/** The fields that differ, with null for one that was emptied, unless it `mayBeEmpty`. */
export function changesBetween(before: object, after: object, mayBeEmpty: string[] = []): JsonObject {
  const valueIn = (values: object, name: string): unknown => {
    const value = (values as JsonObject)[name];
    return (value === "" && !mayBeEmpty.includes(name)) || value === undefined ? null : value;
  };
  const changed = Object.keys({ ...before, ...after }).filter(
    (name) => !sameJson(valueIn(before, name), valueIn(after, name)),
  );
  return Object.fromEntries(changed.map((name) => [name, valueIn(after, name)]));
}

export function EntryPanel<K extends EntryKind>(props: PanelProps<K>): JSX.Element | null {
  const { kind, noun, id, wide, onClose } = props;
  const read = (signal: AbortSignal) => request(`get${kind}` as Operation, { id }, signal) as Promise<Entry<K>>;
  const query = useLoaded(id === "new" ? undefined : id, read);
  if (id === "new" || query.data) return <EntryForm key={id} {...props} newest={query.data} />;
  if (!query.error) return null;
  return (
    <Panel title={`No such ${noun}`} {...{ wide, onClose }}>
      <Loaded query={query}>{() => null}</Loaded>
    </Panel>
  );
}

function EntryForm<K extends EntryKind>(props: PanelProps<K> & { newest: Entry<K> | undefined }): JSX.Element {
  const { kind, noun, blank, wide, dependents, consequence, newest, onClose, children, nameOf = ownName } = props;
  // The version that the edits began from. Saving on top of any other is refused.
  const [entry, setEntry] = useState(newest);
  const form = useForm(entry ? (draftOf(entry) as Draft<K>) : blank);
  const operation = (verb: string) => `${verb}${kind}` as Operation;
  const isOthers = entry?.tenant === "*" && !can("instance-admin");
  const isLocked = Boolean(entry?.declared) || isOthers || !can(operation(entry ? "update" : "create"));
  // A write-only field is never in the entry, so only an explicit null says that it is to be cleared.
  const cleared = Object.entries(form.values).filter(([name, value]) => entry && value === null && !(name in entry));
  const changes = {
    ...changesBetween(entry ? draftOf(entry) : {}, form.values, props.mayBeEmpty),
    ...Object.fromEntries(cleared),
  };
  const theirs = entry && newest && newest.version > entry.version && !form.busy ? newest : undefined;

  const save = async (): Promise<void> => {
    if (isLocked) return;
    const sent = entry
      ? request(operation("update"), { id: entry.id, body: { ...changes, version: entry.version } })
      : request(operation("create"), { body: changes });
    const saved = (await sent.catch((error) => {
      if (ApiError.from(error).status === 409) refresh();
      throw error;
    })) as Entry<K>;
    onClose();
    refresh();
    toast.success(`${entry ? "Saved" : "Created"} ${nameOf(saved)}`);
    for (const warning of (saved as { warnings?: string[] }).warnings ?? []) toast.warning(warning);
  };
  const remove = async (doomed: Entry<K>): Promise<void> => {
    const isDeleted = await confirm({
      title: `Delete ${nameOf(doomed)}?`,
      text: consequence ?? "This cannot be undone.",
      dependents: await dependents?.(doomed),
      action: `Delete ${noun}`,
      danger: true,
      run: () => request(operation("delete"), { id: doomed.id }),
    });
    if (!isDeleted) return;
    (props.onDeleted ?? onClose)();
    // Once the panel has gone, or it would ask for what was just deleted.
    setTimeout(refresh);
    toast.success(`Deleted ${nameOf(doomed)}`);
  };
  const continueFrom = (newer: Entry<K>, kept: JsonObject): void => {
    setEntry(newer);
    form.reset(draftOf(newer) as Draft<K>);
    form.set(kept as Partial<Draft<K>>);
  };
  const footer = !isLocked && (
    <>
      {entry && can(operation("delete")) && (
        <span class="grow">
          <Button kind="ghost" icon={Trash2} onClick={() => remove(entry)}>
            Delete
          </Button>
        </span>
      )}
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" type="submit" busy={form.busy} disabled={entry && !form.dirty}>
        {entry ? "Save" : `Create ${noun}`}
      </Button>
    </>
  );
  return (
    <Panel
      title={entry ? nameOf(entry) : `New ${noun}`}
      badges={entry && <Ownership entry={entry} />}
      onSubmit={save}
      {...{ wide, form, footer, onClose }}
    >
      {entry?.declared && <Notice icon={FileLock}>The config file declares this {noun}, so change it there.</Notice>}
      {isLocked && !entry?.declared && <Notice icon={Lock}>You can see this {noun}, but not change it.</Notice>}
      {entry && theirs && (
        <Conflict
          noun={noun}
          onKeepMine={form.dirty && (() => continueFrom(theirs, changes))}
          onUseTheirs={() => continueFrom(theirs, {})}
        >
          <Diff before={draftOf(entry)} after={draftOf(theirs)} />
        </Conflict>
      )}
      <ReadOnly when={isLocked}>{children(form, entry)}</ReadOnly>
    </Panel>
  );
}
