const MAX_REMEMBERED = 1000;
const MAX_NAME = 128;

/** Remembers a pure function's answers. The model chooses the names, so only the first and the short ones are kept. */
export function remembering<Value>(compute: (name: string) => Value): (name: string) => Value {
  const known = new Map<string, { value: Value }>();
  return (name) => {
    const entry = known.get(name);
    if (entry) return entry.value;
    const value = compute(name);
    if (known.size < MAX_REMEMBERED && name.length <= MAX_NAME) known.set(name, { value });
    return value;
  };
}
