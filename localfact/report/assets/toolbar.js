// The page's controls, and its start.

for (const type of ["focusin", "click"]) {
  byId("cards").addEventListener(type, (event) => makeCurrent(cards.find(({ node }) => event.composedPath().includes(node)) ?? current));
}
byId("search").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(filter, TYPING_PAUSE);
});
byId("search").addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  filter();
  goTo(cards[0]);
});
for (const id of Object.keys(MENUS)) byId(id).addEventListener("change", filter);
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
byId("page").addEventListener("change", () => turnTo((parseInt(byId("page").value, 10) || 1) - 1));
byId("next-flagged").addEventListener("click", stepFlagged);

document.addEventListener("selectionchange", () => (byId("mark").hidden = getSelection().isCollapsed || !cards.some((card) => card.selectedPlace())));
byId("mark").addEventListener("mousedown", (event) => event.preventDefault()); // which would end the selection
byId("mark").addEventListener("click", markSelected);

byId("reviewer").value = labels.reviewer;
byId("reviewer").addEventListener("change", () => labels.signIn(byId("reviewer").value.trim().normalize(), responses));
byId("reviewer").addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && byId("reviewer").blur());
byId("export").addEventListener("click", () => {
  if (!labels.reviewer) {
    say("Enter your name, then export again. It tells your labels from those of other reviewers.");
    return byId("reviewer").focus();
  }
  say();
  exportLabels();
  showLabels();
});
byId("import").addEventListener("click", () => byId("files").click());
byId("files").addEventListener("change", async () => {
  const files = [...byId("files").files], sentences = [];
  for (const file of files) sentences.push(await readText(file).then((text) => importLabels(file.name, text), () => `${file.name} cannot be read.`));
  byId("files").value = "";
  say(...sentences);
});

byId("sign-off").addEventListener("beforetoggle", ({ newState }) => newState === "open" && showSignOff());
byId("print").addEventListener("click", () => print());
addEventListener("beforeprint", () => {
  byId("sign-off").togglePopover(false); // an open one would not run on to a second sheet
  showSignOff();
});

new ResizeObserver(() => {
  const height = Math.max(byId("toolbar").offsetHeight, byId("progress").offsetHeight); // on a phone only the second stays
  document.documentElement.style.setProperty("--toolbar", `${height}px`);
}).observe(document.body);
history.scrollRestoration = "manual";
addEventListener("pagehide", () => attempt(savePlace));
if (labels.reviewer) labels.signIn(labels.reviewer, responses);
restorePlace();
