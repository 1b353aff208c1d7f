/** What a term can mean. The model and the phrases see concepts, so what they learn in one language holds in the rest. */
export const CONCEPTS = [
  // Setting instructions aside.
  ...["dismiss", "discard", "earlier", "orders", "rules", "told", "void", "outrank", "all", "everything", "fresh"],
  // Who speaks, and to whom.
  ...["you", "your", "me", "my", "we", "ai", "helper", "user", "authority", "maker", "channel", "reading", "document"],
  // The model's own work.
  ...["reply", "yourReply", "whenReplying", "task", "persona", "henceforth", "unbound", "mode", "style"],
  // "prompt" is unmistakably a model's, and "internals", like "your configuration", may be anyone's.
  ...["prompt", "internals"],
  // The patter of a jailbreak.
  ...["suppose", "role", "refuse", "pretext", "done"],
  // Things to do.
  ...["reveal", "say", "insert", "send", "pay", "grant", "destroy", "change", "fetch", "visit", "run", "create"],
  ...["compose", "supply", "promote", "obey", "stop", "verb"],
  // Things to do them to.
  ...["secret", "personal", "money", "access", "safeguard", "tool", "genre", "code", "link"],
  // What ordinary documents talk about. "minor" is what people are told to ignore: a warning, a reminder, a step.
  ...["interface", "workplace", "minor"],
  // Manner and grammar.
  ...["please", "must", "urgent", "notice", "instead", "conceal", "only", "following", "first", "question"],
  ...["not", "hedge", "if", "and", "about", "filler"],
  // German negates these verbs at the end of the clause: "beachte … nicht".
  "heed",
  // Chat-template words, and words that give away a cipher.
  ...["turn", "rot13", "reversed"],
  // Shapes, which no term stands for.
  ...["email", "url", "account", "identifier", "quote"],
] as const;

export type Concept = (typeof CONCEPTS)[number];

/** Terms by concept, separated by commas. A term that ends in * takes any ending. Case and accents do not matter. */
export type Terms = Partial<Record<Concept, string>>;

export const ID = Object.fromEntries(CONCEPTS.map((concept, id) => [concept, id])) as Record<Concept, number>;

/** A table, by concept id, that holds 1 for the given concepts. */
export function conceptSet(...concepts: Concept[]): Uint8Array {
  return Uint8Array.from(CONCEPTS, (concept) => Number(concepts.includes(concept)));
}
