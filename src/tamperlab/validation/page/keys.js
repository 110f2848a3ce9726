// Shortcuts, and telling them from a note that is typed without going to its box first.

import { drafts } from "./drafts.js";
import { $ } from "./texts.js";
import { answer, fill, labelling } from "./verdict.js";

const BUTTONS = { arrowleft: "previous", arrowright: "next", h: "home", j: "jump", d: "fold" };
const PAUSE_MS = 1500;

// Letters that changed a verdict, and may yet turn out to start a word: `{ letters, before, at }`.
let doubtful = null;

const shown = (id) => !$(id).closest("[hidden]");

function choose(choice, event, earlier) {
  const given = answer();
  if (choice.name === "label" && given?.label) {
    // On a stored verdict, "uvery" may be U and a note. Neither reading is safe, so the page will ask.
    const touched = drafts.has(Number(location.hash.slice(1)));
    const before = earlier?.before ?? (touched ? given : { ...given, label: "" });
    doubtful = { letters: (earlier?.letters ?? "") + event.key, before, at: event.timeStamp };
  }
  choice.click();
}

function startNote(letter, earlier) {
  const given = earlier?.before ?? answer();
  fill({ ...given, note: (given?.note ? `${given.note} ` : "") + (earlier?.letters ?? "") + letter });
  $("note").focus();
  labelling.dispatchEvent(new Event("input"));
}

addEventListener("pointerdown", () => (doubtful = null));
// After a mouse click, Enter should confirm the answer rather than press that button again.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
addEventListener("keydown", (event) => {
  if (event.altKey || event.isComposing || event.key === "Shift") return;
  const key = event.key.toLowerCase();
  const typing = event.target === $("note");
  const earlier = doubtful && event.timeStamp - doubtful.at < PAUSE_MS ? doubtful : null;
  doubtful = null;
  if (key === "enter") {
    if (event.target.matches("button, a") || (typing && event.shiftKey)) return;
    event.preventDefault();
    if (event.repeat) return;
    if (typing && !$("save").disabled) event.target.blur();
    return $(["save", "confirm", "start"].find(shown))?.click();
  }
  if (key === "escape") event.target.blur?.();
  if (!shown("case") || event.ctrlKey || event.metaKey) return;
  if (typing && ($("note").value || !key.startsWith("arrow"))) return;
  const choice = [...document.querySelectorAll("[data-key]")].find(
    (input) => input.dataset.key === key && !input.closest("[hidden]"),
  );
  const letter = shown("note") && [...event.key].length === 1;
  if (choice) choose(choice, event, earlier);
  else if (letter && earlier) startNote(event.key, earlier);
  else if (BUTTONS[key]) $(BUTTONS[key]).click();
  else if (key === "n") $("note").focus();
  else if (letter && key !== " ") startNote(event.key);
  else return;
  event.preventDefault();
});
