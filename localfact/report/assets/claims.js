// A response with its claims highlighted, beside the selected claim's evidence. The report and the paste page share it.

const WORST_FIRST = Object.keys(WORDS.verdicts);
const ROUTINE_NOTES = ["not_a_claim", "not_computed", "target", "drawn_sample"]; // folded away
const MARKED = "marked"; // the verdict of text that is no claim of ours, but that a reviewer marked

const severity = (claim) => WORST_FIRST.indexOf(claim.verdict);
const isPlaced = ({ start, end }, length) => start != null && start >= 0 && start < end && end <= length;
const nameOf = (verdict) => WORDS.verdicts[verdict] ?? "Marked by a reviewer";
const signOf = (verdict) => WORDS.signs[verdict] ?? "✎";
const badge = (verdict) => element(`span.badge.${verdict}`, {}, element("span", { "aria-hidden": true }, `${signOf(verdict)} `), nameOf(verdict));
const noteLine = ({ code, message }) => element("p.fine", {}, `Note (${code.replaceAll("_", " ")}): `, element("bdi", {}, message));
/** `turn` numbers an earlier answer of a chat; with none, it is the response. */
const textOf = (record, turn) => (turn ? record.earlier?.[turn - 1]?.response : record.response) ?? "";
const textAt = (record, { turn, start, end }) => Array.from(textOf(record, turn)).slice(start, end).join("");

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

function placeOf(claim) {
  const place = claim.details?.place ?? {};
  return ["turn", "page", "section", "paragraph", "line"].filter((name) => place[name])
    .map((name) => (name === "section" ? place.section : `${name} ${place[name]}`)).join(", ");
}

function claimDetail(claim, caption, record) {
  const evidence = evidenceOf(claim, record);
  const { read_as: readAs, place: _, doubtful_at: doubtful, ...details } = claim.details ?? {};
  const statement = quoted(claim.text);
  if (doubtful) {
    const [characters, [start, end]] = [Array.from(claim.text), doubtful];
    const [before, words, after] = [[0, start], [start, end], [end]].map((part) => characters.slice(...part).join(""));
    statement.replaceChildren(before, element(`span.doubtful.${claim.verdict}`, { title: "Most in doubt" }, words), after);
  }
  statement.classList.add("statement", claim.category === "code" ? "code" : "strong");
  return element("div.claim.stack", {},
    element("header", {}, element("span.caption", {}, caption), badge(claim.verdict),
      element("span.fine", {}, joined([WORDS.causes[claim.cause], placeOf(claim)]))),
    statement,
    claim.reason && quoted(claim.reason),
    evidence.length > 0 && titled("Evidence", element("div.stack", {}, evidence)),
    claim.correction && element("div.correction", {}, titled("Suggested correction", quoted(claim.correction))),
    readAs && readAs !== claim.text && element("p.fine", {}, "Read as: ", element("bdi", {}, readAs)),
    claim.method && element("p.fine", {}, `${WORDS.methods[claim.method]}.${claim.method === "none" ? "" : scoreSentence(claim)}`),
    Object.keys(details).length > 0 && folded("Details", () => fieldList(details)));
}

/** One response. `record` is a result, with the fields of its input at the top level. */
class Card {
  answers = new Map(); // each answer's node, by its turn
  marks = [];

  /** `extras` may add nodes to the `record` and to each `claim(claim)`, and may listen `onSelect(card)`. */
  constructor(record, title, extras = {}) {
    this.record = record;
    this.extras = extras;
    this.claims = record.claims ?? [];
    this.pins = this.claims.map((claim, number) => this.pin(claim, number));
    this.side = element("div.side", { role: "group", "aria-label": "Selected claim" });
    this.node = element("article.card.panel", { tabindex: -1 },
      element("header", {}, record.verdict && badge(record.verdict), element("h3", {}, element("bdi", {}, title)),
        element("span.quiet", {}, joined([record.model, WORDS.categories[record.category], verdictCounts(this.claims)]))),
      element("div.columns", {}, this.mainColumn(), this.claims.length > 0 && this.side));
    const worst = this.claims.reduce((a, b) => ((severity(b) - severity(a) || b.score - a.score) < 0 ? b : a), this.claims[0]);
    if (worst) this.select(this.claims.indexOf(worst));
  }

