import { designs, element, paragraphs } from "./texts.js";

const $ = (id) => document.getElementById(id);
const picking = $("picking");
const labelling = $("labelling");
const SIGNS = { new: "", picked: "…", valid: "✓", invalid: "✗", unsure: "?" };

let progress = null;
let view = null; // The item on screen, or null on the overview.
let difference = -1;
let busy = false;

async function ask(path, body) {
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const reply = await fetch(path, { ...sending, signal: AbortSignal.timeout(30000) }).catch(() => {
    throw new Error("The server cannot be reached. Try again when it is back; earlier answers are safe.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

// One action at a time, so that a key pressed twice cannot land on the next item.
async function attempt(failure, action) {
  if (busy) return;
  busy = true;
  try {
    await action();
    $("trouble").hidden = true;
  } catch (error) {
    $("trouble").textContent = `${failure} ${error.message}`;
    $("trouble").hidden = false;
  } finally {
    busy = false;
  }
}

const isOpen = (state) => state === "new" || state === "picked";

// Items count from 1; 0 is the overview.
function nextOpen(after) {
  const later = progress.cases.findIndex((state, index) => index >= after && isOpen(state));
  return (later >= 0 ? later : progress.cases.findIndex(isOpen)) + 1;
}

async function open(number) {
  view = number >= 1 && number <= progress.cases.length ? await ask(`cases/${number}`) : null;
  history.replaceState(null, "", view ? `#${number}` : location.pathname);
  difference = -1;
  draw();
  scrollTo(0, 0);
}

function go(number) {
  return attempt("Not loaded.", async () => {
    progress = await ask("progress");
    await open(number);
  });
}

function draw() {
  const total = progress.cases.length;
  const done = progress.cases.filter((state) => !isOpen(state)).length;
  $("count").textContent = `${done} of ${total} done`;
  Object.assign($("progress"), { max: total, value: done });
  for (const node of document.querySelectorAll(".valid-means")) node.textContent = progress.valid_means;
  $("overview").hidden = Boolean(view);
  $("case").hidden = $("steps").hidden = !view;
  document.activeElement.blur();
  if (view) drawCase();
  else drawOverview(done, total);
}

function drawOverview(done, total) {
  const finished = done === total;
  $("greeting").textContent = `${finished ? "All done. Thank you" : "Welcome"}, ${progress.validator}`;
  $("finished").hidden = !finished;
  $("instructions").hidden = finished;
  $("start").replaceChildren(done ? `Go on with item ${nextOpen(0)} ` : "Start ", element("kbd", "", "Enter"));
  const tiles = progress.cases.map((state, index) => {
    const tile = element("button", state, `${index + 1} ${SIGNS[state]}`);
    tile.setAttribute("aria-label", `Item ${index + 1}: ${state}`);
    tile.onclick = () => go(index + 1);
    return tile;
  });
  $("grid").replaceChildren(...tiles);
}

function drawCase() {
  $("position").textContent = `Item ${view.number}`;
  $("previous").disabled = view.number === 1;
  $("next").disabled = view.number === progress.cases.length;
  $("context").replaceChildren(...paragraphs(view.context));
  $("designs").replaceChildren(...designs(view));
  const count = view.rows.filter((row) => !row.shared).length;
  $("jump-text").textContent = count === 1 ? "Go to the difference" : `Next of ${count} differences`;
  $("jump").disabled = !count;
  $("question").textContent = progress.question;
  $("case").classList.toggle("blind", !view.pick);
  picking.hidden = Boolean(view.pick);
  labelling.hidden = !view.pick;
  picking.reset();
  $("flaw").replaceChildren();
  if (view.pick) drawFlaw();
  drawButtons();
  $("panel").scrollTop = 0;
}

function drawFlaw() {
  $("picked").textContent = view.pick === "neither" ? "you could not tell" : `you picked ${view.pick}`;
  $("reveal").textContent = `Design ${view.tampered} is the tampered one`;
  $("category").textContent = view.category || "";
  $("flaw").replaceChildren(...paragraphs(view.flaw));
  const reasons = Object.entries(progress.reasons).map(([value, text], index) => {
    const input = Object.assign(element("input"), { type: "radio", name: "reason", value });
    input.dataset.key = index + 1;
    return element("label", "", input, element("kbd", "", index + 1), text);
  });
  $("reasons").replaceChildren(element("legend", "", "Why?"), ...reasons);
  labelling.reset();
  const given = JSON.parse(sessionStorage.getItem(draftKey())) || view.answer || {};
  for (const name of ["label", "reason", "note"]) labelling.elements[name].value = given[name] || "";
}

const draftKey = () => `${location.pathname}${view.number}`;

function answer() {
  const { label, reason, note } = labelling.elements;
  return { label: label.value, reason: (label.value !== "valid" && reason.value) || null, note: note.value };
}

function lacking({ label, reason, note }) {
  if (!label) return "Choose a verdict.";
  if (label !== "valid" && !reason) return "Choose a reason.";
  return reason === "other" && !note.trim() ? "Say why in the note." : "";
}

function drawButtons() {
  $("confirm").disabled = !picking.elements.pick.value;
  if (!view.pick) return;
  const given = answer();
  const saved = JSON.stringify(given) === JSON.stringify(view.answer);
  $("reasons").hidden = !given.label || given.label === "valid";
  $("save").disabled = Boolean(lacking(given));
  $("status").textContent = lacking(given) || (saved ? "Saved." : "Not saved yet.");
}

picking.oninput = drawButtons;
picking.onsubmit = (event) => {
  event.preventDefault();
  attempt("Your pick is not saved.", async () => {
    view = await ask(`cases/${view.number}/pick`, { pick: picking.elements.pick.value });
    draw();
    if (getComputedStyle($("panel")).position === "static") $("panel").scrollIntoView();
  });
};

labelling.oninput = (event) => {
  sessionStorage.setItem(draftKey(), JSON.stringify(answer()));
  drawButtons();
  if (event.target.name !== "label") return;
  for (const id of ["note", "status"]) $(id).scrollIntoView({ block: "nearest" });
};
labelling.onsubmit = async (event) => {
  event.preventDefault();
  let saved = false;
  await attempt("Your verdict is not saved.", async () => {
    const given = answer();
    progress = await ask(`cases/${view.number}/label`, given);
    sessionStorage.removeItem(draftKey());
    view.answer = given;
    drawButtons();
    saved = true;
  });
  if (saved) await attempt("Your verdict is saved, but the next item is not loaded.", () => open(nextOpen(view.number)));
};

$("home").onclick = () => go(0);
$("start").onclick = () => go(nextOpen(0));
$("previous").onclick = () => go(view.number - 1);
$("next").onclick = () => go(view.number + 1);
$("fold").onclick = () => $("fold").setAttribute("aria-pressed", $("designs").classList.toggle("folded"));
$("jump").onclick = () => {
  const all = document.querySelectorAll(".difference");
  difference = (difference + 1) % all.length;
  all[difference].scrollIntoView({ block: "center" });
};

// After a mouse click, Enter should confirm the answer rather than press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("hashchange", () => go(Number(location.hash.slice(1))));
addEventListener("keydown", (event) => {
  if (!progress || event.altKey || event.isComposing) return;
  const key = event.key.toLowerCase();
  const typing = event.target === $("note");
  if (key === "enter") {
    if (event.target.matches("button") || (typing && event.shiftKey)) return;
    event.preventDefault();
    if (!event.repeat) $(view ? (view.pick ? "save" : "confirm") : "start").click();
    return;
  }
  if (key === "escape") event.target.blur?.();
  if (typing || !view || event.ctrlKey || event.metaKey) return;
  const button = { arrowleft: "previous", arrowright: "next", h: "home", j: "jump", d: "fold" }[key];
  const choice = [...document.querySelectorAll("[data-key]")].find(
    (input) => input.dataset.key === key && !input.closest("[hidden]"),
  );
  if (button) $(button).click();
  else if (choice) choice.click();
  else if (key === "n") $("note").focus();
  else return;
  event.preventDefault();
});

go(Number(location.hash.slice(1)));
