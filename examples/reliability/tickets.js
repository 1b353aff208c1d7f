/** One call to the ticket service. */
export async function tickets(method, path, body, headers) {
  const response = await fetch(`${process.env.TICKETS_URL}${path}`, {
    method,
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(5000),
  });
  if (!response.ok) throw new Error(`The ticket service answered ${response.status}.`);
  return response.json();
}
