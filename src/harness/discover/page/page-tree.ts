import type { PageNode } from "../../sandbox/index.ts";

/** An element of a page, as it was when the page was read. */
export interface Part extends Omit<PageNode, "parent"> {
  /** Its place in the page's list of elements. */
  place: number;
  parent?: Part;
  children: Part[];
}

/** Joins a page's elements into a tree, and lists them in the document's order. */
export function partsOf(nodes: PageNode[]): Part[] {
  const parts: Part[] = [];
  for (const [place, node] of nodes.entries()) {
    const part: Part = { ...node, place, parent: parts[node.parent], children: [] };
    part.parent?.children.push(part);
    parts.push(part);
  }
  return parts;
}

/** The part itself, and then each that holds it. */
export const lineOf = (part: Part): Part[] => [part, ...(part.parent ? lineOf(part.parent) : [])];

export const within = (part: Part): Part[] => [part, ...part.children.flatMap(within)];

export const textOf = (part: Part): string =>
  within(part)
    .map(({ text }) => text)
    .join(" ")
    .replace(/\s+/g, " ")
    .trim();

/** How many levels lie between a part and the nearest one that also holds the other. */
export function distance(from: Part, to: Part): number {
  const line = new Set(lineOf(to));
  return lineOf(from).findIndex((part) => line.has(part));
}
