import { keepFocus } from "./focus.js";

/**
 * Handles an event on any element that matches, now or later.
 * @param {string} type
 * @param {string} selector
 * @param {(element: any, event: any) => unknown} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(element, event);
  });
}

/** @type {[string, (element: any) => unknown][]} */
const enhancers = [];

/**
 * Prepares each element that matches, when it enters the page.
 * @param {string} selector
 * @param {(element: any) => unknown} prepare
 */
export function each(selector, prepare) {
  enhancers.push([selector, prepare]);
}

/** @param {Element} root has just entered the page */
export function enhance(root) {
  for (const [selector, prepare] of enhancers) {
    if (root.matches(selector)) prepare(root);
    for (const element of root.querySelectorAll(selector)) prepare(element);
  }
}

/**
 * @param {Element} target
 * @param {string} html comes from the server's templates, which escape all text
 */
export function fill(target, html) {
  keepFocus(() => {
    target.innerHTML = html;
    for (const child of target.children) enhance(child);
  });
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} text
 * @returns {HTMLElement}
 */
export function create(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/**
 * Returns a function that calls work once its own calls have paused.
 * @param {(element: any) => unknown} work
 * @returns {(element: any) => void}
 */
export function settled(work) {
  let timer = 0;
  return (element) => {
    clearTimeout(timer);
    timer = setTimeout(work, 250, element);
  };
}

/**
 * @param {Element} element
 * @param {boolean} busy
 */
export function setBusy(element, busy) {
  if (busy) element.setAttribute("aria-busy", "true");
  else element.removeAttribute("aria-busy");
}
