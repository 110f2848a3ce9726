// Item text reaches the page only as text nodes, never as markup.

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function formula({ tag, attributes, text, children }) {
  const node = document.createElementNS("http://www.w3.org/1998/Math/MathML", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text) node.append(text);
  node.append(...children.map(formula));
  return node;
}

function run({ kind, text, changed, math }) {
  const tag = kind === "text" || math ? "span" : kind === "strong" ? "strong" : "code";
  const node = element(tag, "", math ? formula(math) : text);
  if (math) node.title = text;
  return changed ? element("mark", "", node) : node;
}

export function paragraphs(list) {
  return list.map(({ kind, runs }) => element(kind === "heading" ? "h4" : "p", kind, ...runs.map(run)));
}

function side(letter, list, tampered) {
  const role = tampered && (tampered === letter ? "tampered" : "original");
  const title = element("h3", "", `Design ${letter}`, role ? ` · ${role}` : "");
  const body = list.length ? paragraphs(list) : [element("p", "quiet", "Nothing here.")];
  return element("section", `side ${role || ""}`, title, ...body);
}

export function designs({ rows, tampered }) {
  return rows.map((row) =>
    row.shared
      ? element("div", "shared", ...paragraphs(row.shared))
      : element("div", "difference", side("A", row.a, tampered), side("B", row.b, tampered)),
  );
}
