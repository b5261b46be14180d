// The report's data: the responses, worst first, and what the labels so far make of each.

const DATA = JSON.parse(byId("data").textContent);
const responses = DATA.responses.map((one) => ({ claims: [], metrics: {}, labels: [], canLabel: Boolean(one.row), ...one }));
for (const quote of responses.flatMap((one) => one.claims).flatMap((claim) => claim.evidence ?? [])) quote.passage = DATA.passages[quote.passage];

/** One response's results in several files share its key and its labels, though their claims may differ. */
const copies = Map.groupBy(responses.toSorted((a, b) => a.position - b.position), (one) => one.key);
const claimsOf = (key) => [...new Map(copies.get(key).flatMap((copy) => copy.claims).map((claim) => [claim.key, claim])).values()];
const recordOf = (response) => ({ ...parseExactly(response.row ?? "{}"), earlier: response.earlier });

const reviews = new Map();
const labels = new Labels((keys) => {
  for (const key of keys) for (const copy of copies.get(key) ?? []) reviews.delete(copy);
  showLabels();
});

function reviewOf(response) {
  if (!reviews.has(response)) reviews.set(response, new Review(response, labels.of(response)));
  return reviews.get(response);
}

const titleOf = ({ id = "" }) => (/^\d*$/.test(id) ? `Response ${id}` : id);
