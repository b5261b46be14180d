// Labels as a file: the checked rows, each with its `gold`. `localfact eval` and report/labels.py read it too.

const LABELS_FORMAT = 2; // the first had no `review`
const SAID = ["true", "false", "unsure", null];
const OTHER_GOLD = ["spans", "wrong", "first_wrong_step", "citations"]; // which no export has

// Export

function goldOf(key) {
  const response = { ...copies.get(key)[0], claims: claimsOf(key) }, all = labels.of(response);
  if (!all.length) return null;
  const review = new Review(response, all), record = recordOf(response);
  const span = (item) => isPlaced(item, lengthOf(textOf(record, item.turn))) && { turn: item.turn, start: item.start, end: item.end };
  const isSettled = ({ outcome }) => outcome === "true" || outcome === "false";
  const claims = review.items.filter((item) => isSettled(item) && item.labels.some((label) => label.label && !label.impliedBy));
  const wholes = copies.get(key).map((copy) => reviewOf(copy).outcome);
  const outcome = wholes.includes("false") ? "false" : wholes.find(Boolean);
  const written = all.flatMap(({ on, reviewer, time, label, comment, final, ...place }) => {
    const claim = response.claims.find((one) => one.key === on), text = claim?.text ?? (span(place) && textAt(record, place));
    const about = on === WHOLE ? {} : text && { text, ...span(claim ?? place) };
    return about ? { ...about, label, reviewer, time, comment: comment || undefined, final: final || undefined } : [];
  });
  return {
    ...(isSettled({ outcome }) && { factual: outcome === "true" }),
    ...(claims.length > 0 && {
      claims: claims.map((item) => ({ text: item.text, factual: item.outcome === "true", ...(!item.turn && span(item)) })),
      ...((!isSettled({ outcome }) || review.claims.some((claim) => !claims.includes(claim))) && { partial: true }),
    }),
    review: { format: LABELS_FORMAT, labels: written },
  };
}

/** Rows with no label go along, without `gold`, because `eval --results` wants a row for each result. */
function exportLabels() {
  const lines = [...copies].flatMap(([key, alike]) => {
    const gold = alike[0].canLabel && goldOf(key);
    // Copies stay apart where the user's own columns tell them apart.
    const rows = Map.groupBy(alike.map((copy) => copy.row ?? copy.unread).filter(Boolean),
      (row) => alike.length > 1 && JSON.stringify({ ...parseExactly(row), id: null }));
    return [...rows.values()].map(([row]) => (gold ? `${row.slice(0, -1)}, "gold": ${JSON.stringify(gold)}}\n` : `${row}\n`));
  });
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  element("a", { href, download: `gold-${labels.reviewer.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.jsonl` }).click();
  labels.atRisk = false;
}

// Import

const inOrder = (_, value) => (isNested(value) && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value);
const asText = (value) => JSON.stringify(value ?? null, inOrder).replaceAll("\\r", "\\n");
const contentOf = (row) => asText([row.response, row.prompt || ""]);

/** Among responses with the row's text, its own model's. The id, and then the order, tell repeats apart. */
function responseFor(row, alike, taken) {
  const model = String(row.model ?? "").trim();
  const fitting = alike.filter((one) => (!model || !one.model || one.model === model)
    && (row.context == null || asText(row.context) === asText(JSON.parse(one.row).context)));
  const misfit = (one) => 4 * ((one.model ?? "") !== model) + 2 * (one.id !== String(row.id)) + taken.has(one.key);
  return fitting.sort((a, b) => misfit(a) - misfit(b))[0];
}

/** Earlier releases wrote no reviewer and no time, so their labels go by the name of the file. */
function labelsIn({ review, claims = [], factual, ...rest }, file) {
  if (review?.format > LABELS_FORMAT) throw new Error(`has labels of format ${review.format}, newer than this page reads; make the page again with a newer localfact`);
  if (review) return review.labels;
  if (OTHER_GOLD.some((name) => rest[name])) throw new Error("has labels that no page exported; give it to “localfact report --labels”");
  const isExplained = factual == null || (factual === false && claims.some((claim) => claim.factual === false));
  return [...claims, ...(isExplained ? [] : [{ factual }])].map((one) => ({ ...one, label: String(one.factual), reviewer: file, time: null }));
}

/** As the page keeps it, or null if its text is not in the response. */
function placed({ text, turn, start, end, label = null, reviewer, time, comment, final }, response) {
  if (!SAID.includes(label) || !reviewer || [reviewer, comment ?? "", text ?? ""].some((one) => typeof one !== "string")) throw new TypeError();
  const said = { label, reviewer, time: time ? new Date(time).toISOString() : null, comment, final: final === true || undefined };
  if (text == null && start == null) return { ...said, on: WHOLE };
  const claims = claimsOf(response.key), place = { turn: turn ?? undefined, start, end };
  const claim = claims.find((one) => one.text === text && placeKey(one) === placeKey(place))
    ?? claims.find((one) => one.text === text && start == null);
  if (claim) return { ...said, on: claim.key, turn: claim.turn, start: claim.start, end: claim.end };
  const whole = textOf(recordOf(response), turn);
  if (start == null && whole.includes(text)) Object.assign(place, spanOf({ text }, whole));
  return [place.start, place.end].every(Number.isInteger) && isPlaced(place, lengthOf(whole)) ? { ...said, ...place, on: keyAt(place, claims) } : null;
}

/** Merges a file's labels into the page's, and says what came of it. A file that is refused changes nothing. */
function importLabels(file, text) {
  const byContent = Map.groupBy([...copies.values()].flat().filter((one) => one.canLabel), (one) => contentOf(JSON.parse(one.row)));
  const taken = new Set(), found = [], damaged = [];
  let total = 0, strays = 0, news = 0;
  for (const [number, line] of text.split(/\r\n?|\n/).entries()) {
    if (!line.trim()) continue;
    try {
      const row = JSON.parse(line), response = responseFor(row, byContent.get(contentOf(row)) ?? [], taken);
      const given = labelsIn(row.gold ?? {}, file), fitting = response ? given.map((one) => placed(one, response)).filter(Boolean) : [];
      taken.add(response?.key);
      total += given.length;
      strays += given.length - fitting.length;
      if (fitting.length) found.push([response, fitting]);
    } catch (error) {
      if (error.name === "Error") return `${file} ${error.message}.`;
      damaged.push(number + 1);
    }
  }
  if (!total) return `${file} holds no labels; choose a file that Export labels saved.`;
  for (const [response, fitting] of found) {
    const known = labels.of(response);
    news += fitting.filter((label) => !known.some((one) => outdates(one, label))).length;
    labels.add(response, fitting);
  }
  labels.onChange(found.map(([{ key }]) => key));
  return [
    `${file}: ${count(total, "label")}, ${figure(news)} new.`,
    strays > 0 && `Left out, as their text is not in this report: ${figure(strays)}.`,
    damaged.length > 0 && `Left out, as they could not be read: ${count(damaged.length, "line")}, the first at line ${damaged[0]}.`,
  ].filter(Boolean).join(" ");
}

/** Unlike `file.text()`, this follows a byte-order mark. */
function readText(file) {
  return new Promise((onload, onerror) => Object.assign(new FileReader(), { onload, onerror }).readAsText(file))
    .then(({ target }) => target.result);
}
