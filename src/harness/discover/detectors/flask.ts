import type { Detector } from "./detector.ts";
import { pythonServers } from "./python-server.ts";

export const flask: Detector = (project) =>
  pythonServers(
    project,
    "Flask",
    "Flask",
    ({ target }) => `python3 -m flask --app ${target} run --port {{port}} --no-reload`,
  );
