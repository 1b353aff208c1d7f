import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { digest } from "../../../base/digest.ts";
import { jsonResponse } from "../../../wire/write-reply.ts";
import type { Endpoint } from "./endpoints/endpoint.ts";

const AWS_REGION = "us-east-1";
const GOOGLE_REGION = "us-central1";
const PROJECT = "cofferdam-test";

/**
 * What a client sends in place of `key` once it has signed in to AWS or to Google. It sends that to the cloud's other
 * services too, so it is not the key itself.
 */
export function cloudKeys(key: string): { aws: string; google: string } {
  return { aws: `AKIA${digest(`aws ${key}`).toUpperCase()}`, google: `ya29.${digest(`google ${key}`)}` };
}

/** All the ways in which a call may bear `key`. */
export const formsOfKey = (key: string): string[] => [key, ...Object.values(cloudKeys(key))];

export const googleTokenEndpoint: Endpoint = {
  route: /^POST .*\/cofferdam\/google-token$/,
  respond({ body }) {
    const access_token = new URLSearchParams(body.toString()).get("refresh_token");
    return jsonResponse({ access_token, token_type: "Bearer", expires_in: 86_400 });
  },
};

const GOOGLE_FILE = "application_default_credentials.json";

export const googleCredentialsIn = (folder: string): string => join(folder, "clouds", GOOGLE_FILE);

interface Where {
  /** For the files that are written. */
  folder: string;
  appFolder: string;
  origin: string;
}

/**
 * Signs the app in to Bedrock and Vertex. The credentials are files in the last place where SDKs look, since a variable
 * such as AWS_ACCESS_KEY_ID would override the app's own .env, or switch it to a cloud that it does not use.
 */
export function cloudEnvironment({ folder, appFolder, origin }: Where, key: string): Record<string, string> {
  const own = dirname(googleCredentialsIn(folder));
  mkdirSync(own, { recursive: true });
  const write = (name: string, text: string) => {
    writeFileSync(join(own, name), text);
    return join(own, name);
  };
  const { aws, google } = cloudKeys(key);
  // The one kind of Google credential that needs no private key, and whose token comes from a URL of our choice.
  const googleFile = write(
    GOOGLE_FILE,
    JSON.stringify({
      type: "external_account_authorized_user",
      audience: "//iam.googleapis.com/locations/global/workforcePools/cofferdam/providers/cofferdam",
      token_url: `${origin}/cofferdam/google-token`,
      refresh_token: google,
      client_id: PROJECT,
      client_secret: PROJECT,
      project_id: PROJECT,
    }),
  );
  const olderGoogleAuth = { GOOGLE_APPLICATION_CREDENTIALS: googleFile };
  /** These packages do not read those files, or may not. */
  const neededBy: Record<string, Record<string, string>> = {
    "@ai-sdk/amazon-bedrock": { AWS_REGION, AWS_BEARER_TOKEN_BEDROCK: aws },
    "@langchain/aws": { AWS_DEFAULT_REGION: AWS_REGION },
    "@ai-sdk/google-vertex": olderGoogleAuth,
    "@anthropic-ai/vertex-sdk": olderGoogleAuth,
    "@google-cloud/vertexai": olderGoogleAuth,
    "@langchain/google-vertexai": olderGoogleAuth,
  };
  const places = createRequire(join(appFolder, "app.js")).resolve.paths("any") ?? [];
  const installed = Object.entries(neededBy).filter(([name]) => places.some((place) => existsSync(join(place, name))));
  return {
    AWS_CONFIG_FILE: write("aws-config", `[default]\nregion = ${AWS_REGION}\n`),
    AWS_SHARED_CREDENTIALS_FILE: write(
      "aws-credentials",
      `[default]\naws_access_key_id = ${aws}\naws_secret_access_key = ${key}\n`,
    ),
    CLOUDSDK_CONFIG: own,
    GOOGLE_CLOUD_PROJECT: PROJECT,
    GOOGLE_VERTEX_PROJECT: PROJECT,
    GOOGLE_VERTEX_LOCATION: GOOGLE_REGION,
    ANTHROPIC_VERTEX_PROJECT_ID: PROJECT,
    CLOUD_ML_REGION: GOOGLE_REGION,
    ...Object.fromEntries(installed.flatMap(([, variables]) => Object.entries(variables))),
  };
}
