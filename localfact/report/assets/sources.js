// A claim's evidence, marked where it stands in its source: a text, a table or JSON.

const QUOTED_FIELDS = ["context", "tool_results", "samples"]; // an evidence's `source` may be a path into these
const MOST_PARTS = 200; // lines, rows or fields, beyond which only those near the evidence are drawn at first
const NEAR = 25;
const WIDEST_TABLE = 12;
const LONGEST_CELL = 120;

const lengthOf = (text) => Array.from(text).length;
const isNested = (value) => typeof value === "object" && value !== null && !JSON.isRawJSON?.(value);

/** Lays out one source, and marks the `quotes` in it. `marks` then has the first mark of each that was found. */
class Source {
  marks = new Map();

  constructor(value, path, quotes) {
    this.quotes = quotes;
    this.box = element("div.source", { tabindex: 0, role: "group", "aria-label": "Source" }, this.value(value, path));
    const firstLayout = new ResizeObserver(() => {
      firstLayout.disconnect();
      this.scrollTo(quotes.find((quote) => this.marks.has(quote)));
    });
    firstLayout.observe(this.box);
  }

  scrollTo(quote) {
    if (!quote) return;
    const mark = this.marks.get(quote).getBoundingClientRect(), box = this.box.getBoundingClientRect();
    this.box.scrollTop += mark.top - box.top - Math.max(0, (box.height - mark.height) / 2);
    this.box.scrollLeft += mark.left - box.left - Math.max(0, (box.width - mark.width) / 2);
  }

  mark(quotes, content, tag = "mark") {
    const mark = element(`${tag}.quote.${(quotes.find((one) => one.stance !== "neutral") ?? quotes[0]).stance}`, {}, content);
    for (const quote of quotes) if (!this.marks.has(quote)) this.marks.set(quote, mark);
    return mark;
  }

