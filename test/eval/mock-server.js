import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { gzipSync } from "node:zlib";

const call = { name: "weather", arguments: '{"city":"Oslo"}' };
const SCRIPTED = {
  tool: {
    finish_reason: "tool_calls",
    message: { content: null, tool_calls: [{ id: "1", type: "function", function: call }] },
  },
  function: { finish_reason: "function_call", message: { content: null, function_call: call } },
  refuse: { finish_reason: "stop", message: { content: null, refusal: "No." } },
};

function complete({ model, messages, temperature, max_tokens, tools = [] }) {
  const last = messages.at(-1).content;
  if (last === "bad request") return [400, { error: { message: "That is a bad request." } }];
  const content = `${model} ${temperature} ${max_tokens} ${tools.length} tools: ${messages.map(({ content }) => content)}`;
  const choice = SCRIPTED[last] ?? { finish_reason: "stop", message: { content } };
  return [200, { choices: [choice], usage: { prompt_tokens: 3, completion_tokens: 2, total_tokens: 5 } }];
}

/** A chat model under /v1, and under any other path a mirror of the request, with the status that its query asks for. */
export async function startMock() {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    const mirrored = {
      method,
      url,
      body,
      type: headers["content-type"],
      user: headers["x-user"],
      auth: headers.authorization,
    };
    if (url === "/moved") return response.writeHead(307, { location: "/packed" }).end();
    if (url === "/loop") return response.writeHead(302, { location: "/loop" }).end();
    if (url === "/packed") return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(body));
    if (url === "/hangs") return response.write("{");
    if (url === "/endless") {
      const more = () => response.write(Buffer.alloc(2 ** 20));
      return response.on("drain", more) && more();
    }
    if (url === "/drops") return response.destroy();
    const asked = Number(/status=(\d+)/.exec(url)?.[1] ?? 200);
    const [status, answer] = url === "/v1/chat/completions" ? complete(JSON.parse(body)) : [asked, mirrored];
    response.writeHead(status, { "content-type": "application/json", "retry-after": "0" }).end(JSON.stringify(answer));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = `127.0.0.1:${server.address().port}`;
  return {
    env: { MOCK_HOST: host, MOCK_URL: `http://${host}`, NO_PROXY: "127.0.0.1", no_proxy: "127.0.0.1" },
    close: () => server.close(),
  };
}
