// The list of one kind of entry, with its panel: `/policies`, `/policies/new` and `/policies/<id>`.
import { type LucideIcon, Plus, SearchX } from "lucide-preact";
import type { ComponentChildren, JSX } from "preact";
import { can, type Operation, type Query, useList } from "@/api";
import type { ListOperation } from "@/api/queries";
import { keepingQuery, navigate, useParam } from "@/lib";
import { Ownership, Time } from "./badge";
import { Button } from "./button";
import { type Entry, type EntryEditing, type EntryKind, EntryPanel, ownName } from "./entry-panel";
import { SearchBox } from "./fields";
import { Page } from "./layout";
import { Empty, Loaded } from "./states";
import { type Column, Table } from "./table";

/** A shorter list needs no search box. */
const SEARCH_FROM = 8;

interface EntriesProps<K extends EntryKind> extends EntryEditing<K> {
  list: ListOperation;
  /** The list's own path, and the parts of the address after it. */
  base: string;
  path: string[];
  title: string;
  description: string;
  icon: LucideIcon;
  /** Between the name and the time of the last change. */
  columns: Column<Entry<K>>[];
  /** What one is good for, shown while there are none. */
  pitch: ComponentChildren;
  /** Beside the "New" button, above the table, and below it. */
  actions?: ComponentChildren;
  above?: ComponentChildren;
  below?: ComponentChildren;
}

export function Entries<K extends EntryKind>(props: EntriesProps<K>): JSX.Element {
  const { kind, noun, list, base, path, title, description, icon, columns, pitch, actions, above, below } = props;
  const query = useList(list) as Query<unknown> as Query<Entry<K>[]>;
  const [search, setSearch] = useParam("search");
  const [id] = path;
  const nameOf = props.nameOf ?? ownName;
  const create = can(`create${kind}` as Operation) && (
    <Button kind="primary" icon={Plus} href={keepingQuery(`${base}/new`)}>
      New {noun}
    </Button>
  );
  const name: Column<Entry<K>> = {
    title: "Name",
    sortBy: (entry) => nameOf(entry).toLowerCase(),
    cell: (entry) => (
      <span class="row">
        <span class="truncate">{nameOf(entry)}</span>
        <Ownership entry={entry} />
      </span>
    ),
  };
  const changed: Column<Entry<K>> = {
    title: "Changed",
    width: "110px",
    align: "right",
    secondary: true,
    sortBy: (entry) => entry.updatedAt,
    cell: (entry) => <Time value={entry.updatedAt} />,
  };
  const table = (entries: Entry<K>[]): JSX.Element => (
    <>
      {(entries.length >= SEARCH_FROM || search) && (
        <div class="toolbar">
          <SearchBox label={`Search ${title.toLowerCase()}`} value={search} onChange={setSearch} />
        </div>
      )}
      <Table
        label={title}
        columns={[name, ...columns, changed]}
        rows={entries.filter((entry) => nameOf(entry).toLowerCase().includes(search.trim().toLowerCase()))}
        rowKey={(entry) => entry.id}
        href={(entry) => keepingQuery(`${base}/${entry.id}`)}
        current={id}
        empty={<Empty icon={SearchX} title="Nothing matches that search" />}
      />
    </>
  );
  const isEmpty = query.data?.length === 0;
  return (
    <Page
      {...{ title, description }}
      actions={
        <>
          {actions}
          {query.data && !isEmpty && create}
        </>
      }
    >
      {above}
      {isEmpty ? (
        <Empty icon={icon} title={`No ${noun.replace(/y$/, "ie")}s yet`} action={create}>
          {pitch}
        </Empty>
      ) : (
        <Loaded query={query}>{table}</Loaded>
      )}
      {below}
      {id && <EntryPanel {...props} id={id} onClose={() => navigate(keepingQuery(base))} />}
    </Page>
  );
}
