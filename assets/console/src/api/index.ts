export { ApiError, type Body, call, type Input, type Operation, type Reply, refresh, urlOf } from "./client";
export { useEvents } from "./events";
export type { Schemas } from "./operations.generated";
export { type Item, type Query, readPages, useList, useLoaded, usePages, useQuery } from "./queries";
export { can, me } from "./session";
