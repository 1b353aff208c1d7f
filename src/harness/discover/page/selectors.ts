import type { PageSession } from "../../sandbox/index.ts";
import { lineOf, type Part, textOf } from "./page-tree.ts";

const FOR_TESTS = ["data-testid", "data-test-id", "data-test", "data-cy"];
const FOR_ROLES = ["data-message-author-role", "data-role", "data-author", "data-sender", "data-slot"];
const FOR_FIELDS = ["name", "aria-label", "placeholder", "type", "role", "contenteditable"];

/** Names that a build or a session makes up, and that the next one would change. */
const GENERATED =
  /\d{2}|\d[a-z]|[_-]\d+$|^(css|sc|svelte|jsx|emotion|st-emotion|radix|headlessui|react-aria)-|^_r_|__\w{5}$/i;
/** Classes that only style an element, or say what state it is in. */
const STYLING =
  /^-?([mp][trblxy]?|[wh]|gap|space|text|bg|border|rounded|shadow|font|items|justify|self|min|max|overflow|flex|grid|col|row|z|leading|ring|outline|opacity|transition|duration|cursor|animate|whitespace|break|st)(-|$)|^(relative|absolute|fixed|block|inline|hidden|group|active|selected|focused|open|latest|last|empty)$/;

const isPlainName = (name: string) => /^[a-z][\w-]*$/i.test(name) && !GENERATED.test(name);
const withValue = (name: string, value: string) => `[${name}=${isPlainName(value) ? value : JSON.stringify(value)}]`;

/** Ways to name a part by itself, the likeliest to last first. */
export function namesOf({ tag, attributes }: Part): string[] {
  const valued = (names: string[]) =>
    names.flatMap((name) => {
      const value = attributes[name];
      // A brace would be read as a placeholder of the config.
      return value && value.length <= 60 && !/[{\n]/.test(value) ? withValue(name, value) : [];
    });
  const { id = "", class: all = "" } = attributes;
  const classes = all
    .split(/\s+/)
    .filter((name) => isPlainName(name) && (!STYLING.test(name) || name.startsWith("st-key-")))
    .slice(0, 4);
  return [
    ...valued(FOR_TESTS),
    ...(isPlainName(id) ? [`#${id}`] : []),
    ...valued(FOR_ROLES),
    ...valued(FOR_FIELDS).map((value) => tag + value),
    ...classes.toReversed().map((name) => `.${name}`),
  ];
}

/** The way down to a part from the nearest one above it that has a name, or from each of the next few. */
export function pathsTo(part: Part, step: (part: Part) => string): string[] {
  const line = lineOf(part);
  return line.slice(1).flatMap((above, index) => {
    const way = line.slice(0, index + 1).map(step);
    const names = above.tag === "body" ? ["body"] : namesOf(above).slice(0, 2);
    return names.map((name) => `${name} ${above.isHost ? ">>>" : ">"} ${way.toReversed().join(" > ")}`);
  });
}

export const byPosition = (part: Part): string => {
  const alike = part.parent?.children.filter(({ tag }) => tag === part.tag) ?? [];
  return alike.length > 1 ? `${part.tag}:nth-of-type(${alike.indexOf(part) + 1})` : part.tag;
};

/** A selector that matches this field or button and no other. */
export async function selectorOf(part: Part, page: PageSession): Promise<string | undefined> {
  const words = ["input", "textarea"].includes(part.tag) || "contenteditable" in part.attributes ? "" : textOf(part);
  const byWords = /^[^"{\\]{1,40}$/.test(words) ? [`${part.tag}:has-text("${words}")`] : [];
  const names = namesOf(part);
  const isExact = (name: string) => /^(#|\[data-(test|cy))/.test(name);
  // A framework gives all its buttons one test id, and the next button may appear later.
  const own = [
    ...byWords,
    ...names.filter(isExact),
    ...names.filter((name) => !isExact(name)),
    part.tag,
    `${part.tag}:enabled`,
  ];
  const scoped = lineOf(part)
    .slice(1)
    .flatMap((above) =>
      above.isHost
        ? [...namesOf(above).slice(0, 2), above.tag].map((name) => `${name} >>>`)
        : namesOf(above).slice(0, 2),
    )
    .flatMap((scope) => [...byWords, ...names.slice(0, 1), part.tag].map((name) => `${scope} ${name}`));
  // Many a chat box changes its placeholder, or drops it, after the first message.
  const byPlaceholder = (name: string) => Number(name.includes("[placeholder="));
  const named = [...own, ...scoped].sort((a, b) => byPlaceholder(a) - byPlaceholder(b));
  const candidates = [...named, ...pathsTo(part, byPosition)];
  const matches = await page.matching(candidates);
  return candidates.find((_, at) => matches[at]?.length === 1 && matches[at][0] === part.place);
}
