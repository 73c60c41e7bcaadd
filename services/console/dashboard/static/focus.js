// Keeps the keyboard's place when the page, or a part of it, is drawn anew.

const controls = "a[href], button, input, select, textarea, summary, [tabindex='0']";
const naming = ["name", "href", "formaction", "data-open", "data-show", "data-set"];
const pending = "hopline.focus";

/** @typedef {{selector: string, index: number}} Place finds an element's like in new markup */

/**
 * @param {Element} element
 * @returns {Place}
 */
function placeOf(element) {
  if (element.id) return { selector: `#${CSS.escape(element.id)}`, index: 0 };
  const names = element.matches("button") ? [...naming, "class", "value"] : [...naming, "class"];
  const tests = names
    .filter((name) => element.hasAttribute(name))
    .map((name) => `[${name}="${CSS.escape(element.getAttribute(name))}"]`);
  const selector = element.localName + tests.join("");
  return { selector, index: [...document.querySelectorAll(selector)].indexOf(element) };
}

/** @type {(place: Place) => HTMLElement | undefined} */
const find = ({ selector, index }) => document.querySelectorAll(selector)[index];

/**
 * @param {HTMLElement | undefined} element
 * @returns {boolean} whether it took the focus, which a hidden or disabled one does not
 */
function take(element) {
  element?.focus({ preventScroll: true });
  return element === document.activeElement;
}

/**
 * Runs a change to the page. If that removes what has the focus, its like gets it, or else the
 * first control of the nearest part that is left.
 * @param {() => void} change
 */
export function keepFocus(change) {
  const focused = document.activeElement;
  const place = placeOf(focused);
  const { selectionStart, selectionEnd } = focused;
  const parts = [];
  for (let part = focused.parentElement; part; part = part.parentElement) parts.push(part);
  change();
  if (focused.isConnected) return;

  const like = find(place);
  if (!like?.matches("summary")) like?.closest("details:not(.menu)")?.setAttribute("open", "");
  if (take(like)) {
    if (typeof selectionStart === "number") like.setSelectionRange(selectionStart, selectionEnd);
    return;
  }
  for (const part of parts) {
    const left = part.isConnected ? part : document.getElementById(part.id);
    const heir = [...(left?.querySelectorAll(controls) ?? [])].find(take);
    if (heir?.matches(":focus-visible")) heir.scrollIntoView({ block: "nearest" });
    if (heir) return;
  }
}

/**
 * Is what the keyboard was last on, outside any dialog, or null after a click elsewhere.
 * @type {Element | null}
 */
let last = null;

document.addEventListener("focusin", ({ target }) => {
  if (!target.closest("dialog")) last = target.matches(":focus-visible") ? target : null;
});

/** Has the focus come back, if the next page to load is this one. */
export function keepFocusLater() {
  if (last?.isConnected)
    sessionStorage.setItem(pending, JSON.stringify({ path: location.pathname, ...placeOf(last) }));
}

const kept = JSON.parse(sessionStorage.getItem(pending));
sessionStorage.removeItem(pending);
if (kept?.path === location.pathname && !document.querySelector("main [autofocus]:not(dialog *)"))
  take(find(kept));
