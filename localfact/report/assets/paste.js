// Sends the form to this page's own server, and shows the result. The key lives only as long as the page.

const FIELDS = ["response", "prompt", "context"];
// A message ends in its remedy, after a semicolon. One for the command line is of no use to a visitor.
const OPERATORS_REMEDY = /; [^;]*(?: --(?:index|llm|profile|map|max-body|max-queue|allow-host)\b|`localfact |`sandbox\.|configure a capable LLM)[^;]*$/;
const VISITORS_REMEDIES = {
  "`context`": "paste its source under Context, or ",
  "`tests`": "put examples under Question, or ",
  "send less": "paste less, or ",
};
let request; // the AbortController of the check that is running

function forVisitors(message) {
  return message.replace(/^The row's `(\w+)`/, "The $1").replace(OPERATORS_REMEDY, (remedy) => {
    const own = Object.entries(VISITORS_REMEDIES).find(([words]) => remedy.includes(words))?.[1] ?? "";
    return `; ${own}ask whoever runs this server${/--llm|capable LLM/.test(remedy) ? " to connect an LLM" : ""}.`;
  });
}

function reworded({ claims, notes, error, ...result }) {
  const withMessage = (one) => ({ ...one, message: forVisitors(one.message) });
  return {
    ...result,
    claims: claims.map((claim) => (["unverified", "error"].includes(claim.verdict) ? { ...claim, reason: forVisitors(claim.reason) } : claim)),
    notes: notes.map(withMessage),
    error: error && withMessage({ message: error.message }),
  };
}

async function check(record, signal) {
  const key = byId("key").value.trim();
  if (/[^\x20-\x7e]/.test(key)) throw new Error("An API key has only plain ASCII characters; copy it again.");
  const reply = await fetch("v1/check", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(record),
    signal,
  }).catch(() => {
    throw new Error("The server did not answer; see that it is still running, then try again.");
  });
  if (reply.status === 401) {
    byId("key-field").hidden = false;
    byId("key").select();
    byId("key").focus();
    throw new Error(key ? "The server refused that API key; enter the right one." : "This server needs an API key; enter it, then check again.");
  }
  const body = await reply.json().catch(() => null);
  if (reply.ok && body?.verdict) return reworded(body);
  throw new Error(typeof body?.detail === "string" ? forVisitors(body.detail) : `The server gave no result (status ${reply.status}); try again.`);
}

/** Ends the running check, if there is one, and takes away what the last one showed. */
function reset(status) {
  request?.abort();
  request = null;
  byId("result").replaceChildren();
  byId("status").textContent = status;
  byId("problem").hidden = byId("cancel").hidden = true;
  byId("check").disabled = false;
}

function show(record, result) {
  reset(result.claims.length
    ? `${count(result.claims.length, "claim")}: ${verdictCounts(result.claims)}. Select one to see its evidence.`
    : `${WORDS.verdicts[result.verdict]}.`);
  const { node } = new Card({ ...record, ...result }, "Result");
  node.classList.add("current");
  byId("result").append(node);
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "start" });
}

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (request) return;
  const record = Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]).filter(([, value]) => value.trim()));
  reset("Checking…");
  const { signal } = (request = new AbortController());
  byId("check").disabled = true;
  byId("cancel").hidden = false;
  try {
    if (!record.response) throw new Error("The answer is empty; paste the text to check.");
    show(record, await check(record, signal));
  } catch (error) {
    if (signal.aborted) return;
    reset("");
    byId("problem").textContent = error.message;
    byId("problem").hidden = false;
  }
});

for (const name of FIELDS) {
  byId(name).addEventListener("input", () => (request || byId("result").firstChild) && reset("The text has changed; check it again."));
}
byId("cancel").addEventListener("click", () => {
  reset("Cancelled.");
  byId("check").focus();
});
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
  if (event.key === "Escape" && request) byId("cancel").click();
});
