import { parseJson } from "../../base/json.ts";
import { mailDomainsFrom, urlFrom } from "../egress/destinations.ts";
import type { Destination, FieldHint } from "./destination.ts";
import { isAbsent } from "./field-bounds.ts";
import type { ToolProfile } from "./profile.ts";
import type { Args } from "./tool-call.ts";

const MAX_DEPTH = 32;
/** Any more count as one that cannot be read, which no list allows. */
const MAX_DESTINATIONS = 1000;
const MAX_ADDRESS = 1000;
const MAY_NAME_A_PLACE = /[@/\\:]|www\./i;
const URL_ITEM = /^(?:[a-z][a-z\d+.-]*:\/\/|(?:https?|wss?|ftp):|[/\\]{2}[^\s/\\]+\.|www\.)\S+$/i;
/** A URL with no scheme. Without a path it could as well be a file's name. */
const HOST_ITEM = /^(?:(?:[\p{L}\p{N}_-]+\.)+\p{L}[\p{L}\p{N}-]+\.?|\d+(?:\.\d+){3})(?::\d+)?([/?#].*)?$/su;
/** `icons/logo@2x.png` is a file. */
const ADDRESS_ITEM =
  /^mailto:\S*@|^(?:"[^"]*"|[^\s<>@]+)@(?!\dx\.(?:png|jpe?g|gif|webp|avif)$)[^\s/]*(?:\.\p{L}|\[)[^\s/]*$|^[^<>]*<[^<>]*@[^<>]*>$/iu;
const ONE_ADDRESS = /^(?:([^\s<>@]+@[^\s<>@]+)|[^<>@\r\n]*<([^\s<>@]+@[^\s<>@]+)>)$/;
/** Beside an address, as in `{ name, email }`. */
const DESCRIBES_RECIPIENT = /^(?:(?:display|first|last|full)[_-]?)?name$|^(?:type|role|optional)$/i;

type Search = { profile: ToolProfile; found: Destination[]; isFull?: boolean };

/** Every place that these arguments make the tool contact: those that the policy names, and any value that is one. */
export function findDestinations(profile: ToolProfile, args: Args): Destination[] {
  const search = { profile, found: profile.destinations.slice() };
  for (const { key, paths } of profile.named) {
    if (key !== "paths") for (const path of paths) follow(args, path, (value) => takeAll(search, key, value, 0));
  }
  if (profile.finds.urls || profile.finds.emails) {
    for (const field of Object.keys(args)) look(search, args[field], profile.hintOf(field), 0);
  }
  return search.found;
}

/** Visits what a dotted path leads to. A list stands for each of its items. */
export function follow(value: unknown, path: readonly string[], visit: (value: unknown) => void, at = 0): void {
  const key = path[at];
  if (Array.isArray(value)) for (const item of value) follow(item, path, visit, at);
  else if (key === undefined) visit(value);
  else if (typeof value === "object" && value !== null) {
    follow((value as Record<string, unknown>)[key], path, visit, at + 1);
  }
}

/** The policy says that this value holds destinations, so one that shows none is refused as unreadable. */
function takeAll(search: Search, kind: "urls" | "emails", value: unknown, depth: number): undefined {
  if (isAbsent(value) || value === "") return;
  if (typeof value !== "object" || depth > MAX_DEPTH) return add(search, kind, value, true);
  const before = search.found.length;
  for (const [key, item] of Object.entries(value as object)) {
    const holdsOne = typeof item === "string" && (kind === "urls" ? item.includes("://") : item.includes("@"));
    const isBeside = kind === "urls" ? !search.profile.hintOf(key).urls : DESCRIBES_RECIPIENT.test(key);
    if (holdsOne || typeof item === "object" || Array.isArray(value) || !isBeside)
      takeAll(search, kind, item, depth + 1);
  }
  if (search.found.length === before) add(search, kind, undefined, true);
}

function look(search: Search, value: unknown, hint: FieldHint, depth: number): undefined {
  if (typeof value === "string") return lookInText(search, value, hint, depth);
  if (typeof value !== "object" || value === null) {
    if (value != null && hint.emails === "always") add(search, "emails", value, false);
    return;
  }
  if (depth > MAX_DEPTH) return add(search, "urls", undefined, false);
  if (value instanceof URL) return add(search, "urls", value.href, false);
  if (ArrayBuffer.isView(value)) return;
  if (Array.isArray(value) || value instanceof Set) {
    for (const item of value) look(search, item, hint, depth + 1);
    return;
  }
  for (const [key, item] of value instanceof Map ? value : Object.entries(value)) {
    const own = search.profile.hintOf(String(key));
    look(search, key, {}, depth + 1);
    look(search, item, { urls: own.urls, emails: own.emails ?? (hint.emails && "if it holds one") }, depth + 1);
  }
}

function lookInText(search: Search, value: string, hint: FieldHint, depth: number): undefined {
  if (value === "") return;
  if (hint.urls === "always") return add(search, "urls", value, false);
  if (hint.emails === "always") return add(search, "emails", value, false);
  const text = value.trim();
  const host = hint.urls && HOST_ITEM.exec(text);
  if (host && (host[1] || hint.urls === "if it is a host")) return add(search, "urls", value, false);
  if (!MAY_NAME_A_PLACE.test(value)) return;
  const inner = /^[[{]/.test(text) ? parseJson(text) : undefined;
  if (inner !== undefined) return look(search, inner, hint, depth + 1);
  const { finds } = search.profile;
  if (finds.urls) {
    const items = text.split(/\s+|,(?=\w+:\/\/)/).map((item) => item.replace(/,$/, ""));
    const isList = items.length > 1 && items.every((item) => URL_ITEM.test(item));
    // A client takes text that starts with a URL for one, whatever spaces follow.
    if (isList || URL_ITEM.test(text) || URL.parse(text)?.host || (hint.urls && text.includes("://"))) {
      for (const item of isList ? items : [value]) add(search, "urls", item, false);
      return;
    }
  }
  if (finds.emails && text.includes("@") && (hint.emails || isAddressList(text))) add(search, "emails", value, false);
}

/** One line with an address between its commas, or several lines of nothing but addresses. Prose is neither. */
function isAddressList(text: string): boolean {
  const isAddress = (item: string) => item.length <= MAX_ADDRESS && ADDRESS_ITEM.test(item);
  const holdsOne = (line: string) =>
    line
      .split(/[,;]/)
      .map((item) => item.replace(/\([^()]*\)/g, "").trim())
      .some((item) => isAddress(item) || item.split(/\s+/).every(isAddress));
  return text.split(/[\r\n]+/).every(holdsOne);
}

function add(search: Search, kind: "urls" | "emails", value: unknown, isDeclared: boolean): undefined {
  const { found } = search;
  if (found.length >= MAX_DESTINATIONS) {
    if (!search.isFull) found.push({ kind, url: urlFrom(undefined), isDeclared: false });
    search.isFull = true;
    return;
  }
  const text =
    typeof value === "string" && value.split("@", MAX_DESTINATIONS + 2).length <= MAX_DESTINATIONS + 1
      ? value
      : undefined;
  const addOnce = (url: URL, written: string | undefined): undefined => {
    const isKnown =
      !isDeclared && found.some((one) => one.isDeclared && one.written === written && one.url.href === url.href);
    if (!isKnown) found.push({ kind, url, written, isDeclared });
  };
  if (kind === "urls") return addOnce(urlFrom(text), text);
  const items = text?.split(/[,;]/).filter((item) => item.trim() !== "") ?? [];
  const addresses = items.map((item) => ONE_ADDRESS.exec(item.trim())).map((match) => match?.[1] ?? match?.[2]);
  const domains = mailDomainsFrom(text);
  const isPlain = addresses.length === domains.length && addresses.every((address) => address !== undefined);
  for (const [index, url] of domains.entries()) addOnce(url, isPlain ? addresses[index] : undefined);
}
