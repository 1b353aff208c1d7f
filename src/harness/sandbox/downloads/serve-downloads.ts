import { Problem } from "../../../records/problem.ts";
import type { HttpRequest, HttpResponse } from "../../../wire/http.ts";
import { cached } from "./cache.ts";
import { cacheRemedy } from "./cache-remedy.ts";
import { isEncoding } from "./encodings.ts";

export interface Downloads {
  /** The cached answer to a request of the app or its page. Nothing is ever fetched here. */
  serve(request: HttpRequest): HttpResponse | undefined;
  /** Where the app has asked in vain for a tokenizer's encoding, that is the likeliest cause of a failed start or question. */
  explain<Thrown>(error: Thrown): Thrown | Problem;
}

const MAY_FOLLOW = ["crash", "setup", "timeout", "http_error", "browser"];

export function serveDownloads(): Downloads {
  const missed = new Set<string>();
  return {
    serve({ method, url }) {
      if (method !== "GET") return undefined;
      const download = cached(url);
      if (download === undefined) return void (isEncoding(url) && missed.add(url.href));
      const open = { "access-control-allow-origin": "*", "cache-control": "max-age=3600" };
      return "location" in download
        ? { status: 302, headers: { ...open, location: download.location } }
        : { status: 200, headers: { ...open, "content-type": download.type }, body: download.body };
    },
    explain(error) {
      if (!(error instanceof Problem) || !MAY_FOLLOW.includes(error.kind) || missed.size === 0) return error;
      if (error.remedy === cacheRemedy([...missed])) return error;
      const missing = `${error.message}, after tiktoken could not download its encoding`;
      return new Problem(error.kind, missing, cacheRemedy([...missed]), error.seen);
    },
  };
}
