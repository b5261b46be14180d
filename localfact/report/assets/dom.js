// What every script builds the page with. Checked text enters the page only as text nodes, through `element`.

const byId = (id) => document.getElementById(id);
const WORDS = JSON.parse(byId("words").textContent);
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
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const figure = (number) => number.toLocaleString("en");
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const button = (spec, onclick, ...content) => element(`button${spec}`, { type: "button", onclick }, content);
const titled = (title, ...content) => element("div", {}, element("h4", {}, title), content);
const joined = (parts) => parts.filter(Boolean).map((part, n) => [n > 0 && " · ", element("bdi", {}, part)]);

/** `content` is called when the fold is first opened. */
function folded(title, content) {
  const fold = element("details", {}, element("summary", {}, title));
  fold.addEventListener("toggle", () => fill(fold, fold.firstChild, content()), { once: true });
  return fold;
}

/** Numbers stay as they were written: JavaScript would round the long ones. */
const parseExactly = (text) =>
  JSON.parse(text, (_, value, token) => (typeof value === "number" && token ? JSON.rawJSON(token.source) : value));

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

/** The text from `from` to `to`, cut at every edge of the spans, which may overlap. Offsets count code points. */
function pieces(characters, spans, from = 0, to = characters.length) {
  const inside = spans.flatMap(({ start, end }) => [start, end]).filter((edge) => from < edge && edge < to);
  const edges = [...new Set([from, to, ...inside])].sort((a, b) => a - b);
  return edges.slice(1).map((end, n) => ({
    end,
    text: characters.slice(edges[n], end).join(""),
    covering: spans.filter((span) => span.start < end && end <= span.end),
  }));
}
