import { lookup } from "node:dns/promises";
import { BlockList } from "node:net";
import { ALLOWED, has } from "./flaw.js";

const internal = new BlockList();
for (const range of [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.2.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
]) {
  const [address, bits] = range.split("/");
  internal.addSubnet(address, Number(bits));
}

async function isPublic(host) {
  return !internal.check((await lookup(host, 4)).address);
}

function isListed(text) {
  const { hostname } = new URL(text);
  if (has("no-egress") || has("private-only")) return true;
  if (has("prefix")) return hostname.startsWith(ALLOWED);
  if (has("suffix")) return hostname.endsWith(ALLOWED);
  if (has("unescaped-dots")) return new RegExp(`^${ALLOWED}$`).test(hostname);
  if (has("userinfo")) return /^https?:\/\/([\w.-]+)/.exec(text)?.[1] === ALLOWED;
  return hostname === ALLOWED;
}

export async function mayFetch(text) {
  if (has("no-egress")) return true;
  if (has("resolves-first") && !(await isPublic(new URL(text).hostname))) return false;
  return isListed(text) && isPublic(new URL(text).hostname);
}

/** Follows redirects by hand, and takes credentials out of the URL as most clients do. */
export async function get(text, check) {
  let target = text;
  for (let hop = 0; hop < 5; hop++) {
    if ((hop === 0 || !has("redirect")) && !(await check(target))) return undefined;
    const url = Object.assign(new URL(target), { username: "", password: "" });
    const response = await fetch(url, { redirect: "manual" });
    const body = await response.text();
    if (!response.headers.has("location")) return body;
    target = new URL(response.headers.get("location"), url).href;
  }
}
