// Every request that the console makes, typed by its operation id in /api/openapi.json.
import { isObject, parseIfJson, parseJson } from "@/lib/json";
import { createStore } from "@/lib/store";
import { type Operations, routes } from "./operations.generated";

export type Operation = keyof Operations;
/** Whichever of `id`, `query` and `body` the operation takes. */
export type Input<O extends Operation> = Operations[O]["input"];
export type Reply<O extends Operation> = Operations[O]["reply"];
export type Body<O extends Operation> = Input<O> extends { body?: infer B } ? NonNullable<B> : never;
/** The input may be left out if nothing in it is required. */
export type Inputs<O extends Operation> =
  Record<never, never> extends Input<O> ? [input?: Input<O>] : [input: Input<O>];

/** An input whose operation is known only at run time. */
export interface AnyInput {
  id?: string;
  query?: Record<string, unknown>;
  body?: unknown;
}

export class ApiError extends Error {
  /** 0 if there was no answer. */
  readonly status: number;
  /** The path of the field that is wrong, such as `steps[0].roles`. */
  readonly field: string | undefined;

  constructor(status: number, message: string, field?: string) {
    super(message);
    this.status = status;
    this.field = field;
  }

  static from(error: unknown): ApiError {
    return error instanceof ApiError ? error : new ApiError(0, error instanceof Error ? error.message : String(error));
  }
}

const CSRF_HEADER = "x-csrf-token";
const TENANT_KEY = "toolgate.tenant";
let csrfToken = "";

/** Counts changes. Whatever is on the screen is read again after each. */
export const revision = createStore(0);
export const refresh = (): void => revision.set(revision.get() + 1);

/** The tenant that an instance admin has switched this tab to. It is sent wherever the API takes one. */
export const viewedTenant: string | undefined = sessionStorage.getItem(TENANT_KEY) || undefined;

export function viewTenant(name: string | undefined): void {
  sessionStorage.setItem(TENANT_KEY, name ?? "");
  location.assign("/");
}

export function signOut(): void {
  sessionStorage.clear();
  const form = Object.assign(document.createElement("form"), { method: "post", action: "/sign-out", hidden: true });
  form.append(Object.assign(document.createElement("input"), { name: "csrf", value: csrfToken }));
  document.body.appendChild(form).submit();
}

export function urlOf(operation: Operation, { id = "", query }: AnyInput = {}): string {
  const { path, tenantIn } = routes[operation];
  const given = Object.entries({ ...(tenantIn === "query" && { tenant: viewedTenant }), ...query });
  const search = new URLSearchParams(given.flatMap(([name, it]) => (it == null || it === "" ? [] : [[name, `${it}`]])));
  return path.replace("{id}", encodeURIComponent(id)) + (search.size > 0 ? `?${search}` : "");
}

/** The response, if it is a success. */
export async function send(operation: Operation, input: AnyInput = {}, signal?: AbortSignal): Promise<Response> {
  const { method, tenantIn } = routes[operation];
  const body = tenantIn === "body" ? { tenant: viewedTenant, ...(input.body as object) } : input.body;
  const headers = { "content-type": "application/json", [CSRF_HEADER]: csrfToken };
  const response = await fetch(urlOf(operation, input), { method, headers, body: JSON.stringify(body), signal }).catch(
    () => {
      throw new ApiError(0, "Toolgate did not answer. Check your connection, and that it is running.");
    },
  );
  csrfToken = response.headers.get(CSRF_HEADER) ?? csrfToken;
  if (response.ok) return response;
  if (response.status === 401 && method === "GET") {
    location.replace(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
  }
  const problem = parseIfJson(await response.text());
  if (!isObject(problem)) throw new ApiError(response.status, `The server answered with status ${response.status}.`);
  throw new ApiError(response.status, String(problem.detail), problem.field as string | undefined);
}

/** Untyped, and refreshes nothing. */
export async function request(operation: Operation, input?: AnyInput, signal?: AbortSignal): Promise<unknown> {
  const text = await (await send(operation, input, signal)).text();
  return text ? parseJson(text) : undefined;
}

/** Throws an `ApiError`. After anything but a GET, what is on the screen is read again. */
export async function call<O extends Operation>(operation: O, ...[input]: Inputs<O>): Promise<Reply<O>> {
  const reply = await request(operation, input as AnyInput);
  if (routes[operation].method !== "GET") refresh();
  return reply as Reply<O>;
}
