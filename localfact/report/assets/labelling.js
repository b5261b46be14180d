// A card that can be labelled: its buttons, its comments, the other reviewers' labels, and the marking of text.

const CHOICES = { true: "True", false: "False", unsure: "Unsure" };
const SHOWN_ELSEWHERE = ["id", "model", "category", "prompt", "response", "context", "claims", "earlier"];

const timeOf = (time) => time && new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const reviewerOf = ({ reviewer }) => reviewer || "No name given";

/** The controls for one claim, marked text or whole answer. `show` renews them in place, so that they keep the focus. */
class Controls {
  constructor(response, item, question) {
    Object.assign(this, { response, item });
    const set = (change) => labels.set(response, item, change);
    this.choices = Object.entries(CHOICES).map(([label, name]) => [label, button(`.${label}`, () => this.choose(label), name)]);
    this.clear = button(".clear", () => this.choose(null), "Clear");
    // It may appear under the pointer between the two clicks of a double click.
    this.settle = button(".settle", ({ detail }) => detail < 2 && set({ final: true }), "Make mine final");
    this.comment = element("input.comment", {
      placeholder: "Comment", "aria-label": "Comment", dir: "auto", spellcheck: false, oninput: () => set({ comment: this.comment.value }),
    });
    this.others = element("div.others", {});
    this.node = element("div.labels", { role: "group", "aria-label": question },
      element("span.quiet", { "aria-hidden": true }, question), this.choices.map(([, node]) => node), this.clear, this.comment, this.others);
  }

  choose(label) {
    const mine = labels.mine(this.response, this.item);
    if ((mine?.label ?? null) !== label) labels.set(this.response, this.item, { label, final: false });
  }

  show() {
    const review = reviewOf(this.response), mine = labels.mine(this.response, this.item);
    const item = [review.whole, ...review.items].find(({ key }) => key === this.item.key);
    for (const [label, node] of this.choices) node.setAttribute("aria-pressed", mine?.label === label);
    this.clear.disabled = !mine?.label;
    this.settle.disabled = !["true", "false"].includes(mine?.label) || mine.final;
    if (document.activeElement !== this.comment) this.comment.value = mine?.comment ?? "";
    const said = ({ label, final, impliedBy }) => label
      && `${CHOICES[label]}${final ? " (final)" : ""}${impliedBy ? (impliedBy === WHOLE ? ", as the whole answer" : ", as marked in it") : ""}`;
    fill(this.others,
      item.labels.filter((one) => one.reviewer !== labels.reviewer || one.impliedBy || one.final).map((one) =>
        element("p", {}, element("b", {}, element("bdi", {}, reviewerOf(one))), ": ", joined([said(one), one.comment && `“${one.comment}”`, timeOf(one.time)]))),
      item.outcome === "disputed" && element("p.notice", {}, "The reviewers disagree. ", this.settle));
  }
}

class ReviewCard {
  constructor(response) {
    this.response = response;
    this.build();
  }

  build() {
    const { response } = this, record = recordOf(response);
    const others = Object.entries(record).filter(([name, value]) => !SHOWN_ELSEWHERE.includes(name) && value != null && value !== "");
    const figures = [
      response.score != null && `Score of the whole answer: ${response.score.toFixed(2)}`,
      ...Object.entries(response.metrics).map(([name, value]) => `${name} ${value.toFixed(2)}`),
      DATA.has_several_files && response.file,
    ];
    const { error, verdict, category, model, notes } = response;
    this.state = element("span.state", {});
    this.ofClaim = null;
    this.ofWhole = response.canLabel ? new Controls(response, { key: WHOLE }, "The whole answer is really:") : null;
    this.view = new Card({ ...record, error, verdict, category, model, notes, claims: reviewOf(response).items }, titleOf(response), {
      claim: (claim) => response.canLabel && (this.ofClaim = new Controls(response, claim, "This claim is really:")).node,
      onSelect: () => {
        this.isOnWhole = false;
        this.ofClaim?.show();
      },
      record: [
        others.length > 0 && folded("Other fields", () => fieldList(Object.fromEntries(others))),
        response.unread && folded("The row as it was read", () => fieldList(parseExactly(response.unread))),
        figures.some(Boolean) && element("p.fine", {}, joined(figures)),
        this.ofWhole?.node,
      ],
    });
    this.node = this.view.node;
    this.node.firstChild.append(this.state);
    this.show();
  }

  get claim() {
    return this.view.claims[this.view.selected];
  }

  /** Those that the keys work. */
  get controls() {
    return (!this.isOnWhole && this.ofClaim) || this.ofWhole;
  }

  select(key) {
    const number = this.view.claims.findIndex((claim) => claim.key === key);
    if (number >= 0) this.view.select(number);
    this.isOnWhole = key === WHOLE;
  }

  show() {
    const review = reviewOf(this.response), keys = (items) => items.map(({ key }) => key).join();
    if (keys(review.items) !== keys(this.view.claims)) return this.rebuild();
    for (const controls of [this.ofClaim, this.ofWhole]) controls?.show();
    review.items.forEach(({ outcome, labels: given }, number) => {
      const said = [outcome, given.some(({ comment }) => comment) && "comment"].filter(Boolean).join(", ");
      for (const name of ["data-label", "aria-description"]) {
        if (said) this.view.pins[number].setAttribute(name, said);
        else this.view.pins[number].removeAttribute(name);
      }
    });
    const isStarted = review.labels.length > 0;
    this.state.textContent = review.disputed.length ? "Reviewers disagree"
      : review.isFinished ? `Reviewed${{ true: ": right", false: ": wrong", unsure: ": unsure" }[review.outcome] ?? ""}`
        : isStarted && review.left.length ? `${count(review.left.length, "flagged claim")} left` : "";
  }

  /** For when text has been marked, or a mark has gone. */
  rebuild() {
    const { node, claim } = this, hadFocus = node.contains(document.activeElement);
    this.build();
    this.select(claim?.key);
    this.node.className = node.className;
    node.replaceWith(this.node);
    if (hadFocus) this.node.focus({ preventScroll: true });
  }

  /** The place in an answer of the text that is selected, without the space around it. */
  selectedPlace() {
    const range = getSelection().rangeCount > 0 && getSelection().getRangeAt(0);
    const [turn, answer] = [...this.view.answers].find(([, node]) => range && range.intersectsNode(node)) ?? [];
    if (!answer || !this.response.canLabel) return null;
    const offsetOf = (node, offset) => {
      const before = new Range();
      before.selectNodeContents(answer);
      const side = before.comparePoint(node, offset);
      if (side < 0) return 0;
      if (side === 0) before.setEnd(node, offset);
      const text = before.cloneContents();
      for (const pin of text.querySelectorAll(".pin")) pin.remove();
      return lengthOf(text.textContent);
    };
    const characters = Array.from(textOf(this.view.record, turn));
    let start = offsetOf(range.startContainer, range.startOffset), end = offsetOf(range.endContainer, range.endOffset);
    while (start < end && /\s/.test(characters[start])) start++;
    while (start < end && /\s/.test(characters[end - 1])) end--;
    return start < end ? { turn, start, end } : null;
  }

  markSelected() {
    const place = this.selectedPlace(), key = keyAt(place, this.response.claims);
    getSelection().removeAllRanges();
    labels.set(this.response, { ...place, key }, { label: "false", final: false });
    this.select(key);
  }
}
