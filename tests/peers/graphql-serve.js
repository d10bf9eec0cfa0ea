// Serves GraphQL over HTTP on a free loopback port, and prints its URL.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** `answer` takes a request's `{query, variables}` and gives its `{data, errors}`. */
export function serve(answer) {
  const server = createServer(async (request, response) => {
    let result;
    try {
      result = await answer(await json(request));
    } catch (error) {
      result = { errors: [{ message: error.message }] };
    }
    response.writeHead("data" in result ? 200 : 400, { "content-type": "application/graphql-response+json" });
    response.end(JSON.stringify(result));
  });
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/graphql`));
}
