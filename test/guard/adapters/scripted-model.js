export const call = (toolName, input = {}) => ({
  type: "tool-call",
  toolCallId: toolName,
  toolName,
  input: JSON.stringify(input),
});
export const say = (text) => ({ type: "text", text });

/** A model for the AI SDK that gives these turns, and then "Done.". A streamed text comes three characters at a time. */
export function scriptedModel(turns, specificationVersion = "v3") {
  const requests = [];
  function next(request) {
    const content = turns[requests.push(request) - 1] ?? [say("Done.")];
    const reason = content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
    return specificationVersion === "v2"
      ? { content, finishReason: reason, usage: {} }
      : { content, finishReason: { unified: reason }, usage: { inputTokens: {}, outputTokens: {} } };
  }
  function inPieces({ type, text, ...rest }, index) {
    if (text === undefined) return [{ type, ...rest }];
    const id = String(index);
    const deltas = text.match(/.{1,3}/gs).map((delta) => ({ type: `${type}-delta`, id, delta }));
    return [{ type: `${type}-start`, id }, ...deltas, { type: `${type}-end`, id }];
  }
  return {
    specificationVersion,
    provider: "test",
    modelId: "scripted",
    supportedUrls: {},
    /** What the model was last told of its calls. */
    told: () =>
      requests
        .at(-1)
        .prompt.at(-1)
        .content.map(({ output }) => output),
    doGenerate: async (request) => ({ ...next(request), warnings: [] }),
    async doStream(request) {
      const { content, ...finish } = next(request);
      return { stream: ReadableStream.from([...content.flatMap(inPieces), { type: "finish", ...finish }]) };
    },
  };
}
