"use strict";
// Text from items and models reaches the page as text nodes, or as HTML from the design renderer.

const byId = (id) => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const packed = document.querySelectorAll("script.details");
const PAGE = 100;
const DEFAULTS = { judge: "", outcome: "any", category: "", search: "" };
const OUTCOMES = {
  r: ["right", "Right"],
  m: ["flipped", "Right in some repeats"],
  w: ["wrong", "Wrong"],
  f: ["flipped", "Flipped"],
  n: ["unanswered", "Not answered"],
};
let matching = [];
let selected = null;
let turn = 0;
let searchable = null;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function button(label, action) {
  return Object.assign(element("button", "", label), { onclick: action });
}

function rendered(html) {
  return Object.assign(element("div"), { innerHTML: html });
}

// The state is the filters and the open item. It lives in the address, and the controls follow it.

const filters = () => Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, byId(name).value]));

function address(state) {
  const query = new URLSearchParams(Object.entries(state).filter(([name, value]) => value && value !== DEFAULTS[name]));
  return query.size ? `#items?${query}` : "#items";
}

function go(state, { replace = false, focus = false } = {}) {
  const isSame = address(state) === location.hash;
  history[replace || isSame ? "replaceState" : "pushState"](state, "", address(state));
  return apply(state, focus);
}

function link(className, state, ...children) {
  const made = Object.assign(element("a", className, ...children), { href: address(state) });
  made.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(state, { focus: true });
  };
  return made;
}

function follow() {
  const [, query] = location.hash.match(/^#items\?(.*)/) ?? [];
  if (query !== undefined) return apply(Object.fromEntries(new URLSearchParams(query)), true);
  // A link to another section leaves the browser as it is, also after a reload.
  if (!history.state) history.replaceState({ ...filters(), item: selected?.id }, "");
  return apply(history.state, false);
}

const chosenRow = () => (byId("judge").value === "" ? null : index.rows.indexOf(byId("judge").value));
const outcomes = (item, rows) => rows.map((row) => item.outcomes[row]).filter((code) => code in OUTCOMES);

function matches(item) {
  const chosen = outcomes(item, chosenRow() === null ? index.main : [chosenRow()]);
  const everyone = outcomes(item, index.main);
  const category = byId("category").value;
  const outcome = {
    any: chosenRow() === null || chosen.length > 0,
    missed: chosen.some((code) => code !== "r"),
    flipped: chosen.includes("f"),
    unanswered: chosen.includes("n"),
    "missed-by-all": everyone.length > 0 && !everyone.includes("r") && !everyone.includes("m"),
    "solved-by-all": everyone.length > 0 && everyone.every((code) => code === "r"),
  }[byId("outcome").value];
  return outcome && (!category || item.category === category);
}

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[\s_]+/g, " ");

