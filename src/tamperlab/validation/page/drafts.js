// Verdicts that this tab has changed and the server has not stored, by item number. They survive a reload.
// A draft holds its `answer`, the stored verdict that it `replaces`, and whether it was `refused` as stale.

const KEY = `drafts ${location.pathname}`;

export const drafts = new Map(remembered());

function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return [];
  }
}

export function setDraft(number, draft) {
  if (draft) drafts.set(number, draft);
  else drafts.delete(number);
  try {
    sessionStorage.setItem(KEY, JSON.stringify([...drafts]));
  } catch {
    // Storage is blocked or full. The draft lasts until a reload, which asks first.
  }
}

const spelt = (answer) => answer && JSON.stringify([answer.label, answer.reason, answer.note.replace(/\r\n?/g, "\n")]);

export const same = (one, other) => spelt(one) === spelt(other);
