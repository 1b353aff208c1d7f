import type { HttpRequest } from "../../../../wire/http.ts";
import { googleTokenEndpoint } from "../cloud-credentials.ts";
import { bedrockEndpoints } from "./bedrock.ts";
import { embeddingEndpoints } from "./embeddings.ts";
import type { Endpoint } from "./endpoint.ts";
import { fileEndpoints } from "./files.ts";
import { modelFactEndpoints } from "./model-facts.ts";
import { rerankingEndpoints } from "./reranking.ts";
import { responsesEndpoints } from "./responses.ts";
import { vectorStoreEndpoints } from "./vector-stores.ts";

const ENDPOINTS: Endpoint[] = [
  ...rerankingEndpoints,
  ...embeddingEndpoints,
  ...modelFactEndpoints,
  ...responsesEndpoints,
  ...vectorStoreEndpoints,
  ...fileEndpoints,
  ...bedrockEndpoints,
  googleTokenEndpoint,
];

export function supportEndpoint(http: HttpRequest): { endpoint: Endpoint; ids: string[] } | undefined {
  const line = `${http.method} ${http.url.pathname}`;
  const endpoint = ENDPOINTS.find(({ route, when }) => route.test(line) && (when?.(http) ?? true));
  return endpoint && { endpoint, ids: endpoint.route.exec(line)?.slice(1) ?? [] };
}
