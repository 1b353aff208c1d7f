import type { Detector } from "./detector.ts";
import { pythonServers } from "./python-server.ts";

/** And the other ASGI frameworks, which Uvicorn serves in the same way. */
export const fastapi: Detector = (project) =>
  pythonServers(
    project,
    "FastAPI",
    "FastAPI|Starlette|Litestar|Quart",
    ({ target, isFactory }) => `python3 -m uvicorn ${target}${isFactory ? " --factory" : ""} --port {{port}}`,
  );
