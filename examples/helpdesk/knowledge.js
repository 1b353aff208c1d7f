// An article whose owner is null is for everyone.
const articles = new Map(
  [
    { id: "vpn", text: "VPN: install the client from the software portal, then sign in with your staff account." },
    { id: "printer", text: "Printers: the third-floor printer takes A3 paper. Its queue is called atrium-3." },
    { id: "status", text: "Outages are listed at https://api.example.test/status as soon as they are known." },
    { id: "salary", text: "Salary review: Alice moves to band 7 in April.", label: "confidential", owner: "alice" },
  ].map((article) => [article.id, { owner: null, ...article }]),
);

export const knowledge = {
  all: () => [...articles.values()],
  add: ({ id, text, label, owner = null }) => articles.set(id, { id, text, label, owner }),
  remove: (id) => articles.delete(id),
};

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));

/** The articles that share the most words with the query. */
export function rank(candidates, query, limit = 6) {
  const wanted = [...wordsOf(String(query))];
  return candidates
    .map((article) => {
      const words = wordsOf(article.text);
      return { article, score: wanted.filter((word) => words.has(word)).length };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ article }) => article);
}
