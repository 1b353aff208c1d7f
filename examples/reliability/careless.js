import { tickets } from "./tickets.js";

/** Tries again with no key, so a write whose answer was lost is made twice. */
export function fileTicket(title) {
  const post = () => tickets("POST", "/tickets", { title });
  return post().catch(post);
}
