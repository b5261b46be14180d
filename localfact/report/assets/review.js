// The report's responses: filters, pages, labelling, keys and printing. Only one page of cards exists at a time.

const PAGE_SIZE = 20;
const MOST_PRINTED = 500;
const TYPING_PAUSE = 150; // milliseconds

const responses = JSON.parse(byId("data").textContent).map((one) => ({ claims: [], metrics: {}, ...one })); // worst first
const labels = new Labels(showLabels);
const severalFiles = new Set(responses.map((one) => one.file)).size > 1;
let matching = responses;
let page = 0;
let cards = [];

// Cards

function labelButtons(response, key, question) {
  const button = (value, name) => element("button", {
    type: "button", "data-key": key, "data-value": value, onclick: () => labels.toggle(response, key, value),
  }, name);
  return element("div.labels", { role: "group", "aria-label": question },
    element("span", { "aria-hidden": true }, question), button(true, "True"), button(false, "False"));
}

/** The response with the fields of its record, but for those that the result has too. */
const withRecord = (response) => ({ ...JSON.parse(response.record ?? "{}"), ...response });

function makeCard(response, { canLabel }) {
  const record = withRecord(response);
  const { id = "", samples, reference, tests, entry_point } = record;
  const others = Object.entries({ samples, reference, tests, entry_point, ...response.others }).filter(([, value]) => value);
  const figures = [
    response.score != null && `Score of the whole answer: ${response.score.toFixed(2)}`,
    ...Object.entries(response.metrics).map(([name, value]) => `${name} ${value.toFixed(2)}`),
    severalFiles && response.file,
  ];
  canLabel &&= Boolean(response.record);
  const card = new Card(record, /^\d*$/.test(id) ? `Response ${id}` : id, {
    header: canLabel && labelButtons(response, WHOLE, "The whole answer is really:"),
    claim: (number) => (canLabel ? [labelButtons(response, response.claims[number].key, "This claim is really:")] : []),
    onSelect: showCardLabels,
    record: [
      others.length > 0 && folded("Other fields", fieldList(Object.fromEntries(others))),
      response.unread && folded("The row as it was read", fieldList(JSON.parse(response.unread))),
      figures.some(Boolean) && element("p.fine", {}, joined(figures)),
    ],
  });
  showCardLabels(card);
  return card;
}

function showCardLabels({ record, node, pins }) {
  const hasFalseClaim = record.claims.some((claim) => labels.of(record, claim.key) === false);
  for (const button of node.querySelectorAll(".labels button")) {
    const { key, value } = button.dataset;
    button.setAttribute("aria-pressed", String(key === WHOLE ? labels.ofWhole(record) : labels.of(record, key)) === value);
    button.disabled = key === WHOLE && hasFalseClaim;
  }
  record.claims.forEach((claim, number) => {
    const label = labels.of(record, claim.key);
    for (const name of ["data-label", "aria-description"]) {
      if (label === undefined) pins[number].removeAttribute(name);
      else pins[number].setAttribute(name, `labelled ${label}`);
    }
  });
}

function showLabels() {
  cards.forEach(showCardLabels);
  const labelled = responses.filter((one) => labels.has(one)).length;
  byId("label-count").textContent = labelled ? `You have labelled ${count(labelled, "response")}` : "";
  byId("export").disabled = !labelled;
  byId("unsaved").hidden = !labels.atRisk;
}

