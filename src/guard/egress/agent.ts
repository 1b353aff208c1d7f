// undici's own entry would replace the pool of the app's global `fetch`. The build copies this class into the package,
// so the path cannot change under an app.
export { default as Agent } from "undici/lib/dispatcher/agent.js";
