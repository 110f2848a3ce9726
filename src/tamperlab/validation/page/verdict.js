// The form of the second step.

import { $, element } from "./texts.js";

const LONGEST_NOTE = 5000; // As on the server.

export const labelling = $("labelling");

export function drawReasons(reasons) {
  const choices = Object.entries(reasons).map(([value, text], index) => {
    const input = Object.assign(element("input"), { type: "radio", name: "reason", value });
    input.dataset.key = index + 1;
    return element("label", "", input, element("kbd", "", index + 1), text);
  });
  $("reasons").replaceChildren(element("legend", "", "Why?"), ...choices);
}

export function fill(given) {
  labelling.reset();
  for (const name of ["label", "reason", "note"]) labelling.elements[name].value = given?.[name] || "";
}

// Null while the form is empty.
export function answer() {
  const { label, reason, note } = labelling.elements;
  if (!label.value && !note.value) return null;
  return { label: label.value, reason: (label.value !== "valid" && reason.value) || null, note: note.value };
}

export function lacking(given) {
  if (!given?.label) return "Choose a verdict.";
  if (given.label !== "valid" && !given.reason) return "Choose a reason.";
  if ([...given.note].length > LONGEST_NOTE) return `Shorten the note to ${LONGEST_NOTE} characters.`;
  return given.reason === "other" && !given.note.trim() ? "Say why in the note." : "";
}

// What is typed next is the note, and must not be taken for shortcuts.
labelling.addEventListener("click", ({ target }) => target.name === "reason" && $("note").focus());
