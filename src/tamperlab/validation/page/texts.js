// Item text reaches the page as text nodes, or as HTML in which the server's renderer has escaped it.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

let stop = -1;

// The first mark of each difference, and each mark that is too far below the one before to be seen with it.
function stops() {
  return [...$("designs").querySelectorAll(".difference")].flatMap((difference) => {
    const marks = [...difference.querySelectorAll("mark")].map((mark) => [mark.getClientRects()[0].top, mark]);
    const apart = [];
    for (const found of marks.sort(([a], [b]) => a - b)) {
      if (!apart.length || found[0] - apart.at(-1)[0] > innerHeight / 5) apart.push(found);
    }
    return apart.length ? apart.map(([, mark]) => mark) : [difference];
  });
}

export function drawTexts({ context, designs, flaw = "" }) {
  for (const [id, html] of Object.entries({ context, designs, flaw })) $(id).innerHTML = html;
  const count = $("designs").querySelectorAll(".difference").length;
  $("jump-text").textContent = count === 1 ? "Go to the difference" : `Next of ${count} differences`;
  $("jump").disabled = !count;
  stop = -1;
}

$("fold").onclick = () => $("fold").setAttribute("aria-pressed", $("designs").classList.toggle("folded"));
$("jump").onclick = () => {
  const all = stops();
  stop = (stop + 1) % all.length;
  all[stop].scrollIntoView({ block: "nearest", inline: "nearest" });
  // With the designs' headings too, if they are near enough.
  const { top } = all[stop].getClientRects()[0];
  const covered = document.querySelector("header").offsetHeight + document.querySelector(".tools").offsetHeight;
  const depth = top - all[stop].closest(".difference").getBoundingClientRect().top;
  scrollBy(0, top - Math.min(covered + depth + 8, innerHeight * 0.55));
};
