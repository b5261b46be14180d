// The list of responses: its pages, and the reviewer's place in it. One page of cards exists at a time.

const PAGE_SIZE = 20;
const SLIVER = 10; // pixels: too little of a thing to read it
const TYPING_PAUSE = 150; // milliseconds
const PLACE = `localfact.place.${location.pathname}`;

let matching = responses;
let page = 0;
let cards = [];
let current; // the card that the reviewer last went to

function showLabels() {
  for (const card of cards) card.show();
  countOptions();
  const total = (list, name) => list.reduce((sum, one) => sum + reviewOf(one)[name].length, 0);
  const left = total(matching, "left"), disputed = total(matching, "disputed");
  const elsewhere = total(responses, "left") - left;
  byId("left").textContent = [
    `${figure(left)} of ${count(total(matching, "flagged"), "flagged claim")} left${elsewhere ? ` (${figure(elsewhere)} more outside the filters)` : ""}`,
    disputed > 0 && count(disputed, "disagreement"),
  ].filter(Boolean).join(" · ");
  byId("next-flagged").disabled = !(left + disputed);
  byId("unsaved").hidden = !labels.atRisk;
}

function say(...sentences) {
  fill(byId("message"), sentences.map((sentence) => element("p", {}, sentence)), button("", () => say(), "Close")).hidden = !sentences.length;
}

// Pages

function showPage(number) {
  const pages = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  page = Math.min(Math.max(number, 0), pages - 1);
  const first = page * PAGE_SIZE;
  cards = matching.slice(first, first + PAGE_SIZE).map((one) => new ReviewCard(one));
  current = undefined;
  byId("cards").replaceChildren(...cards.map((card) => card.node));
  const range = pages > 1 ? `Showing ${figure(first + 1)} to ${figure(first + cards.length)} of ` : "";
  byId("shown").textContent = matching.length
    ? `${range}${count(matching.length, matching.length < responses.length ? "matching response" : "response")}.`
    : "No response matches. Clear the search or a filter.";
  Object.assign(byId("page"), { value: page + 1, max: pages });
  byId("page-count").textContent = `of ${figure(pages)}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page === pages - 1;
  byId("pages").hidden = pages === 1;
}

let typing;

function filter() {
  clearTimeout(typing);
  matching = filtered();
  showPage(0);
  showLabels();
  if (byId("responses").getBoundingClientRect().top < 0) byId("responses").scrollIntoView();
}

// The reviewer's place

function isInSight(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom - SLIVER > byId("progress").getBoundingClientRect().bottom && top + SLIVER < innerHeight;
}

const cardInSight = () => (current && isInSight(current.node) ? current : cards.find(({ node }) => isInSight(node)));

function makeCurrent(card) {
  current?.node.classList.remove("current");
  (current = card)?.node.classList.add("current");
}

/** The card of the response at this place among those that match. */
function cardAt(number) {
  if (Math.floor(number / PAGE_SIZE) !== page) showPage(Math.floor(number / PAGE_SIZE));
  return cards[number % PAGE_SIZE];
}

function goTo(card, key) {
  if (!card) return;
  makeCurrent(card);
  card.node.focus({ preventScroll: true });
  card.node.scrollIntoView({ block: "start" });
  if (key) showClaim(card, key);
}

function showClaim(card, key) {
  card.select(key);
  const node = key === WHOLE ? card.ofWhole.node : card.view.pins[card.view.selected];
  node.scrollIntoView({ block: "nearest" });
  if (key !== WHOLE) node.focus({ preventScroll: true });
}

function turnTo(number) {
  showPage(number);
  goTo(cards[0]);
}

function savePlace() {
  const card = cardInSight();
  const menus = Object.fromEntries(["search", ...Object.keys(MENUS)].map((id) => [id, byId(id).value]));
  const place = { key: card?.response.key, claim: card?.claim?.key, top: card?.node.getBoundingClientRect().top, isCurrent: card === current };
  sessionStorage.setItem(PLACE, JSON.stringify({ menus, page, ...place }));
}

function restorePlace() {
  const place = attempt(() => JSON.parse(sessionStorage.getItem(PLACE))) ?? { menus: {}, page: 0 };
  for (const [id, value] of Object.entries(place.menus)) {
    if (id === "search" || MENUS[id].some(([name]) => name === value)) byId(id).value = value;
  }
  matching = filtered();
  const number = matching.findIndex(({ key }) => key === place.key);
  showPage(number < 0 ? place.page : Math.floor(number / PAGE_SIZE));
  showLabels();
  const card = cards.find(({ response }) => response.key === place.key);
  if (!card) return place.key && goTo(cards[0]);
  card.select(place.claim);
  if (place.isCurrent) goTo(card);
  scrollBy(0, card.node.getBoundingClientRect().top - place.top);
}

/** A browser may forbid its storage; the place is then not kept. */
function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
