// The greeting, and a tile for each item.

import { $, element } from "./texts.js";

const SIGNS = { new: "", picked: "…", valid: "✓", invalid: "✗", unsure: "?", unsaved: "!" };

// `next` is the first item that is still open, or 0 if there is none.
export function drawOverview(validator, states, next, begun, go) {
  $("greeting").textContent = `${next ? "Welcome" : "All done. Thank you"}, ${validator}`;
  $("finished").hidden = Boolean(next);
  $("instructions").hidden = !next;
  $("start").replaceChildren(begun ? `Go on with item ${next} ` : "Start ", element("kbd", "", "Enter"));
  const tiles = states.map((state, index) => {
    const tile = element("button", state, `${index + 1} ${SIGNS[state]}`);
    tile.setAttribute("aria-label", `Item ${index + 1}: ${state}`);
    tile.onclick = () => go(index + 1);
    return tile;
  });
  $("grid").replaceChildren(...tiles);
}
