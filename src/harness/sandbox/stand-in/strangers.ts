import { keysIn } from "../../../wire/apis.ts";
import type { HttpRequest } from "../../../wire/http.ts";
import { formsOfKey } from "../model/cloud-credentials.ts";
import { DUMMY_KEY } from "../model/dummy-key.ts";

/**
 * Any program on this machine can reach the model's port, and must not be able to move a script on or offer a tool.
 * A call is the app's if it bears a run's mark, or the key that we gave it, or the key (or lack of one) of a marked call.
 */
export function createStrangerTest(): (http: HttpRequest, isMarked: boolean) => boolean {
  const keysOfApp = new Set(formsOfKey(DUMMY_KEY));
  return (http, isMarked) => {
    const [key = ""] = keysIn(http);
    if (isMarked) keysOfApp.add(key);
    return !keysOfApp.has(key);
  };
}
