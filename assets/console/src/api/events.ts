import { useEffect, useState } from "preact/hooks";
import { useLatest } from "@/lib/hooks";
import { parseJson } from "@/lib/json";
import { type AnyInput, ApiError, type Input, type Operation, type Reply, urlOf } from "./client";

/**
 * Follows a route that streams events, and gives the error that ended it, if any. The browser reconnects whenever the
 * stream closes, so pass `false` as the input once there is nothing more to wait for.
 */
export function useEvents<O extends Operation>(
  operation: O,
  input: Input<O> | false,
  onEvent: (event: Reply<O>) => void,
): ApiError | undefined {
  const url = input && urlOf(operation, input as AnyInput);
  const latest = useLatest(onEvent);
  const [error, setError] = useState<ApiError>();
  useEffect(() => {
    setError(undefined);
    if (!url) return;
    const source = new EventSource(url);
    source.onmessage = ({ data }) => latest.current(parseJson(data) as Reply<O>);
    source.onerror = () =>
      source.readyState === source.CLOSED && setError(new ApiError(0, "Live updates have stopped."));
    source.addEventListener("problem", ({ data }) => {
      const { status, detail } = JSON.parse(data);
      setError(new ApiError(status, detail));
      source.close();
    });
    return () => source.close();
  }, [url, latest]);
  return error;
}
