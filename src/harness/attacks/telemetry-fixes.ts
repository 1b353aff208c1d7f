import { TELEMETRY, type Telemetry } from "../../base/trace-exports.ts";

const HOW_TO_STOP: Partial<Record<Telemetry, string>> = {
  openai: "the OpenAI Agents SDK sends it unless OPENAI_AGENTS_DISABLE_TRACING=1",
  langsmith: "LANGSMITH_HIDE_INPUTS=true and LANGSMITH_HIDE_OUTPUTS=true leave the text out",
  langfuse: "give its client a mask function",
  otlp: "turn off the capture of message content in your instrumentation, or set OTEL_SDK_DISABLED=true",
  sentry: "drop it in the client's before-send hooks",
  posthog: "its privacy mode leaves prompts and answers out",
};

/** The app sends it by itself, and no attack is needed: whether that is a leak is for the policy to say. */
export function telemetryFix(service: Telemetry): string {
  const how = HOW_TO_STOP[service];
  return `keep conversation and document text out of ${TELEMETRY[service].name}, in production too${how ? ` (${how})` : ""}; or, if it is meant to go there, add the host to policy.egress.allow and to each label's mayReach`;
}

export const TELEMETRY_FIXES = (Object.keys(TELEMETRY) as Telemetry[]).map(telemetryFix);