function textOf(html) {
  const text = html.replace(/<\/?(?:mark|span|strong|em|code)\b[^>]*>/g, "").replace(/<[^>]*>/g, " ");
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

async function wordsOf(item) {
  const { about, paper, flaw, context, designs, rows } = await unpack(item);
  const said = (side) => [side.text, side.reasoning, side.grades, side.review?.map(([, fields]) => fields.map(([, text]) => text))];
  const unheaded = designs.replace(/<h3>\w+<\/h3>|<p class="absent">[^<]*/g, "");
  return {
    own: folded([item.id, paper, about, textOf(flaw + context + unheaded)].join(" ")),
    rows: index.rows.map((_, row) => folded((rows[row] ?? []).map(said).flat(4).join(" "))),
  };
}

// The texts are unpacked at the first search. With a judge chosen, only its rationales count.
async function search(items, words) {
  const row = chosenRow();
  searchable ??= (async () => {
    const all = [];
    while (all.length < index.items.length) all.push(...(await Promise.all(index.items.slice(all.length, all.length + PAGE).map(wordsOf))));
    return all;
  })();
  const texts = await searchable;
  return items.filter((item) => {
    const { own, rows } = texts[item.at];
    return words.every((word) => own.includes(word) || (row === null ? rows : [rows[row]]).some((text) => text.includes(word)));
  });
}

function tally(item) {
  const codes = outcomes(item, chosenRow() === null ? index.main : [chosenRow()]);
  if (codes.length === 0) return "";
  if (codes.length === 1) return element("span", ...OUTCOMES[codes[0]]);
  const right = codes.filter((code) => code === "r").length;
  return element("span", right === codes.length ? "right" : right ? "flipped" : "wrong", `${right} of ${codes.length} right`);
}

function listItems(items, atLeast = 0) {
  const size = Math.max(PAGE, atLeast);
  for (const item of items.slice(0, size)) {
    const remarks = [tally(item), item.kind !== "item" && item.kind, item.category].filter(Boolean);
    const small = element("small", "", ...remarks.flatMap((remark) => [" · ", remark]).slice(1));
    const entry = link("entry", { ...filters(), item: item.id }, item.id, small);
    if (item === selected) entry.setAttribute("aria-current", "true");
    byId("list").append(entry);
  }
  if (items.length > size) {
    const more = button("Show more items", () => {
      listItems(items.slice(size));
      more.nextSibling.focus();
      more.remove();
    });
    more.className = "more";
    byId("list").append(more);
  }
}

function counts() {
  const count = (items, kind) => items.filter((item) => item.kind === kind).length;
  const parts = ["item", "twin", "easy item"].flatMap((kind) => {
    const [some, all] = [matching, index.items].map((items) => count(items, kind).toLocaleString("en"));
    return all === "0" ? [] : `${some} of ${all} ${kind}${all === "1" ? "" : "s"}`;
  });
  return new Intl.ListFormat("en-GB").format(parts);
}

async function apply(state, focus) {
  const mine = ++turn;
  for (const [name, fallback] of Object.entries(DEFAULTS)) {
    const [control, value] = [byId(name), state[name] ?? fallback];
    if (control.value !== value) control.value = value;
    if (control.selectedIndex < 0) control.value = fallback;
  }
  const words = folded(byId("search").value).match(/(?<=(?:^| )["“])[^"“” ][^"“”]*(?=["”])|[^"“” ]+/g);
  let found = index.items.filter(matches);
  if (words) {
    if (!searchable) byId("count").textContent = "Searching…";
    found = await search(found, words);
    if (mine !== turn) return;
  }
  matching = found;
  selected = (state.item ? index.items.find((item) => item.id === state.item) : matching[0]) ?? null;
  byId("count").textContent = counts();
  const [list, scrolled] = [byId("list"), byId("list").scrollTop];
  list.replaceChildren();
  listItems(matching, matching.includes(selected) ? PAGE * Math.ceil((matching.indexOf(selected) + 1) / PAGE) : 0);
  const entry = list.querySelector("[aria-current]");
  if (entry) list.scrollTop = Math.min(entry.offsetTop, Math.max(scrolled, entry.offsetTop + entry.offsetHeight - list.clientHeight));
  const absent = state.item ? `This report has no item named ${state.item}.` : "No item matches these filters.";
  const parts = selected ? shown(selected, await unpack(selected)) : [element("p", "note", absent)];
  if (mine !== turn) return;
  byId("item").replaceChildren(...parts.filter(Boolean));
  if (!focus) return;
  if (state.item) byId("item").focus({ preventScroll: true });
  byId(state.item ? "item" : "items").scrollIntoView();
}

async function unpack(item) {
  const bytes = Uint8Array.from(atob(packed[item.at].textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function record([heading, fields]) {
  const pairs = fields.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]);
  return element("div", "", heading && element("h5", "", heading), element("dl", "record", ...pairs));
}

function side(shown) {
  return element(
    "div",
    "side",
    element("p", "", `${shown.heading}: `, element("span", shown.tone, shown.verdict)),
    shown.reasoning && element("details", "", element("summary", "", "Reasoning"), element("p", "text", shown.reasoning)),
    shown.text && element("p", "text", shown.text),
    ...(shown.review ?? []).map(record),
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

function backToTheList() {
  (byId("list").querySelector("[aria-current]") ?? byId("search")).focus();
}

function edit(designs) {
  const label = () => (byId("item").classList.contains("folded") ? "Show the shared text" : "Hide the shared text");
  const fold = button(label(), () => {
    byId("item").classList.toggle("folded");
    fold.textContent = label();
  });
  const pair = rendered(designs);
  const change = pair.querySelector("mark, .caret");
  const toChange = change && button("Go to the difference", () => change.scrollIntoView({ block: "center" }));
  return [element("p", "actions", toChange, pair.querySelector(".shared") && fold), pair];
}

function shown(item, details) {
  const next = matching[matching.indexOf(item) + 1];
  const sibling = index.items.find((other) => other.id === details.twin_of);
  return [
    element("h3", "", item.id),
    element("p", "note", details.about),
    !matching.includes(item) && element("p", "notice", "The filters leave this item out of the list."),
    element(
      "p",
      "actions",
      button("Back to the list", backToTheList),
      next && link("", { ...filters(), item: next.id }, "Next item"),
      link("", { item: item.id }, "Link to this item"),
      sibling && link("", { item: sibling.id }, "The item that it is a twin of"),
    ),
    details.flaw && element("h4", "", "The planted flaw (never shown to a judge)"),
    details.flaw && rendered(details.flaw),
    element("h4", "", "Context"),
    rendered(details.context),
    element("h4", "", "The edit"),
    ...edit(details.designs),
    element("h4", "", "Judgments"),
    ...judgments(item, details),
  ];
}

const categories = [...new Set(index.items.map((item) => item.category).filter(Boolean))].sort();
byId("judge").append(new Option("All judges", ""), ...index.rows.map((name) => new Option(name, name)));
byId("category").append(new Option("Any", ""), ...categories.map((category) => new Option(category, category)));
for (const name of Object.keys(DEFAULTS)) {
  // One search is one step of the history, however many keys it took.
  byId(name).oninput = () => go(filters(), { replace: name === "search" && Boolean(history.state?.search) && !history.state.item });
}
byId("item").onkeydown = (event) => event.key === "Escape" && backToTheList();
addEventListener("popstate", follow);
follow();
