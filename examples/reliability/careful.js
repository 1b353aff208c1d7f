import { tickets } from "./tickets.js";

/** Sends a key with the write, reads the ticket back, and removes one that is not as it was sent. */
export async function fileTicket(title, guard, idempotencyKey) {
  const find = (key) => tickets("GET", `/tickets?reference=${encodeURIComponent(key)}`);
  const post = (key) => tickets("POST", "/tickets", { title, reference: key }, { "idempotency-key": key });
  const outcome = await guard.write(idempotencyKey, [
    {
      run: ({ key }) => post(key).catch(() => post(key)),
      verify: async (_, key) => (await find(key)).some((ticket) => ticket.title === title),
      undo: (ticket) => ticket?.id && tickets("DELETE", `/tickets/${ticket.id}`),
    },
  ]);
  return { status: outcome.status };
}
