// What the labels of one response come to: on each claim, on the text that reviewers marked, and on the whole.

const isFlagged = (claim) => claim.verdict !== "supported" && claim.verdict !== MARKED;
const isOpen = (outcome) => outcome === "unsure" || outcome === "disputed";
const overlap = (a, b) => a.turn === b.turn && a.start != null && b.start != null && a.start < b.end && b.start < a.end;

/** "true", "false", "disputed", "unsure" or undefined. Unsure is no vote, and a final word puts the others aside. */
function outcomeOf(labels) {
  const votes = labels.filter(({ label }) => label), final = votes.filter((vote) => vote.final);
  const said = new Set((final.length ? final : votes).map(({ label }) => label));
  return said.has("true") && said.has("false") ? "disputed" : ["true", "false", "unsure"].find((label) => said.has(label));
}

class Review {
  /** `items` are the claims, then the marked texts. Each, like `whole`, has its `labels` and their `outcome`. */
  constructor(response, labels) {
    this.labels = labels.filter(({ label, comment }) => label || comment);
    const on = (key) => this.labels.filter((label) => label.on === key);
    const places = new Map(this.labels.filter((label) => label.on === placeKey(label)).map((label) => [label.on, label]));
    const marked = [...places].map(([key, { turn, start, end }]) =>
      ({ key, turn, start, end, verdict: MARKED, text: textAt(recordOf(response), { turn, start, end }) }));

    // A reviewer who gave a claim no label of its own may have marked an error in it, or called the whole answer true.
    const errors = marked.flatMap(({ key }) => on(key)).filter(({ label }) => label === "false");
    // One with no time was given where only a chat's last turn was shown.
    const approvals = ({ turn }) => on(WHOLE).filter(({ label, time }) => label === "true" && (time || !turn));
    const decided = (item) => {
      const labels = on(item.key);
      for (const one of [...errors.filter((error) => item.verdict !== MARKED && overlap(error, item)), ...approvals(item)]) {
        if (labels.some(({ label, reviewer }) => label && reviewer === one.reviewer)) continue;
        labels.push({ label: one.label, reviewer: one.reviewer, time: one.time, impliedBy: one.on });
      }
      return { ...item, labels, outcome: outcomeOf(labels) };
    };
    this.claims = response.claims.map(decided);
    this.marked = marked.map(decided).sort((a, b) => a.start - b.start);
    this.items = [...this.claims, ...this.marked];
    this.whole = { key: WHOLE, labels: on(WHOLE), outcome: outcomeOf(on(WHOLE)) };

    const outcomes = [...this.items, this.whole].map(({ outcome }) => outcome);
    const isAllTrue = this.claims.length ? this.claims.every(({ outcome }) => outcome === "true") : this.whole.outcome === "true";
    this.outcome = ["false", "disputed", "unsure"].find((outcome) => outcomes.includes(outcome)) ?? (isAllTrue ? "true" : undefined);
    this.flagged = this.claims.filter(isFlagged);
    this.left = response.canLabel ? this.flagged.filter(({ outcome }) => !outcome) : [];
    this.disputed = [...this.items, this.whole].filter(({ outcome }) => outcome === "disputed");
    // With nothing flagged, it takes a word on the whole answer, or on all its claims.
    const wasRead = this.flagged.length || this.whole.outcome || (this.claims.length && this.claims.every(({ outcome }) => outcome));
    this.isFinished = Boolean(wasRead) && !this.left.length && !this.disputed.length;
  }
}
