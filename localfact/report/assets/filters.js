// The search, the filters and the order. Each option of a menu is a name and a function.

const hasClaim = (test) => (response) => response.claims.some(test);
const hasLabel = (test) => (response) => reviewOf(response).labels.some(test);
const byMetric = (name) => (a, b) => (a.metrics[name] ?? Number.MAX_VALUE) - (b.metrics[name] ?? Number.MAX_VALUE);

function optionsOf(field, name = (value) => value) {
  const values = [...new Set(responses.map((one) => one[field]))].sort();
  return values.map((value) => [value === undefined ? "Not given" : name(value), (one) => one[field] === value]);
}

function isAgainstTheVerdict(response) {
  const review = reviewOf(response), opposite = { refuted: "true", supported: "false" };
  return [{ ...response, outcome: review.outcome }, ...review.claims].some(({ verdict, outcome }) => outcome && opposite[verdict] === outcome);
}

/** A filter that could leave nothing out is hidden. */
function fixedFilter(id, anything, options) {
  const used = options.filter(([, test]) => responses.some(test));
  byId(id).hidden = used.every(([, test]) => responses.every(test));
  return [[anything, () => true], ...used];
}

const MENUS = {
  verdict: fixedFilter("verdict", "Any verdict", [
    ...WORST_FIRST.map((verdict) => [WORDS.verdicts[verdict], (one) => one.verdict === verdict]),
    ["Has a claim that may be made up", hasClaim((claim) => claim.cause?.startsWith("not_in_"))],
    ["Has a claim that was not checked", hasClaim((claim) => claim.cause === "not_checked")],
    ["Has an error", (one) => one.error],
  ]),
  category: fixedFilter("category", "Any kind", optionsOf("category", (category) => WORDS.categories[category])),
  model: fixedFilter("model", "Any model", optionsOf("model")),
  file: fixedFilter("file", "Any file", optionsOf("file")),
  labelled: [
    ["Reviewed or not", () => true],
    ["Not reviewed yet", (one) => one.canLabel && !reviewOf(one).isFinished],
    ["Reviewed", (one) => reviewOf(one).isFinished],
    ["Reviewers disagree", (one) => reviewOf(one).disputed.length > 0],
    ["Confirmed wrong", (one) => reviewOf(one).outcome === "false"],
    ["Labelled against the verdict", isAgainstTheVerdict],
    ["Someone is unsure", hasLabel(({ label }) => label === "unsure")],
    ["Has a comment", hasLabel(({ comment }) => comment)],
  ],
  order: [
    ["Worst first", () => 0],
    ["In the file's order", (a, b) => a.position - b.position],
    ...[...new Set(responses.flatMap((one) => Object.keys(one.metrics)))].map((name) => [`Lowest ${name} first`, byMetric(name)]),
  ],
};
const FILTERS = Object.keys(MENUS).filter((id) => id !== "order");
for (const [id, options] of Object.entries(MENUS)) fill(byId(id), options.map(([name]) => element("option", { value: name }, name)));

const chosen = (id) => MENUS[id][byId(id).selectedIndex][1];
const folding = (text) => text.normalize("NFKC").toLowerCase();
const searchTexts = new Map();

function searchText(response) {
  if (!searchTexts.has(response)) {
    const { context: _, ...record } = recordOf(response);
    const fields = Object.values(record).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
    const ofClaims = response.claims.flatMap(({ text, reason, correction, evidence = [] }) =>
      [text, reason, correction, ...evidence.flatMap((one) => [one.text, one.title, one.source])]);
    searchTexts.set(response, folding([response.id, response.error?.message, response.unread, ...fields, ...ofClaims].join("\n")));
  }
  return searchTexts.get(response);
}

let searched = responses;

const keptBy = (ids) => ids.filter((id) => byId(id).selectedIndex).reduce((kept, id) => kept.filter(chosen(id)), searched);

/** The responses that the search and all the filters keep, in order. */
function filtered() {
  const words = folding(byId("search").value).split(/\s+/).filter(Boolean);
  searched = responses.filter((one) => words.every((word) => searchText(one).includes(word)));
  return keptBy(FILTERS).toSorted(chosen("order"));
}

/** Each option says how many responses it would show, with the search and the other filters as they are. */
function countOptions() {
  for (const id of FILTERS) {
    const kept = keptBy(FILTERS.filter((other) => other !== id));
    MENUS[id].forEach(([name, test], n) => {
      if (n) byId(id).options[n].text = `${name} (${figure(kept.filter(test).length)})`;
    });
  }
}