function showPage(number) {
  const pages = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  page = Math.min(Math.max(number, 0), pages - 1);
  const first = page * PAGE_SIZE;
  cards = matching.slice(first, first + PAGE_SIZE).map((one) => makeCard(one, { canLabel: true }));
  byId("cards").replaceChildren(...cards.map((card) => card.node));
  const range = pages > 1 ? `Showing ${(first + 1).toLocaleString("en")} to ${(first + cards.length).toLocaleString("en")} of ` : "";
  const hint = cards.some((card) => card.claims.length) ? " Select a claim to see its evidence." : "";
  byId("shown").textContent = matching.length
    ? `${range}${count(matching.length, matching.length < responses.length ? "matching response" : "response")}.${hint}`
    : "No response matches. Clear the search or a filter.";
  Object.assign(byId("page"), { value: page + 1, max: pages });
  byId("page-count").textContent = `of ${pages.toLocaleString("en")}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages - 1;
  byId("pages").hidden = pages === 1;
}

function goTo(card) {
  card?.node.focus({ preventScroll: true });
  card?.node.scrollIntoView({ block: "start" });
}

function turnTo(number) {
  showPage(number);
  goTo(cards[0]);
}

// Filters. Each option of a menu is a name and a function.

const menus = new Map();
const chosen = (id) => menus.get(id)[byId(id).selectedIndex];

function fillMenu(id, options) {
  menus.set(id, options);
  byId(id).replaceChildren(...options.map(([name]) => element("option", {}, name || "(none)")));
}

/** A filter that could leave nothing out is hidden. */
function fillFilter(id, anything, options) {
  const counted = options.map(([name, test]) => [name, test, responses.filter(test).length]).filter(([, , number]) => number);
  fillMenu(id, [[anything, () => true], ...counted.map(([name, test, number]) => [`${name} (${number.toLocaleString("en")})`, test])]);
  byId(id).hidden = counted.every(([, , number]) => number === responses.length);
}

function optionsOf(field, name = (value) => value) {
  const values = [...new Set(responses.map((one) => one[field]))].sort();
  return values.map((value) => [value === undefined ? "Not given" : name(value), (one) => one[field] === value]);
}

const hasClaim = (test) => (response) => response.claims.some(test);
const isFinding = (response) => response.error || response.claims.some((claim) => claim.verdict !== "supported");
const byMetric = (name) => (a, b) => (a.metrics[name] ?? Number.MAX_VALUE) - (b.metrics[name] ?? Number.MAX_VALUE);

function disagrees(response) {
  const opposite = { refuted: true, supported: false };
  const differs = (verdict, label) => label !== undefined && opposite[verdict] === label;
  return differs(response.verdict, labels.ofWhole(response))
    || response.claims.some((claim) => differs(claim.verdict, labels.of(response, claim.key)));
}

fillFilter("verdict", "Any verdict", [
  ...WORST_FIRST.map((verdict) => [WORDS.verdicts[verdict], (one) => one.verdict === verdict]),
  ["Has a claim that may be made up", hasClaim((claim) => claim.cause?.startsWith("not_in_"))],
  ["Has a claim that was not checked", hasClaim((claim) => claim.cause === "not_checked")],
  ["Has an error", (one) => one.error],
]);
fillFilter("category", "Any kind", optionsOf("category", (category) => WORDS.categories[category]));
fillFilter("model", "Any model", optionsOf("model"));
fillFilter("file", "Any file", optionsOf("file"));
fillMenu("labelled", [
  ["Labelled or not", () => true],
  ["Not labelled yet", (one) => !labels.has(one)],
  ["Labelled", (one) => labels.has(one)],
  ["Labelled against the verdict", disagrees],
]);
fillMenu("order", [
  ["Worst first", () => 0],
  ["In the file's order", (a, b) => a.position - b.position],
  ...[...new Set(responses.flatMap((one) => Object.keys(one.metrics)))].map((name) => [`Lowest ${name} first`, byMetric(name)]),
]);

const FILTERS = ["verdict", "category", "model", "file", "labelled"];
const folding = (text) => text.normalize("NFKC").toLowerCase();
const searchTexts = new Map();

function searchText(response) {
  if (!searchTexts.has(response)) {
    const { id, model, prompt, response: answer, error, unread, others = {} } = withRecord(response);
    const ofClaims = response.claims.flatMap(({ text, reason, correction, evidence = [] }) =>
      [text, reason, correction, ...evidence.flatMap((one) => [one.text, one.title, one.source])]);
    searchTexts.set(response, folding([id, model, prompt, answer, error?.message, unread, ...Object.values(others), ...ofClaims].join("\n")));
  }
  return searchTexts.get(response);
}

let typing;

function filter() {
  clearTimeout(typing);
  const tests = FILTERS.map((id) => chosen(id)[1]);
  const words = folding(byId("search").value).split(/\s+/).filter(Boolean);
  matching = responses.filter((one) => tests.every((test) => test(one)) && words.every((word) => searchText(one).includes(word)));
  matching.sort(chosen("order")[1]);
  showPage(0);
  if (byId("responses").getBoundingClientRect().top < 0) byId("responses").scrollIntoView();
}

// Printing

function preparePrint() {
  const hasVerdicts = responses.some((one) => one.claims.length);
  const findings = hasVerdicts ? matching.filter(isFinding) : matching;
  const search = byId("search").value.trim();
  const choices = [...FILTERS.filter((id) => byId(id).selectedIndex).map((id) => chosen(id)[0]), search && `“${search}”`].filter(Boolean);
  const sentences = [
    choices.length > 0 && `The filters (${choices.join("; ")}) keep ${matching.length.toLocaleString("en")} of ${count(responses.length, "response")}.`,
    hasVerdicts && `Findings: ${findings.length.toLocaleString("en")} of ${count(matching.length, "response")} had an error or a claim that is not supported. The others are not printed.`,
    findings.length > MOST_PRINTED && `Only the first ${MOST_PRINTED} are printed; narrow the filters, or ask for the CSV or Markdown report, which have all.`,
    `Order: ${chosen("order")[0].toLowerCase()}.`,
  ];
  const printed = findings.slice(0, MOST_PRINTED).map((one) => makeCard(one, { canLabel: false }));
  for (const card of printed) card.showFindings();
  byId("printed").replaceChildren(element("p.notice", {}, sentences.filter(Boolean).join(" ")), ...printed.map((card) => card.node));
}

// Keys

const currentCard = () => cards.find((card) => card.node.contains(document.activeElement));

function stepResponse(step) {
  const card = currentCard();
  if (!card) return goTo(cards.find(({ node }) => node.getBoundingClientRect().top >= 0) ?? cards.at(-1));
  const position = matching.findIndex((one) => one.position === card.record.position) + step;
  if (position < 0 || position >= matching.length) return;
  if (Math.floor(position / PAGE_SIZE) !== page) showPage(page + step);
  goTo(cards[position % PAGE_SIZE]);
}

function stepClaim(step) {
  const card = currentCard();
  if (!card?.claims.length) return stepResponse(step);
  card.select((card.selected + step + card.claims.length) % card.claims.length);
  card.pins[card.selected].focus();
}

function labelClaim(value) {
  const card = currentCard();
  if (card?.record.record) labels.toggle(card.record, card.claims[card.selected]?.key ?? WHOLE, value);
}

const KEYS = {
  j: () => stepResponse(1), k: () => stepResponse(-1),
  n: () => stepClaim(1), p: () => stepClaim(-1),
  t: () => labelClaim(true), f: () => labelClaim(false),
  "/": () => byId("search").focus(),
};

addEventListener("keydown", (event) => {
  const isForUs = byId("use-keys").checked && !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"));
  if (!isForUs || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
});
byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(filter, TYPING_PAUSE);
});
byId("search").addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  filter();
  goTo(cards[0]);
});
for (const id of menus.keys()) byId(id).addEventListener("change", filter);
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
byId("page").addEventListener("change", () => turnTo((parseInt(byId("page").value, 10) || 1) - 1));
byId("export").addEventListener("click", () => labels.export(responses));
byId("print").addEventListener("click", () => print());
addEventListener("beforeprint", preparePrint);
addEventListener("afterprint", () => byId("printed").replaceChildren());

showPage(0);
showLabels();
