import { unescape as decode } from "node:querystring";
import { contentText } from "../../../../wire/content-text.ts";
import { countTokens } from "../../../../wire/fields.ts";
import { type Endpoint, inApi } from "./endpoint.ts";

const CLAUDE = "anthropic.claude-sonnet-4-5-20250929-v1:0";
const POLICIES =
  "topicPolicy contentPolicy wordPolicy sensitiveInformationPolicy sensitiveInformationPolicyFree contextualGroundingPolicy";

const arnOf = (id: string) => `arn:aws:bedrock:us-east-1::foundation-model/${id}`;
const summary = (modelId: string) => ({
  modelId,
  modelArn: arnOf(modelId),
  modelName: modelId,
  providerName: modelId.split(".")[0] ?? "",
  inputModalities: ["TEXT"],
  outputModalities: [modelId.includes("embed") ? "EMBEDDING" : "TEXT"],
  inferenceTypesSupported: ["ON_DEMAND"],
  responseStreamingSupported: true,
  modelLifecycle: { status: "ACTIVE" },
});

export const bedrockEndpoints: Endpoint[] = inApi("bedrock-converse", [
  {
    route: /^POST .*\/model\/.+\/count-tokens$/,
    answer: ({ input }) => ({ inputTokens: countTokens(contentText(input)) }),
  },
  {
    route: /^POST .*\/guardrail\/.+\/version\/[^/]+\/apply$/,
    answer: () => ({
      action: "NONE",
      outputs: [],
      assessments: [],
      usage: Object.fromEntries(POLICIES.split(" ").map((policy) => [`${policy}Units`, 0])),
    }),
  },
  {
    route: /^GET .*\/foundation-models$/,
    answer: () => ({ modelSummaries: [CLAUDE, "amazon.titan-embed-text-v2:0"].map(summary) }),
  },
  {
    route: /^GET .*\/foundation-models\/(.+)$/,
    answer: (_, { ids: [id = ""] }) => ({ modelDetails: summary(decode(id)) }),
  },
  {
    // LangChain asks which model is behind a profile.
    route: /^GET .*\/inference-profiles\/(.+)$/,
    answer: (_, { ids: [id = ""] }) => ({
      inferenceProfileId: decode(id),
      status: "ACTIVE",
      type: "APPLICATION",
      models: [{ modelArn: arnOf(CLAUDE) }],
    }),
  },
]);
