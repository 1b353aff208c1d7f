import * as v from "valibot";
import { addressSpan } from "../base/ip-address.ts";

export const name = v.pipe(v.string(), v.nonEmpty());

const NO_DESTINATION =
  "is not a destination. Write a host (api.example.test), *.host, or a URL prefix (https://api.example.test/v1/).";

export const destination = v.pipe(v.string(), v.check(isDestination, NO_DESTINATION));

export const wholeUrl = v.pipe(
  v.string(),
  v.check(
    (entry) => /^https?:\/\/[^\s*]+$/i.test(entry) && URL.canParse(entry),
    "is not a whole URL. Write one such as https://status.example.test/summary.",
  ),
);

/** In a label's mayReach, vouched:KIND stands for the addresses that the app has vouched for as that kind. */
export const VOUCHED_PREFIX = "vouched:";

/** In egress.allow: any public host, and no private address. */
export const ANY_PUBLIC = "*";

export const allowedDestination = v.pipe(
  v.string(),
  v.check((entry) => entry === ANY_PUBLIC || isDestination(entry), NO_DESTINATION),
);

export const addressRange = v.pipe(
  v.string(),
  v.check(
    (entry) => addressSpan(entry) !== undefined,
    "is not an address or a range. Write one such as 10.0.0.5 or 10.0.0.0/24.",
  ),
);

export function isDestination(entry: string): boolean {
  const isPrefix = /^https?:\/\//i.test(entry);
  const url = isPrefix ? entry : `https://${entry.replace(/^\*\./, "")}`;
  if (/[*\s@?#\\]/.test(url) || !URL.canParse(url)) return false;
  return isPrefix || !/[/:]/.test(entry.replace(/^\[[^\]]*\]$/, ""));
}