  mainColumn() {
    const { context, error, earlier = [], notes = [] } = this.record;
    const exchanges = [...earlier.map((one, n) => this.exchange(one, n + 1)), this.exchange(this.record)];
    const unplaced = this.claims.map((claim, n) => !this.pins[n].parentNode && element("p", {}, this.pins[n], " ", element("bdi", {}, claim.text)));
    const routine = notes.filter((note) => ROUTINE_NOTES.includes(note.code));
    return element("div.stack", {},
      error && element("p.notice", {}, error.line && `Line ${error.line} of the input: `, error.message),
      exchanges,
      unplaced.some(Boolean) && titled("Claims with no place in the text", unplaced),
      notes.filter((note) => !routine.includes(note)).map(noteLine),
      routine.length > 0 && folded(count(routine.length, "note"), () => routine.map(noteLine)),
      context && folded("Source text", () => new Source(context, "context", []).box),
      this.extras.record);
  }

  exchange({ prompt, response }, turn) {
    const turns = this.record.earlier?.length;
    const answer = element(`div.text.answer${this.record.category === "code" ? ".code" : ""}`, { dir: "auto" }, this.highlighted(turn));
    this.answers.set(turn, answer);
    return [
      prompt && titled("Question", quoted(prompt)),
      response != null && titled(turns ? `Answer, turn ${turn ?? turns + 1}` : "Answer", answer,
        response.trim() === "" && element("p.quiet", {}, "The answer is empty.")),
    ];
  }

  pin(claim, number) {
    const isMarked = claim.verdict === MARKED;
    const pin = button(`.pin.${claim.verdict}`, () => this.select(number), signOf(claim.verdict), !isMarked && ` ${number + 1}`);
    pin.setAttribute("aria-label", isMarked ? nameOf(MARKED) : `Claim ${number + 1}: ${nameOf(claim.verdict)}`);
    return pin;
  }

  /** Claims may overlap, so each piece of the text takes its worst claim's look. */
  highlighted(turn) {
    const characters = Array.from(textOf(this.record, turn));
    const placed = this.claims.map((claim, number) => ({ ...claim, number }))
      .filter((claim) => claim.turn === turn && isPlaced(claim, characters.length));
    return pieces(characters, placed).map(({ text, end, covering }) => {
      if (!covering.length) return text;
      const numbers = covering.toSorted((a, b) => severity(a) - severity(b)).map(({ number }) => number);
      const mark = element(`mark.${this.claims[numbers[0]].verdict}`, {
        // Clicking again goes on to the next claim that lies here.
        onclick: () => this.select(numbers[(numbers.indexOf(this.selected) + 1) % numbers.length]),
      }, text);
      this.marks.push({ mark, numbers });
      return [mark, covering.filter((claim) => claim.end === end).map(({ number }) => this.pins[number])];
    });
  }

  select(number) {
    const claim = this.claims[number], total = this.claims.filter((one) => one.verdict !== MARKED).length;
    this.selected = number;
    this.pins.forEach((pin, n) => pin.setAttribute("aria-pressed", n === number));
    for (const { mark, numbers } of this.marks) mark.classList.toggle("selected", numbers.includes(number));
    // A screen reader reads out a change of claim, but not every card as it appears.
    if (this.side.isConnected) this.side.setAttribute("aria-live", "polite");
    fill(this.side, claimDetail(claim, number < total && `Claim ${number + 1} of ${total}`, this.record), this.extras.claim?.(claim));
    this.side.scrollTop = 0;
    this.extras.onSelect?.(this);
  }
}
