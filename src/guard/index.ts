export { loadPolicy } from "../policy/load-policy.ts";
