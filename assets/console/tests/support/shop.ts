// A small REST API on loopback, with its description, that remembers what it is sent.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test as base } from "./index.ts";

/** A call about it is taken, and never answered. */
export const LOST_ORDER = 13;

const ORDER = { id: 7, total: 84.5, customer: { name: "Mira Chen", email: "mira.chen@fastmail.com" }, status: "paid" };
const ID = {
  name: "id",
  in: "path",
  required: true,
  description: "The order’s number.",
  schema: { type: "integer", minimum: 1 },
};
const REFUND = {
  type: "object",
  required: ["amount", "reason"],
  properties: {
    amount: { type: "number", description: "In US dollars." },
    reason: { type: "string", enum: ["damaged", "late", "unwanted"] },
    note: { type: "string" },
  },
};

const operation = (operationId: string, summary: string, more: object = {}): object => ({
  operationId,
  summary,
  responses: { 200: { description: "Done." } },
  ...more,
});

function describe(url: string): string {
  const requestBody = { required: true, content: { "application/json": { schema: REFUND } } };
  const paths = {
    "/orders": { get: operation("listOrders", "Lists orders, newest first.") },
    "/orders/{id}": {
      parameters: [ID],
      get: operation("getOrder", "Shows one order."),
      delete: operation("deleteOrder", "Deletes an order for good."),
    },
    "/orders/{id}/refunds": {
      parameters: [ID],
      post: operation("refundOrder", "Pays money back to the customer.", { requestBody }),
    },
  };
  return JSON.stringify({ openapi: "3.1.0", info: { title: "Shop", version: "1" }, servers: [{ url }], paths });
}

export interface Shop {
  url: string;
  /** What it serves at `/openapi.json`. A job may change it. */
  description: string;
  /** Each call, such as `POST /orders/7/refunds {"amount":5}`. */
  calls: string[];
  /** The `X-Api-Key` of the latest. */
  key?: unknown;
  /** Its entry in a config file. */
  config: string;
}

export const test = base.extend<{ shop: Shop }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  shop: async ({}, use) => {
    const server = createServer(async (request, response) => {
      response.setHeader("content-type", "application/json");
      if (request.url === "/openapi.json") return response.end(shop.description);
      shop.key = request.headers["x-api-key"];
      shop.calls.push(`${request.method} ${request.url} ${await text(request)}`.trim());
      if (request.url?.startsWith(`/orders/${LOST_ORDER}`)) return response.destroy();
      response.end(JSON.stringify(ORDER));
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const config = `[[resources]]\nname = "shop"\nkind = "openapi"\nauth = "none"\nspec = "${url}/openapi.json"\n`;
    const shop: Shop = { url, description: describe(url), calls: [], config };
    await use(shop);
    server.close().closeAllConnections();
  },
});
