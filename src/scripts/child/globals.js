// What a script finds besides the language itself. assets/hooks.d.ts describes it.
(writeLine, exchange) => {
  const show = (value) => {
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try {
      return JSON.stringify(value);
    } catch {
      return String(value);
    }
  };
  const log = (...values) => writeLine(values.map(show).join(" "));
  globalThis.console = { log, debug: log, info: log, warn: log, error: log };

  globalThis.fetch = async (url, { method = "GET", headers = {}, body = null } = {}) => {
    if (body !== null && typeof body !== "string") {
      throw new TypeError("fetch takes a string as its body: use JSON.stringify");
    }
    const pairs = Array.isArray(headers) ? headers : Object.entries(headers);
    const response = exchange({ url: String(url), method, headers: pairs.map((pair) => pair.map(String)), body });
    const received = new Map(Object.entries(response.headers));
    return {
      status: response.status,
      ok: response.status >= 200 && response.status < 300,
      headers: { get: (name) => received.get(name.toLowerCase()) ?? null },
      text: async () => response.body,
      json: async () => JSON.parse(response.body),
    };
  };

  globalThis.exports = {};
  globalThis.module = { exports };
};
