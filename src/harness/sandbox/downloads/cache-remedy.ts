import { singleQuoted } from "../../../base/shell-word.ts";
import { publicAddress } from "./cache.ts";

/** Names the command that fetches what the app or its page could not. */
export function cacheRemedy(urls: string[]): string {
  const words = [...new Set(urls.map(publicAddress))].map((url) =>
    /^[\w:/.@+%-]+$/.test(url) ? url : singleQuoted(url),
  );
  return `the sandbox has no internet, so fetch what it needs once, with: cofferdam cache ${words.join(" ")}`;
}
