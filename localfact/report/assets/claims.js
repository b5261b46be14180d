// A response with its claims highlighted, beside the selected claim's evidence. The report and the paste page share it.
// Checked text enters the page only as text nodes, through `element`.

const byId = (id) => document.getElementById(id);
const WORDS = JSON.parse(byId("words").textContent);
const WORST_FIRST = Object.keys(WORDS.verdicts);
const ROUTINE_NOTES = ["not_a_claim", "not_computed", "target", "drawn_sample"]; // folded away
const LONG_TEXT = 600; // characters, beyond which a text other than the answer scrolls in a box

/** `spec` is a tag and its classes, as in "p.quiet". Children that are null, false or empty are left out. */
function element(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const severity = (claim) => WORST_FIRST.indexOf(claim.verdict);
const isPlaced = ({ start, end }, length) => start != null && start >= 0 && start < end && end <= length;
const badge = (verdict) => element(`span.badge.${verdict}`, {},
  element("span", { "aria-hidden": true }, `${WORDS.signs[verdict]} `), WORDS.verdicts[verdict]);
const titled = (title, ...content) => element("div", {}, element("h4", {}, title), content);
const folded = (title, ...content) => element("details", {}, element("summary", {}, title), content);
const noteLine = ({ code, message }) => element("p.fine", {}, `Note (${code.replaceAll("_", " ")}): `, element("bdi", {}, message));
const joined = (parts) => parts.filter(Boolean).map((part, n) => [n > 0 && " · ", element("bdi", {}, part)]);

function quoted(value) {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return text.length > LONG_TEXT
    ? element("div.text.excerpt", { dir: "auto", tabindex: 0 }, text)
    : element("div.text", { dir: "auto" }, text);
}

function fieldList(fields) {
  const plainly = (value) => (Array.isArray(value) && value.every((one) => typeof one === "string") ? value.join("\n") : value);
  return element("dl.fields", {}, Object.entries(fields).map(([name, value]) => [
    element("dt", {}, name.replaceAll("_", " ")),
    element("dd", {}, quoted(plainly(value ?? "none"))),
  ]));
}

function verdictCounts(claims) {
  return WORST_FIRST.map((verdict) => [claims.filter((claim) => claim.verdict === verdict).length, verdict])
    .filter(([number]) => number)
    .map(([number, verdict]) => `${number} ${verdict === "error" ? "failed" : verdict}`)
    .join(", ");
}

function scoreSentence({ score, calibrated }) {
  if (score == null) return "";
  return calibrated
    ? ` Estimated chance that it holds: ${Math.min(99, Math.max(1, Math.round(100 * score)))}%.`
    : ` Score: ${score.toFixed(2)} out of 1.`;
}

function claimDetail(claim, number, total) {
  const evidence = (claim.evidence ?? []).map((one) => element("figure.evidence", {},
    element("blockquote", {}, quoted(one.text)),
    element("figcaption", {}, joined([WORDS.stances[one.stance], one.title, one.section, one.source, one.date]))));
  const statement = quoted(claim.text);
  statement.classList.add(claim.category === "code" ? "code" : "statement");
  return element("div.claim.stack", {},
    element("header", {}, element("span.caption", {}, `Claim ${number + 1} of ${total}`), badge(claim.verdict),
      claim.cause && element("span.fine", {}, WORDS.causes[claim.cause])),
    statement,
    quoted(claim.reason),
    claim.correction && element("div.correction", {}, titled("Suggested correction", quoted(claim.correction))),
    evidence.length > 0 && titled("Evidence", element("div.stack", {}, evidence)),
    element("p.fine", {}, `${WORDS.methods[claim.method]}.${claim.method === "none" ? "" : scoreSentence(claim)}`),
    Object.keys(claim.details ?? {}).length > 0 && folded("Details", fieldList(claim.details)));
}

/** One response. `record` is a result, with its `prompt`, `response` and `context` at the top level. */
class Card {
  /** `extras` may add nodes to the `header`, the `record` and each `claim(number)`, and may listen `onSelect(card)`. */
  constructor(record, title, extras = {}) {
    this.record = record;
    this.extras = extras;
    this.claims = record.claims ?? [];
    this.pins = this.claims.map((claim, number) => this.pin(claim, number));
    this.marks = [];
    this.side = element("div.side", { role: "group", "aria-label": "Selected claim" });
    this.node = element("article.card.panel", { tabindex: -1 },
      element("header", {}, record.verdict && badge(record.verdict), element("h3", {}, element("bdi", {}, title)),
        element("span.quiet", {}, joined([record.model, WORDS.categories[record.category], verdictCounts(this.claims)])),
        extras.header),
      element("div.columns", {}, this.mainColumn(), this.claims.length > 0 && this.side));
    const worst = this.claims.reduce((a, b) => ((severity(b) - severity(a) || b.score - a.score) < 0 ? b : a), this.claims[0]);
    if (worst) this.select(this.claims.indexOf(worst));
  }

  mainColumn() {
    const { prompt, response, context, error, notes = [], category } = this.record;
    const answer = element(`div.text.answer${category === "code" ? ".code" : ""}`, { dir: "auto" }, this.highlighted(response ?? ""));
    const unplaced = this.claims.map((claim, n) => !answer.contains(this.pins[n]) && element("p", {}, this.pins[n], " ", element("bdi", {}, claim.text)));
    const routine = notes.filter((note) => ROUTINE_NOTES.includes(note.code));
    return element("div.stack", {},
      error && element("p.notice", {}, error.line && `Line ${error.line} of the input: `, error.message),
      prompt && titled("Question", quoted(prompt)),
      response != null && titled("Answer", answer, response.trim() === "" && element("p.quiet", {}, "The answer is empty.")),
      unplaced.some(Boolean) && titled("Claims with no place in the text", unplaced),
      notes.filter((note) => !routine.includes(note)).map(noteLine),
      routine.length > 0 && folded(count(routine.length, "note"), routine.map(noteLine)),
      context && folded("Source text", quoted(context)),
      this.extras.record);
  }

  pin(claim, number) {
    return element(`button.pin.${claim.verdict}`, {
      type: "button",
      "aria-label": `Claim ${number + 1}: ${WORDS.verdicts[claim.verdict]}`,
      onclick: () => this.select(number),
    }, `${WORDS.signs[claim.verdict]} ${number + 1}`);
  }

  /** Claims may overlap, so the text is cut at every edge, and each piece takes its worst claim's look. */
  highlighted(response) {
    const characters = Array.from(response); // offsets count code points
    const placed = this.claims.map(({ start, end }, number) => ({ start, end, number }))
      .filter((claim) => isPlaced(claim, characters.length));
    const edges = [...new Set([0, characters.length, ...placed.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
    return edges.slice(1).map((end, n) => {
      const text = characters.slice(edges[n], end).join("");
      const covering = placed.filter((claim) => claim.start < end && end <= claim.end);
      if (!covering.length) return text;
      const numbers = covering.map(({ number }) => number).sort((a, b) => severity(this.claims[a]) - severity(this.claims[b]));
      const mark = element(`mark.${this.claims[numbers[0]].verdict}`, {
        // Clicking again goes on to the next claim that lies here.
        onclick: () => this.select(numbers[(numbers.indexOf(this.selected) + 1) % numbers.length]),
      }, text);
      this.marks.push({ mark, numbers });
      return [mark, covering.filter((claim) => claim.end === end).map(({ number }) => this.pins[number])];
    });
  }

  select(number) {
    this.selected = number;
    this.pins.forEach((pin, n) => pin.setAttribute("aria-pressed", n === number));
    for (const { mark, numbers } of this.marks) mark.classList.toggle("selected", numbers.includes(number));
    const detail = claimDetail(this.claims[number], number, this.claims.length);
    detail.append(...(this.extras.claim?.(number) ?? []));
    // A screen reader reads out a change of claim, but not every card as it appears.
    if (this.side.isConnected) this.side.setAttribute("aria-live", "polite");
    this.side.replaceChildren(detail);
    this.extras.onSelect?.(this);
  }

  /** For paper, where nothing can be selected. */
  showFindings() {
    this.side.replaceChildren(...this.claims.flatMap((claim, n) => (claim.verdict === "supported" ? [] : claimDetail(claim, n, this.claims.length))));
    for (const pin of this.pins) pin.removeAttribute("aria-pressed");
    for (const { mark } of this.marks) mark.classList.remove("selected");
  }
}
