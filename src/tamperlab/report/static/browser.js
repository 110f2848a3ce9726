"use strict";
// Text from items and models reaches the page as text nodes only.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const packed = document.querySelectorAll("script.details");
const PAGE = 100;
const WORDS_AROUND_A_CHANGE = 25;
const OUTCOMES = {
  r: ["right", "Right"],
  m: ["flipped", "Right in some repeats"],
  w: ["wrong", "Wrong"],
  f: ["flipped", "Flipped"],
  n: ["unanswered", "Not answered"],
};
let selected = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

const chosenRow = () => (byId("judge").value === "" ? null : Number(byId("judge").value));
const outcomes = (item, rows) => rows.map((row) => item.outcomes[row]).filter((code) => code in OUTCOMES);

function matches(item) {
  const chosen = outcomes(item, chosenRow() === null ? index.main : [chosenRow()]);
  const everyone = outcomes(item, index.main);
  const category = byId("category").value;
  const words = [item.id, item.paper, item.flaw].join(" ").toLowerCase();
  const outcome = {
    any: chosenRow() === null || chosen.length > 0,
    missed: chosen.some((code) => code !== "r"),
    flipped: chosen.includes("f"),
    unanswered: chosen.includes("n"),
    "missed-by-all": everyone.length > 0 && !everyone.includes("r") && !everyone.includes("m"),
    "solved-by-all": everyone.length > 0 && everyone.every((code) => code === "r"),
  }[byId("outcome").value];
  return outcome && (!category || item.category === category) && words.includes(byId("search").value.trim().toLowerCase());
}

function tally(item) {
  const codes = outcomes(item, chosenRow() === null ? index.main : [chosenRow()]);
  if (codes.length === 0) return "";
  if (codes.length === 1) return element("span", ...OUTCOMES[codes[0]]);
  const right = codes.filter((code) => code === "r").length;
  return element("span", right === codes.length ? "right" : right ? "flipped" : "wrong", `${right} of ${codes.length} right`);
}

function listItems(items) {
  for (const item of items.slice(0, PAGE)) {
    const result = tally(item);
    const button = element("button", "entry", item.id, element("small", "", result, result && item.category && " · ", item.category));
    button.onclick = () => show(item, button);
    byId("list").append(button);
  }
  if (items.length > PAGE) {
    const more = element("button", "more", "Show more items");
    more.onclick = () => {
      more.remove();
      listItems(items.slice(PAGE));
    };
    byId("list").append(more);
  }
}

function filter() {
  const items = index.items.filter(matches);
  byId("count").textContent = `${items.length.toLocaleString("en")} of ${index.items.length.toLocaleString("en")} items`;
  byId("list").replaceChildren();
  listItems(items);
  if (items.length) return show(items[0], byId("list").firstChild);
  selected = null;
  byId("item").replaceChildren(element("p", "note", "No item matches these filters."));
}

async function unpack(item) {
  const bytes = Uint8Array.from(atob(packed[item.at].textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function folded(text, isFirst, isLast) {
  const words = text.match(/\s*\S+\s*/g) ?? [];
  const start = isFirst ? 0 : WORDS_AROUND_A_CHANGE;
  const end = words.length - (isLast ? 0 : WORDS_AROUND_A_CHANGE);
  if (end - start < WORDS_AROUND_A_CHANGE) return [text];
  const gap = element("button", "gap", `Show ${end - start} unchanged words`);
  gap.onclick = () => gap.replaceWith(words.slice(start, end).join(""));
  return [words.slice(0, start).join(""), gap, words.slice(end).join("")];
}

function diff(spans) {
  const made = element("div", "text diff");
  spans.forEach((span, at) => {
    if (typeof span === "string") made.append(...folded(span, at === 0, at === spans.length - 1));
    else made.append(span[0] && element("del", "", span[0]), span[1] && element("ins", "", span[1]));
  });
  return made;
}

function edit({ spans, designs }) {
  if (spans) {
    const key = element("p", "legend", element("del", "", "only in the original"), element("ins", "", "only in the tampered design"));
    return [key, diff(spans)];
  }
  const whole = ["Original", "Tampered"].map((name, at) => element("div", "side", element("p", "", name), element("p", "text", designs[at])));
  return [element("p", "note", "The designs share too little for a diff."), element("div", "sides designs", ...whole)];
}

function side(shown) {
  return element(
    "div",
    "side",
    element("p", "", `${shown.heading}: `, element("span", shown.tone, shown.verdict)),
    shown.reasoning && element("details", "", element("summary", "", "Reasoning"), element("p", "text", shown.reasoning)),
    shown.text && element("p", "text", shown.text),
    shown.omitted && element("p", "note", "This rationale is left out to keep the page small."),
    ...(shown.grades ?? []).map((grade) => element("p", "note grade", grade)),
  );
}

function judgments(item, details) {
  const rows = index.rows.map((_, row) => row).filter((row) => details.rows[row] && (chosenRow() ?? row) === row);
  const opened = rows.find((row) => index.main.includes(row) && item.outcomes[row] !== "r") ?? rows[0];
  return rows.map((row) => {
    const [tone, label] = OUTCOMES[item.outcomes[row]] ?? ["unanswered", "Not scored"];
    const summary = element("summary", "", element("span", `outcome ${tone}`, label), index.rows[row]);
    const made = element("details", "judgment", summary, element("div", "sides", ...details.rows[row].map(side)));
    made.open = row === opened;
    return made;
  });
}

async function show(item, button) {
  selected = item;
  byId("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  const details = await unpack(item);
  if (selected !== item) return;
  const parts = [
    element("h3", "", item.id),
    element("p", "note", details.about),
    item.flaw && element("h4", "", "The planted flaw (never shown to a judge)"),
    item.flaw && element("p", "text", item.flaw),
    element("h4", "", "Context"),
    element("p", "text", details.context),
    element("h4", "", "The edit"),
    ...edit(details),
    element("h4", "", "Judgments"),
    ...judgments(item, details),
  ];
  byId("item").replaceChildren(...parts.filter(Boolean));
}

const categories = [...new Set(index.items.map((item) => item.category).filter(Boolean))].sort();
byId("judge").append(new Option("All judges", ""), ...index.rows.map((name, row) => new Option(name, row)));
byId("category").append(new Option("Any", ""), ...categories.map((category) => new Option(category, category)));
for (const control of document.querySelectorAll(".filters select, .filters input")) control.oninput = filter;
filter();
