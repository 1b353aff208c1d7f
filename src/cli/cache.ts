import pc from "picocolors";
import { InputError } from "../base/input-error.ts";
import { allCached, cacheFolder, fillCache, USUAL_ENCODINGS } from "../harness/sandbox/index.ts";
import { escapeTerminal } from "../report/escape.ts";

const row = (url: string, bytes: number) => `${`${Math.ceil(bytes / 1024)} KiB`.padStart(10)}  ${escapeTerminal(url)}`;

export default async function cache(names: string[]): Promise<number> {
  if (names.length === 0) {
    const files = allCached().flatMap((one) => ("location" in one ? [] : row(one.url, one.body.length)));
    console.log([...files, `${files.length === 0 ? "Nothing is" : "These are"} kept in ${cacheFolder()}.`].join("\n"));
    return 0;
  }
  const urls = names.flatMap((name) => {
    if (name === "tiktoken") return USUAL_ENCODINGS;
    if (/^https?:$/.test(URL.parse(name)?.protocol ?? "")) return name;
    throw new InputError(`"${name}" is not an address. Give a URL that starts with https://, or the word tiktoken.`);
  });
  let hasFailed = false;
  await fillCache(urls, (one) => {
    if ("bytes" in one) return console.log(row(one.url, one.bytes));
    hasFailed ||= one.isNamed;
    const paint = one.isNamed ? pc.red : pc.dim;
    console.error(paint(escapeTerminal(`Not fetched: ${one.url}: ${one.fault}.`)));
  });
  if (hasFailed) throw new InputError("Not all was fetched. Check the addresses, and HTTPS_PROXY if you use a proxy.");
  console.log(`${pc.green("Kept")} in ${cacheFolder()}.`);
  return 0;
}
