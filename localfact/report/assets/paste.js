// Sends the form to this page's own server, and shows the result. The key lives only as long as the page.

const FIELDS = ["response", "prompt", "context"];

async function check(record) {
  const key = byId("key").value.trim();
  if (/[^\x20-\x7e]/.test(key)) throw new Error("An API key has only plain ASCII characters; copy it again.");
  const reply = await fetch("v1/check", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(record),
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
  if (reply.ok && body?.verdict) return body;
  throw new Error(typeof body?.detail === "string" ? body.detail : `The server gave no result (status ${reply.status}); try again.`);
}

byId("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (byId("check").disabled) return;
  const record = Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]).filter(([, value]) => value.trim()));
  byId("result").replaceChildren();
  byId("problem").hidden = true;
  byId("check").disabled = true;
  byId("status").textContent = "Checking…";
  try {
    if (!record.response) throw new Error("The answer is empty; paste the text to check.");
    const result = await check(record);
    const card = new Card({ ...result, response: record.response }, "Result");
    byId("result").append(card.node);
    byId("status").textContent = result.claims.length
      ? `${count(result.claims.length, "claim")}: ${verdictCounts(result.claims)}. Select one to see its evidence.`
      : `${WORDS.verdicts[result.verdict]}.`;
    card.node.focus();
  } catch (error) {
    byId("status").textContent = "";
    byId("problem").textContent = error.message;
    byId("problem").hidden = false;
  } finally {
    byId("check").disabled = false;
  }
});

byId("form").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});
