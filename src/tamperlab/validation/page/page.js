import { drafts, same, setDraft } from "./drafts.js";
import "./keys.js";
import { drawOverview } from "./overview.js";
import { $, drawTexts, element } from "./texts.js";
import { answer, drawReasons, fill, labelling, lacking } from "./verdict.js";

const picking = $("picking");
const REFRESH_MS = 3000;

let progress = null;
let view = null; // The item on screen, or null on the overview.
let busy = false;
let actions = 0;
let afterwards = null;
let saving = null; // The verdict on its way to the server.
const unconfirmed = new Map(); // By item, the last verdict sent without a reply. It may have been stored.

async function ask(path, body) {
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const reply = await fetch(path, { ...sending, signal: AbortSignal.timeout(30000) }).catch(() => {
    throw new Error("The server cannot be reached. Try again when it is back; earlier answers are safe.");
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply.json();
}

function complain(text) {
  $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

// One action at a time, so that a key pressed twice cannot land on the next item.
async function attempt(failure, action) {
  if (busy) return;
  busy = true;
  actions += 1;
  try {
    complain((await action()) || "");
  } catch (error) {
    complain(`${failure} ${error.message}`);
  }
  busy = false;
  const next = afterwards;
  afterwards = null;
  next?.();
}

// Items count from 1; 0 is the overview.
const stored = (number = view.number) => progress.answers[number - 1];
const states = () => progress.cases.map((state, index) => (drafts.has(index + 1) ? "unsaved" : state));
const isOpen = (state) => ["new", "picked", "unsaved"].includes(state);
const isMine = (number, verdict) => unconfirmed.has(number) && same(unconfirmed.get(number), verdict);
const numberInAddress = () => Number(location.hash.slice(1)) || 0;

function nextOpen(after) {
  const later = states().findIndex((state, index) => index >= after && isOpen(state));
  return (later >= 0 ? later : states().findIndex(isOpen)) + 1;
}

function learn(latest) {
  progress = latest;
  for (const [number, draft] of drafts) {
    if (same(draft.answer, stored(number))) setDraft(number, null);
    else if (isMine(number, stored(number))) setDraft(number, { ...draft, replaces: stored(number) });
  }
}

async function open(number, entry = "pushState") {
  view = Number.isInteger(number) && progress.cases[number - 1] ? await ask(`cases/${number}`) : null;
  // Back was pressed meanwhile, and its place in the history must stay.
  if (afterwards !== follow) {
    const moved = (view?.number ?? 0) !== numberInAddress();
    history[moved ? entry : "replaceState"](null, "", view ? `#${number}` : location.pathname);
  }
  draw();
  scrollTo(0, 0);
}

function go(number, entry) {
  return attempt("Not loaded.", async () => {
    learn(await ask("progress"));
    await open(number, entry);
  });
}

function follow() {
  if (busy) afterwards = follow;
  else go(numberInAddress(), "replaceState");
}

// Another tab or a sheet may have changed what is stored. A failure here is reported by the next action.
async function refresh() {
  if (busy || !progress || document.hidden) return;
  const before = actions;
  const latest = await ask("progress").catch(() => null);
  if (!latest || before !== actions || JSON.stringify(latest) === JSON.stringify(progress)) return;
  learn(latest);
  const draft = drafts.get(view?.number);
  if (view?.pick && (!draft || draft.refused) && !same(answer(), stored())) fill(stored());
  drawState();
}

function draw() {
  for (const node of document.querySelectorAll(".valid-means")) node.textContent = progress.valid_means;
  $("overview").hidden = Boolean(view);
  $("case").hidden = $("steps").hidden = !view;
  document.activeElement.blur();
  if (view) drawCase();
  drawState();
  $("panel").scrollTop = $("reading").scrollTop = 0;
}

function drawState() {
  const total = progress.cases.length;
  const done = states().filter((state) => !isOpen(state)).length;
  $("count").textContent = `${done} of ${total} done`;
  Object.assign($("progress"), { max: total, value: done });
  const links = [...drafts.keys()]
    .filter((number) => number !== view?.number)
    .sort((a, b) => a - b)
    .map((number) => Object.assign(element("a", "", `item ${number}`), { href: `#${number}` }));
  $("unsaved").hidden = !links.length;
  $("unsaved").replaceChildren("Not saved:", ...links.flatMap((link, index) => [index ? ", " : " ", link]));
  if (view) drawButtons();
  else drawOverview(progress.validator, states(), nextOpen(0), done || drafts.size, go);
}

function drawCase() {
  $("position").textContent = `Item ${view.number}`;
  $("previous").disabled = view.number === 1;
  $("next").disabled = view.number === progress.cases.length;
  drawTexts(view.html);
  $("question").textContent = progress.question;
  $("case").classList.toggle("blind", !view.pick);
  picking.hidden = Boolean(view.pick);
  labelling.hidden = !view.pick;
  picking.reset();
  if (!view.pick) return;
  $("picked").textContent = view.pick === "neither" ? "you could not tell" : `you picked ${view.pick}`;
  $("reveal").textContent = `Design ${view.tampered} is the tampered one`;
  $("category").textContent = view.category || "";
  progress.answers[view.number - 1] = view.answer;
  learn(progress);
  drawReasons(progress.reasons);
  drawVerdict();
}

// A draft whose stored verdict has changed since is set aside, until the validator chooses between them.
function drawVerdict() {
  const draft = drafts.get(view.number);
  const refused = draft && !same(draft.replaces, stored());
  if (draft) setDraft(view.number, { ...draft, refused });
  fill(draft && !refused ? draft.answer : stored());
}

function drawButtons() {
  $("confirm").disabled = !picking.elements.pick.value;
  if (!view.pick) return;
  const given = answer();
  const draft = drafts.get(view.number);
  $("conflict").hidden = !draft?.refused;
  const mine = draft?.answer ?? {};
  $("mine").textContent = [mine.label, progress.reasons[mine.reason], mine.note].filter(Boolean).join(" · ");
  $("reasons").hidden = !given?.label || given.label === "valid";
  const obstacle = draft?.refused ? "Choose which verdict to keep." : lacking(given);
  labelling.setAttribute("aria-busy", Boolean(saving));
  $("save").disabled = Boolean(obstacle);
  const state = same(given, saving) ? "Saving…" : saving || draft ? "Not saved yet." : "Saved.";
  $("status").textContent = obstacle || state;
}

function noteChange(replaces = stored()) {
  const given = answer();
  setDraft(view.number, same(given, stored()) ? null : { answer: given, replaces });
  drawState();
}

picking.oninput = drawButtons;
picking.onsubmit = (event) => {
  event.preventDefault();
  attempt("Your pick is not saved.", async () => {
    const pick = picking.elements.pick.value;
    view = await ask(`cases/${view.number}/pick`, { pick });
    draw();
    if (getComputedStyle($("panel")).position === "static") $("panel").scrollIntoView();
    return view.pick !== pick && "This pick is not saved. You picked on this item before, and that pick stands.";
  });
};

labelling.oninput = () => {
  const draft = drafts.get(view.number);
  noteChange(draft && !draft.refused ? draft.replaces : stored());
};

async function save() {
  const draft = drafts.get(view.number);
  saving = answer();
  drawButtons();
  try {
    let replaces = draft ? draft.replaces : stored();
    if (unconfirmed.has(view.number)) {
      const latest = (await ask("progress")).answers[view.number - 1];
      if (isMine(view.number, latest)) replaces = latest;
    }
    unconfirmed.set(view.number, saving);
    progress = await ask(`cases/${view.number}/label`, { ...saving, replaces });
    unconfirmed.delete(view.number);
    noteChange();
  } catch (error) {
    if (error.status === 409) {
      unconfirmed.delete(view.number);
      learn(await ask("progress"));
      drawVerdict();
      if (afterwards !== follow) afterwards = null;
    }
    throw error;
  } finally {
    saving = null;
    drawState();
  }
}

labelling.onsubmit = (event) => {
  event.preventDefault();
  if (saving && !same(saving, answer())) afterwards = () => $("save").click();
  attempt("Your verdict is not saved.", async () => {
    await save();
    // A correction made meanwhile keeps the page on this item.
    if (drafts.has(view.number)) return;
    afterwards ??= () => attempt("Your verdict is saved, but the next item is not loaded.", () => open(nextOpen(view.number)));
  });
};

function settle(chosen) {
  fill(chosen);
  noteChange();
  complain("");
}

$("theirs").onclick = () => settle(stored());
$("restore").onclick = () => settle(drafts.get(view.number).answer);
$("home").onclick = () => go(0);
$("start").onclick = () => go(nextOpen(0));
$("previous").onclick = () => go(view.number - 1);
$("next").onclick = () => go(view.number + 1);

// The header grows when it holds a warning.
new ResizeObserver(([{ target }]) => document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`)).observe(
  document.querySelector("header"),
);
addEventListener("beforeunload", (event) => (drafts.size || saving) && event.preventDefault());
addEventListener("focus", refresh);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, REFRESH_MS);

addEventListener("hashchange", follow);

follow();
