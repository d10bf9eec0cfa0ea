import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside components, and renders those that use it when it changes. */
export interface Store<T> {
  get(): T;
  set(value: T): void;
}

const listeners = new WeakMap<object, Set<() => void>>();

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const own = new Set<() => void>();
  const store: Store<T> = {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of own) listener();
    },
  };
  listeners.set(store, own);
  return store;
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.get);
  useLayoutEffect(() => {
    const update = (): void => setSeen(store.get);
    update();
    listeners.get(store)?.add(update);
    return () => listeners.get(store)?.delete(update);
  }, [store]);
  return store.get();
}
