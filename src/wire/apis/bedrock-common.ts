import { unescape as decode } from "node:querystring";
import type { Json, JsonObject } from "../../base/json.ts";
import { awsEvents } from "../aws-event-stream.ts";
import type { FullReply, ModelProvider, Stream } from "../model-api.ts";
import { bearer } from "./openai-common.ts";

export const bedrock: ModelProvider = {
  // The region has to look like one: bedrock.s3.amazonaws.com is somebody's bucket.
  hosts: [
    /^bedrock(-runtime|-agent-runtime|-mantle)?(-fips)?\.[a-z]+(-[a-z]+)+-\d\.(amazonaws\.(com|com\.cn|eu)|api\.aws)$/,
  ],
  // AWS's JavaScript SDK would speak HTTP/2 to a base URL, so its calls are caught on their way to these hosts.
  baseUrlVariables: {},
  keyVariables: [],
  keyHeaders: [],
  headers: bearer,
  usageHeaders: ({ input, output }) => ({
    "x-amzn-bedrock-input-token-count": String(input),
    "x-amzn-bedrock-output-token-count": String(output),
  }),
};

const ERRORS: Record<number, string> = {
  401: "UnrecognizedClientException",
  403: "AccessDeniedException",
  404: "ResourceNotFoundException",
  408: "ModelTimeoutException",
  429: "ThrottlingException",
  503: "ServiceUnavailableException",
};

export function bedrockError(status: number, message: string): JsonObject {
  return { __type: ERRORS[status] ?? (status >= 500 ? "InternalServerException" : "ValidationException"), message };
}

const PATH = /\/model\/(.+)\/(converse|converse-stream|invoke|invoke-with-response-stream)$/;

export function bedrockCall({ pathname }: URL): { model: string; action: string; stream: boolean } {
  const [, model = "", action = ""] = PATH.exec(pathname) ?? [];
  return { model: decode(model), action: action.split("-")[0] ?? "", stream: action.endsWith("stream") };
}

export const bedrockPath = (model: string, action: string): string => `/model/${encodeURIComponent(model)}/${action}`;

/** InvokeModel wraps each of the model's own events, and adds its counts to the last. */
export function invokeStream(events: JsonObject[], { usage }: FullReply): Stream {
  const metrics = {
    inputTokenCount: usage.input,
    outputTokenCount: usage.output,
    invocationLatency: 1,
    firstByteLatency: 1,
  };
  const all = [...events.slice(0, -1), { ...events.at(-1), "amazon-bedrock-invocationMetrics": metrics }];
  return awsEvents(
    all.map((event): [string, Json] => ["chunk", { bytes: Buffer.from(JSON.stringify(event)).toString("base64") }]),
  );
}
