import { chainlit } from "./chainlit.ts";
import { commandLine } from "./command-line.ts";
import { dockerfile, procfile } from "./declared.ts";
import type { Detector } from "./detector.ts";
import { django } from "./django.ts";
import { fastapi } from "./fastapi.ts";
import { flask } from "./flask.ts";
import { gradio } from "./gradio.ts";
import { langgraph } from "./langgraph.ts";
import { mastra } from "./mastra.ts";
import { next } from "./next.ts";
import { nodeServer } from "./node-server.ts";
import { otherServers } from "./other-servers.ts";
import { packageScripts } from "./package-scripts.ts";
import { pythonScripts } from "./python-scripts.ts";
import { streamlit } from "./streamlit.ts";

/** Where a project has several ways in, the earlier one is tried first. */
export const DETECTORS: Detector[] = [
  fastapi,
  flask,
  django,
  chainlit,
  streamlit,
  gradio,
  langgraph,
  mastra,
  next,
  packageScripts,
  procfile,
  nodeServer,
  otherServers,
  dockerfile,
  commandLine,
  pythonScripts,
];