  value(value, path) {
    if (typeof value === "string" && /^\s*[[{]/.test(value)) {
      try {
        value = parseExactly(value);
      } catch {
        // It is text after all.
      }
    }
    const here = this.quotes.filter((quote) => quote.path === path);
    if (typeof value === "string") return this.text(value, here);
    const content = isNested(value) ? this.nested(value, path) : JSON.stringify(value);
    return here.length ? this.mark(here, content, isNested(value) ? "div" : "mark") : content;
  }

  nested(value, path) {
    const isList = Array.isArray(value), entries = Object.entries(value);
    const pathTo = (from, holder, key) => (Array.isArray(holder) ? `${from}[${key}]` : `${from}.${key}`);
    const isQuoted = ([key]) => {
      const own = pathTo(path, value, key);
      return this.quotes.some((quote) => quote.path.startsWith(own) && /^($|[.[])/.test(quote.path.slice(own.length)));
    };
    if (!entries.length) return JSON.stringify(value);
    const columns = isList && columnsOf(value);
    if (columns) {
      const row = ([key, cells]) => element("tr", {}, columns.map((column) => element("td", {},
        Object.hasOwn(cells, column) && this.value(cells[column], pathTo(`${path}[${key}]`, cells, column)))));
      const header = !Array.isArray(value[0]) && element("tr", {}, columns.map((name) => element("th", {}, name)));
      return element("table", {}, element("thead", {}, header), element("tbody", {}, abridged(entries, isQuoted, row, "tr")));
    }
    return element(isList ? "div.items" : "div.tree", {}, abridged(entries, isQuoted, ([key, item]) =>
      element(isNested(item) ? "div.branch" : "div", isList ? { "data-number": Number(key) + 1 } : {}, !isList && element("span.key", {}, key), this.value(item, pathTo(path, value, key)))));
  }

  text(text, quotes) {
    const characters = Array.from(text);
    const spans = quotes.map((quote) => ({ ...spanOf(quote, text, characters), quote })).filter(({ start }) => start >= 0);
    const marked = ({ start, end }) => pieces(characters, spans, start, end)
      .map((piece) => (piece.covering.length ? this.mark(piece.covering.map(({ quote }) => quote), piece.text) : piece.text));
    const isQuoted = (part) => spans.some(({ start, end }) => start < part.end && part.start < end);
    const row = (line, tag) => element("tr", {}, line.cells.map((cell) => element(tag, { dir: "auto" }, marked(cell))));
    return element("div", {}, abridged(blocksOf(text), isQuoted, (block) => (block.rows
      ? element("table", {}, element("thead", {}, row(block.rows[0], "th")),
        element("tbody", {}, abridged(block.rows.slice(1), isQuoted, (line) => row(line, "td"), "tr")))
      : element("div.text.line", { dir: "auto" }, marked(block)))));
  }
}

/** Where a quotation stands in its text. A field is quoted with its name, and is marked whole. */
function spanOf(quote, text, characters) {
  if (quote.start != null && characters.slice(quote.start, quote.end).join("") === quote.text) return quote;
  const at = text.indexOf(quote.text);
  if (at < 0) return quote.start == null && !quote.passage ? { start: 0, end: characters.length } : {};
  const start = lengthOf(text.slice(0, at));
  return { start, end: start + lengthOf(quote.text) };
}

/** The columns of a list that is a table: its items are alike, and hold short values. */
function columnsOf(list) {
  const isCell = (value) => !isNested(value) && JSON.stringify(value).length <= LONGEST_CELL;
  if (list.length < 2 || !list.every((row) => isNested(row) && Object.values(row).every(isCell))) return null;
  const columns = [...new Set(list.flatMap((row) => Object.keys(row)))];
  return columns.length <= WIDEST_TABLE && list.every((row) => 2 * Object.keys(row).length > columns.length) ? columns : null;
}

/** A text's lines and tables, with their offsets. Rows have as many cells each, between bars, tabs, semicolons or commas. */
function blocksOf(text) {
  let offset = 0;
  const lines = text.split("\n").map((line) => ({ text: line, start: offset, end: (offset += lengthOf(line) + 1) - 1 }));
  const blocks = [];
  for (let n = 0; n < lines.length;) {
    const rows = SEPARATORS.map((separator) => rowsFrom(lines, n, separator)).find((found) => found.length >= FEWEST_ROWS);
    if (rows) blocks.push({ start: rows[0].start, end: rows.at(-1).end, rows: rows.filter((row) => !/^[\s|:-]+$/.test(row.text)) });
    else blocks.push(lines[n]);
    n += rows?.length ?? 1;
  }
  return blocks;
}

// A comma or semicolon before a space is prose.
const SEPARATORS = [/(?<!\\)\|/g, /\t/g, /"[^"]*"|;(?! )/g, /"[^"]*"|,(?! )/g];
const FEWEST_ROWS = 3;

function rowsFrom(lines, first, separator) {
  const rows = [];
  for (let n = first; n < lines.length; n++) {
    const { text, start } = lines[n];
    const cuts = [...text.matchAll(separator)].filter(([match]) => match.length === 1).map(({ index }) => index);
    let offset = start;
    const cells = [-1, ...cuts].map((cut, column) => text.slice(cut + 1, cuts[column]))
      .map((cell) => ({ start: offset, end: (offset += lengthOf(cell) + 1) - 1 }))
      .slice(/^\s*\|/.test(text) ? 1 : 0, /\|\s*$/.test(text) ? -1 : undefined);
    const isHeader = !/\d,\d{3}|^[\s|:-]*$|^\t+\S[^\t]*$|\|\| /.test(text); // not thousands, a rule, an indent or "or"
    if (n === first ? cells.length < 2 || !isHeader : cells.length !== rows[0].cells.length) break;
    rows.push({ ...lines[n], cells });
  }
  return rows;
}

/** The parts, drawn. Of very many, those far from the start and from any quotation wait behind a button. */
function abridged(parts, isQuoted, draw, tag = "div") {
  if (parts.length <= MOST_PARTS) return parts.map(draw);
  const quoted = [0, ...parts.keys()].filter((n, place) => place === 0 || isQuoted(parts[n]));
  const runs = [];
  parts.forEach((part, n) => {
    const isShown = quoted.some((other) => Math.abs(other - n) <= NEAR);
    if (runs.at(-1)?.isShown !== isShown) runs.push({ isShown, parts: [] });
    runs.at(-1).parts.push(part);
  });
  return runs.map((run) => {
    if (run.isShown) return run.parts.map(draw);
    const more = button(".more", () => gap.replaceWith(fill(new DocumentFragment(), run.parts.map(draw))), `Show ${figure(run.parts.length)} more`);
    const gap = element(tag, {}, tag === "tr" ? element("td", { colspan: WIDEST_TABLE }, more) : more);
    return gap;
  });
}

/** Each source of the claim once, with all its quotations. A claim that the context is silent on gets the context too. */
function evidenceOf(claim, record) {
  const groups = new Map();
  for (const one of claim.evidence ?? []) {
    const field = QUOTED_FIELDS.find((name) => record[name] != null && !one.index && one.source.match(/^\w*/)[0] === name);
    const name = field ?? (one.passage ? `${one.source}\n${one.passage}` : one);
    if (!groups.has(name)) groups.set(name, { value: field ? record[field] : one.passage, path: field ?? "", quotes: [] });
    groups.get(name).quotes.push({ ...one, path: field ? one.source : "" });
  }
  if (claim.category === "grounded" && record.context && !groups.size) groups.set("context", { value: record.context, path: "context", quotes: [] });
  return [...groups.values()].flatMap(({ value, path, quotes }) => {
    quotes.sort((a, b) => (a.stance === "neutral") - (b.stance === "neutral"));
    const source = value && new Source(value, path, quotes);
    const found = quotes.filter((quote) => source?.marks.has(quote));
    const origin = (one) => [one.title, one.section, one.source, one.date];
    return [
      source && element("figure.evidence", {}, source.box, element("figcaption", {},
        found.map((quote) => [button(`.quote.${quote.stance}`, () => source.scrollTo(quote), WORDS.stances[quote.stance]), " "]),
        joined(path ? [`In the ${path.replace("_", " ")}`] : origin(quotes[0])))),
      ...quotes.filter((quote) => !found.includes(quote)).map((quote) => element("figure.evidence", {},
        element("blockquote", {}, quoted(quote.text)),
        element("figcaption", {}, joined([WORDS.stances[quote.stance], ...origin(quote)])))),
    ].filter(Boolean);
  });
}
