// What the keys do.

function stepResponse(step) {
  const card = cardInSight();
  if (!card || card !== current) return goTo(card ?? cards[0]);
  const number = matching.indexOf(card.response) + step;
  if (number >= 0 && number < matching.length) goTo(cardAt(number));
}

function stepClaim(step) {
  const card = cardInSight(), claims = card?.view.claims;
  if (card !== current || !claims?.length) return stepResponse(step);
  showClaim(card, claims.at((card.view.selected + step) % claims.length).key);
}

/** To the next flagged claim with no label, or disagreement, going round at the end. */
function stepFlagged() {
  const from = Math.max(0, matching.indexOf((cardInSight() ?? current ?? cards[0])?.response));
  const passed = current && current === cardInSight() && current.soughtAt >= 0 ? current.soughtAt : -1;
  for (let step = 0; step <= matching.length && matching.length; step++) {
    const number = (from + step) % matching.length, review = reviewOf(matching[number]), items = [...review.items, review.whole];
    const place = items.findIndex((item, n) => (step > 0 || n > passed) && (review.left.includes(item) || review.disputed.includes(item)));
    if (place < 0) continue;
    const card = cardAt(number);
    card.soughtAt = place;
    return goTo(card, items[place].key);
  }
}

/** Only on what the reviewer can see. Otherwise the key shows what the next one would act on. */
const withControls = (action) => () => {
  const card = cardInSight(), controls = card?.controls;
  if (card !== current || !card) return goTo(card ?? cards[0]);
  if (!controls) return;
  const shown = controls === card.ofWhole ? [controls.node] : [card.view.side.querySelector(".statement"), card.view.pins[card.view.selected]];
  if (shown.some(isInSight)) action(controls);
  else goTo(card, controls.item.key);
};

function markSelected() {
  const card = cards.find((one) => one.selectedPlace());
  if (!card) return;
  card.markSelected();
  makeCurrent(card);
  showClaim(card, card.claim.key);
}

const KEYS = {
  g: stepFlagged,
  j: () => stepResponse(1), k: () => stepResponse(-1),
  n: () => stepClaim(1), p: () => stepClaim(-1),
  t: withControls((controls) => controls.choose("true")),
  f: withControls((controls) => controls.choose("false")),
  u: withControls((controls) => controls.choose("unsure")),
  x: withControls((controls) => controls.choose(null)),
  c: withControls((controls) => controls.comment.focus()),
  m: markSelected,
  "/": () => byId("search").focus(),
};

addEventListener("keydown", (event) => {
  const { target, key, code } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches(".comment") && (key === "Enter" || key === "Escape")) target.closest(".card").focus({ preventScroll: true });
  if (!byId("use-keys").checked || target.matches("input:not([type=checkbox])") || byId("sign-off").matches(":popover-open")) return;
  // On a keyboard of another script, a key goes by its place.
  const name = (/^\p{L}$/u.test(key) && /\P{ASCII}/u.test(key) ? code.replace("Key", "") : key).toLowerCase();
  if (!Object.hasOwn(KEYS, name)) return;
  event.preventDefault();
  KEYS[name]();
});
