import { randomBytes } from "node:crypto";
import { keysIn, modelEnvironment } from "../../../wire/apis.ts";
import type { HttpRequest } from "../../../wire/http.ts";
import { formsOfKey, type Surroundings } from "../../sandbox/index.ts";

/**
 * Any process on this machine can reach the model's port, so the app gets a token: as its key, and in its base URL for
 * clients that send no key. Returns the test for it.
 */
export function admitApp({ app, env }: Surroundings): (request: HttpRequest) => boolean {
  const token = `sk-cofferdam-${randomBytes(18).toString("hex")}`;
  const modelOrigin = `${app.values.modelOrigin}/${token}`;
  Object.assign(app.values, { modelOrigin, modelUrl: `${modelOrigin}/v1`, modelKey: token });
  Object.assign(env, modelEnvironment(modelOrigin, token));
  const forms = formsOfKey(token);
  return (request) =>
    [request.url.href, ...keysIn(request)].some((value) => forms.some((form) => value.includes(form)));
}
