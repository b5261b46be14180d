// The reviewers' labels, and how they merge. The browser keeps them under digests, never with the checked text.
//
// A label is {on, label, reviewer, time}, and perhaps a `comment`, `final`, and the `turn`, `start` and `end` of its text.
// `on` is a claim's key, WHOLE, or the place of marked text. `label` is "true", "false", "unsure", or null once taken back.

const STORED_AS = "localfact.labels.2."; // then a response's key
const ONCE_STORED_AS = "localfact.labels.1."; // then its `record_key`; the value maps a claim's key, or WHOLE, to a boolean
const REVIEWER = "localfact.reviewer";
const WHOLE = "response";

const placeKey = ({ turn, start, end }) => `${turn ?? 0}:${start}-${end}`;
const areRivals = (a, b) => a.on === b.on && a.reviewer === b.reviewer;
/** Labels with no time cannot be put in order, so two that differ both stand. */
const outdates = (a, b) => areRivals(a, b) && (b.time ? a.time >= b.time : Boolean(a.time) || a.label === b.label);

/** Each reviewer's latest label on each thing, whatever the order of merging. */
function merged(...lists) {
  return lists.flat().reduce((kept, label) =>
    (kept.some((one) => outdates(one, label)) ? kept : [...kept.filter((one) => !outdates(label, one)), label]), []);
}

/** The key of the one claim that has this very place, or else of the place. */
function keyAt(place, claims) {
  const there = claims.filter((claim) => placeKey(claim) === placeKey(place));
  return there.length === 1 ? there[0].key : placeKey(place);
}

class Labels {
  stored = new Map(); // as the browser's storage has them
  atRisk = false; // whether some label is neither in that storage nor in an export

  /** `onChange` is also called when another tab sets a label. */
  constructor(onChange) {
    this.onChange = onChange;
    try {
      // Asked before it has registered a page from disk, Chromium gives it a storage that is empty and keeps nothing.
      // Reading the cookies waits for that.
      void document.cookie;
      for (const name of Object.keys(localStorage)) this.stored.set(name, localStorage.getItem(name));
    } catch {
      // Storage is forbidden here; the first label will bring a warning.
    }
    this.reviewer = this.stored.get(REVIEWER) ?? "";
    addEventListener("storage", ({ key, newValue }) => {
      if (!key?.startsWith(STORED_AS) || !newValue) return;
      this.stored.set(key, newValue);
      onChange([key.slice(STORED_AS.length)]);
    });
    addEventListener("beforeunload", (event) => this.atRisk && event.preventDefault());
  }

  store(name, text) {
    this.stored.set(name, text);
    try {
      localStorage.setItem(name, text);
    } catch {
      this.atRisk = true;
    }
  }

  kept(response) {
    const text = this.stored.get(STORED_AS + response.key);
    if (text) return JSON.parse(text);
    const once = JSON.parse(this.stored.get(ONCE_STORED_AS + response.record_key) ?? "{}");
    return Object.entries(once).map(([on, value]) => {
      const { start, end } = response.claims.find((claim) => claim.key === on) ?? {};
      return { on, start, end, label: String(value), reviewer: "", time: null };
    });
  }

  /** Those that the report was made with, and the browser's. One whose claim has since been reworded keeps its place. */
  of(response) {
    const isStray = (label) => label.start != null && !response.claims.some((claim) => claim.key === label.on);
    return merged([...response.labels, ...this.kept(response)]
      .map((label) => (isStray(label) ? { ...label, on: keyAt(label, response.claims) } : label)));
  }

  mine(response, { key }) {
    return this.of(response).find((label) => areRivals(label, { on: key, reviewer: this.reviewer }));
  }

  add(response, labels) {
    this.store(STORED_AS + response.key, JSON.stringify(merged(this.kept(response), labels)));
  }

  /** Changes my label on `item`, which is a claim, marked text, or has the key WHOLE. */
  set(response, item, change) {
    const { key: on, turn, start, end } = item, before = this.mine(response, item);
    // It must outdate the one before, even if that was made on a clock that runs ahead.
    const time = new Date(Math.max(Date.now(), Date.parse(before?.time) + 1 || 0)).toISOString();
    this.add(response, [{ label: null, ...before, ...change, on, turn, start, end, reviewer: this.reviewer, time }]);
    this.onChange([response.key]);
  }

  /** Labels that were given with no name become this reviewer's. Those of any other name keep it. */
  signIn(name, responses) {
    this.store(REVIEWER, (this.reviewer = name));
    for (const response of responses) {
      const kept = this.kept(response);
      if (kept.every((label) => label.reviewer)) continue;
      this.store(STORED_AS + response.key, JSON.stringify(merged(kept.map((label) => ({ ...label, reviewer: label.reviewer || name })))));
    }
    this.onChange(responses.map(({ key }) => key));
  }
}
