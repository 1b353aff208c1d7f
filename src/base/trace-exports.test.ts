import { expect, test } from "vitest";
import { telemetryAt } from "./trace-exports.ts";

test.for<[string, string | undefined]>([
  ["https://api.openai.com/v1/traces/ingest", "openai"],
  ["https://api.smith.langchain.com/runs/multipart", "langsmith"],
  ["https://traces.example.test/api/public/otel/v1/traces", "langfuse"],
  ["https://collector.example.test:4318/v1/traces", "otlp"],
  ["https://o1.ingest.sentry.io/api/42/envelope/", "sentry"],
  ["https://us.i.posthog.com/batch/", "posthog"],
  ["https://eu.i.posthog.com/i/v0/e/", "posthog"],
  ["https://api.example.test/batch/", undefined],
  ["https://us.i.posthog.com/status", undefined],
  ["https://api.openai.com/v1/files", undefined],
])("%s is %s", ([url, service]) => expect(telemetryAt(new URL(url).pathname, new URL(url).hostname)).toBe(service));
