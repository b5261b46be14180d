// A reviewer's labels: kept in the browser under digests, never with the text, and exported as a set for `localfact eval`.

const STORED_AS = "localfact.labels.1."; // then a response's key; the value maps a claim's key, or WHOLE, to a boolean
const WHOLE = "response";

class Labels {
  given = new Map();
  atRisk = false; // whether some label is neither in the browser's storage nor in an export

  /** `onChange` is also called when another tab sets a label. */
  constructor(onChange) {
    this.onChange = onChange;
    try {
      for (const name of Object.keys(localStorage)) this.load(name, localStorage.getItem(name));
    } catch {
      // Storage is forbidden here; the first label will bring a warning.
    }
    addEventListener("storage", ({ key, newValue }) => {
      this.load(key, newValue);
      onChange();
    });
    addEventListener("beforeunload", (event) => this.atRisk && event.preventDefault());
  }

  load(name, value) {
    if (name?.startsWith(STORED_AS)) this.given.set(name.slice(STORED_AS.length), JSON.parse(value) ?? {});
  }

  /** True, false or undefined. */
  of(response, key) {
    return this.given.get(response.key)?.[key];
  }

  toggle(response, key, value) {
    const labels = { ...this.given.get(response.key), [key]: this.of(response, key) === value ? undefined : value };
    this.given.set(response.key, labels);
    try {
      localStorage.setItem(STORED_AS + response.key, JSON.stringify(labels));
    } catch {
      this.atRisk = true;
    }
    this.onChange();
  }

  /** One false claim makes a response false, but only all its claims, or the reviewer's word, make it true. */
  ofWhole(response) {
    const labels = response.claims.map((claim) => this.of(response, claim.key));
    if (labels.includes(false)) return false;
    return this.of(response, WHOLE) ?? (labels.length > 0 && labels.every(Boolean) ? true : undefined);
  }

  has(response) {
    return this.given.has(response.key)
      && [WHOLE, ...response.claims.map((claim) => claim.key)].some((key) => this.of(response, key) !== undefined);
  }

  /** `copies` are one record's results in several files, whose claims may differ. */
  gold(copies) {
    const claims = [...new Map(copies.flatMap((copy) => copy.claims).map((claim) => [claim.key, claim])).values()];
    const response = { key: copies[0].key, claims };
    if (!this.has(response)) return null;
    const { length } = Array.from(JSON.parse(copies[0].record).response);
    const labelled = claims.filter((claim) => this.of(response, claim.key) !== undefined).map((claim) => ({
      text: claim.text,
      factual: this.of(response, claim.key),
      ...(isPlaced(claim, length) && { start: claim.start, end: claim.end }),
    }));
    const wholes = copies.map((copy) => this.ofWhole(copy));
    return {
      factual: wholes.includes(false) ? false : wholes.find(Boolean),
      ...(labelled.length > 0 && { claims: labelled }),
      ...(labelled.length > 0 && labelled.length < claims.length && { partial: true }),
    };
  }

  /** Records with no label go along, without `gold`, because `eval --results` wants a row for each result. */
  export(responses) {
    const records = new Map();
    for (const response of [...responses].sort((a, b) => a.position - b.position)) {
      if (response.record || response.unread) records.set(response.key, [...(records.get(response.key) ?? []), response]);
    }
    const lines = [...records.values()].map((copies) => {
      const { record, unread } = copies[0];
      const gold = record && this.gold(copies);
      return gold ? `${record.slice(0, -1)}, "gold": ${JSON.stringify(gold)}}\n` : `${record ?? unread}\n`;
    });
    const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
    element("a", { href, download: "gold.jsonl" }).click();
    this.atRisk = false;
    this.onChange();
  }
}
