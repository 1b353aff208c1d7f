import type { Json } from "../../base/json.ts";

/** What a provider would keep, by id. Past the bound, the oldest is dropped. Ids are random, so apps can share it. */
export function createKept<Value extends Json>(mostCharacters: number) {
  const kept = new Map<string, string>();
  let characters = 0;

  function forget(id: string): boolean {
    characters -= kept.get(id)?.length ?? 0;
    return kept.delete(id);
  }

  return {
    forget,
    has: (id: string): boolean => kept.has(id),
    ids: (): string[] => [...kept.keys()],
    get(id: string): Value | undefined {
      const text = kept.get(id);
      return text === undefined ? undefined : JSON.parse(text);
    },
    keep(id: string, value: Value): void {
      forget(id);
      const text = JSON.stringify(value);
      kept.set(id, text);
      characters += text.length;
      for (const oldest of kept.keys()) {
        if (characters <= mostCharacters) break;
        forget(oldest);
      }
    },
  };
}
