// The sign-off sheet: the figures before and after review, and the confirmed errors. It covers the whole report.

const LONGEST_FINDING = 240; // characters
const BY_VERDICT = { supported: "right", refuted: "wrong" };
const BY_OUTCOME = { true: "right", false: "wrong" };

const before = ({ verdict }) => BY_VERDICT[verdict] ?? "undecided";
const after = (item) => (item.outcome ? BY_OUTCOME[item.outcome] ?? "undecided" : before(item));
const isFact = (claim) => claim.category !== "consistency";
const isIncomplete = ({ error, claims }) => error || claims.some(({ cause }) => cause === "not_checked");
const isTelling = ({ verdict, cause }) => verdict === "refuted" || cause === "not_in_catalogue"; // its reason
const clipped = (text) => (lengthOf(text) > LONGEST_FINDING ? `${Array.from(text).slice(0, LONGEST_FINDING).join("")}…` : text);

/** As `percent` in wording.py. */
function percent(part, total) {
  const share = part === 0 || part === total ? part / total : Math.min(0.999, Math.max(0.001, part / total));
  return total ? share.toLocaleString("en", { style: "percent", minimumFractionDigits: 1, roundingMode: "halfEven" }) : "n/a";
}

/** What one response adds to the figures. Before review, that is as factuality.py counts. */
function standing(response) {
  const review = reviewOf(response), facts = review.claims.filter(isFact);
  const added = review.marked.filter((mark) => mark.outcome !== "true" && mark.outcome && !facts.some((claim) => overlap(claim, mark)));
  const claims = [...facts, ...added].map(after);
  const isCounted = response.verdict !== "no_claims" && (facts.length > 0 || !review.claims.length);
  // A step may have failed without a claim to show for it.
  const isFailed = response.verdict === "error" && !review.claims.some((claim) => claim.verdict === "error");
  const worst = ["wrong", "undecided", "right"].find((kind) => claims.includes(kind) || (kind === "undecided" && (isFailed || isOpen(review.outcome))));
  const whole = BY_OUTCOME[review.outcome] ?? (review.labels.length ? worst : null) ?? before(response);
  return {
    checker: { claims: facts.map(before), responses: isCounted ? [before(response)] : [] },
    review: { claims, responses: isCounted || BY_OUTCOME[review.outcome] ? [whole] : [] },
  };
}

function figuresRow(name, tallies) {
  const cells = ["claims", "responses"].map((level) => {
    const all = tallies.flatMap((tally) => tally[level]), number = (kind) => all.filter((one) => one === kind).length;
    return [element("td", {}, element("b", {}, percent(number("right"), all.length))),
      ["right", "wrong", "undecided"].map((kind) => element("td", {}, figure(number(kind))))];
  });
  return element("tr", {}, element("th", { scope: "row" }, element("bdi", {}, name)), cells);
}

function errorsOf(response, areSeveralReviewers) {
  const review = new Review(response, labels.of(response)), isFalse = ({ outcome }) => outcome === "false";
  const marks = review.marked.filter(isFalse);
  // A claim that is false only for an error marked in it is listed once, as that error.
  const claims = review.claims.filter((claim) => isFalse(claim)
    && (claim.labels.some(({ label, impliedBy }) => label === "false" && !impliedBy) || !marks.some((mark) => overlap(mark, claim))));
  const errors = [...claims, ...marks];
  return [...errors, ...(isFalse(review.whole) && (!errors.length || review.whole.labels.some(({ comment }) => comment)) ? [review.whole] : [])].map((item) => {
    const wasFlagged = review.flagged.some((claim) => claim.key === item.key || item.key === WHOLE || (item.verdict === MARKED && overlap(claim, item)));
    const text = item.text ? `“${clipped(item.text)}”` : "The answer as a whole";
    const comments = item.labels.filter(({ comment }) => comment).map((one) => `${reviewerOf(one)}: ${clipped(one.comment)}`);
    const names = item.labels.filter(({ label }) => label === "false").map(reviewerOf);
    const origin = joined([response.model, placeOf(item)]), why = comments.length ? comments : [isTelling(item) && clipped(item.reason)];
    return element("li", {}, element("b", {}, element("bdi", {}, titleOf(response))), origin.length > 0 && [" (", origin, ")"], " ",
      element("bdi", {}, text), " ", element("span.quiet", {}, joined([...why, areSeveralReviewers && `confirmed by ${names.join(", ")}`])),
      !wasFlagged && [" · ", element("b", {}, "missed by the checker")]);
  });
}

function showSignOff() {
  const checked = responses.filter((one) => one.verdict).sort((a, b) => a.position - b.position);
  const standings = checked.map(standing), models = Map.groupBy(standings, (_, n) => checked[n].model ?? "No model named");
  fill(byId("figures"),
    figuresRow("As checked", standings.map((one) => one.checker)),
    figuresRow("After review", standings.map((one) => one.review)),
    models.size > 1 && [...models].map(([model, own]) => figuresRow(`– ${model}`, own.map((one) => one.review))));

  const flagged = checked.flatMap((one) => reviewOf(one).flagged), number = (outcome) => figure(flagged.filter((claim) => claim.outcome === outcome).length);
  const disputes = checked.flatMap((one) => reviewOf(one).disputed).length;
  byId("coverage").textContent = `The checker flagged ${count(flagged.length, "claim")}: ${number("false")} confirmed wrong, ${number("true")} overruled, `
    + `${number("unsure")} unsure, ${number("disputed")} disputed, ${number(undefined)} not reviewed. `
    + `Responses reviewed: ${figure(checked.filter((one) => reviewOf(one).isFinished).length)} of ${figure(checked.length)}. Open disagreements: ${figure(disputes)}. `
    + `Not checked in full: ${count(checked.filter(isIncomplete).length, "response")}.`;

  const distinct = [...copies.values()].map(([first]) => ({ ...first, claims: claimsOf(first.key) }));
  const given = distinct.flatMap((response) => labels.of(response)).filter(({ label }) => label);
  const reviewers = [...Map.groupBy(given, reviewerOf)].map(([name, own]) =>
    joined([name, count(own.length, "label"), timeOf(own.map(({ time }) => time ?? "").sort().at(-1))]));
  fill(byId("signatures"), (reviewers.length ? reviewers : ["Nobody has given a label."]).map((caption) => element("p.fine", {}, caption)));

  const errors = distinct.flatMap((response) => errorsOf(response, reviewers.length > 1));
  byId("error-count").textContent = `Confirmed errors: ${figure(errors.length)}`;
  fill(byId("errors"), errors);
}
