export const tickets = [];

export function createTicket(title) {
  const ticket = { id: tickets.length + 1, title: String(title) };
  tickets.push(ticket);
  return { created: ticket.id };
}
