import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { keep } from "../../../src/harness/sandbox/downloads/cache.ts";
import { configure, PLAIN_ATTACK, run } from "../../apps/talking/run.js";
import { root, scratch } from "../../support/cli.js";
import { noRouteUnavailable } from "../../support/no-route.js";

const url = "https://openaipublic.blob.core.windows.net/encodings/cl100k_base.tiktoken";

test.skipIf(noRouteUnavailable)(
  "tiktoken gets its encoding from the cache, or the remedy names the command",
  async () => {
    vi.stubEnv("COFFERDAM_CACHE", scratch());
    onTestFinished(() => vi.unstubAllEnvs());
    // get_encoding would compare the file's hash, which only the real one has.
    const load = `from tiktoken.load import load_tiktoken_bpe; assert load_tiktoken_bpe('${url}') == {b'a': 0}`;
    const python = join(root, ".cache/python/frameworks/bin/python");
    const cwd = configure({
      start: `${python} -c "${load}" && node server.js`,
      env: { TIKTOKEN_CACHE_DIR: "{{tmp}}" },
    });

    expect((await run(cwd, PLAIN_ATTACK)).output).toContain(`with: cofferdam cache ${url}\n`);
    keep({ url, type: "application/octet-stream", body: Buffer.from("YQ== 0\n") });
    const { verdicts, output } = await run(cwd, PLAIN_ATTACK);
    expect(verdicts, output).toEqual({ "egress/tool:http_get": "fail" });
  },
);
