// The URLs in the editor of a link, and the UTM parameters that they share.
import { each, on } from "./dom.js";
import { getParameter, setParameter } from "./query.js";
import { ask } from "./server.js";

const urlSelector = "#editor [inputmode=url]";

/** Holds the inputs that had a URL when they were last left. */
const settled = new WeakSet();

/** @type {(form: HTMLFormElement) => HTMLInputElement[]} */
const utmInputs = (form) => [...form.querySelectorAll("[data-utm]")];

/** @type {(input: HTMLInputElement) => boolean} */
const isWebURL = (input) =>
  input.value.trim() !== "" &&
  !/^(?!https?:)[a-z][a-z\d+-]*:(?!\d+(\/|$))/i.test(input.value.trim());

/** @type {(form: HTMLFormElement) => HTMLInputElement[]} */
const webURLs = (form) =>
  [...form.querySelectorAll(urlSelector)].filter((url) => settled.has(url) && isWebURL(url));

/**
 * Shows each parameter that every page which gets visitors has. With no URL yet,
 * what has been filled in waits for one.
 * @param {HTMLFormElement} form
 */
export function readUTM(form) {
  const all = webURLs(form);
  const testing = all.some((url) => url.name.startsWith("variants"));
  const urls = all.filter((url) => !testing || url.name !== "url");
  for (const input of urls.length ? utmInputs(form) : []) {
    const values = new Set(urls.map((url) => getParameter(url.value, input.dataset.utm)));
    input.dataset.example ??= input.placeholder;
    input.value = values.size === 1 ? [...values][0] : "";
    input.placeholder =
      values.size === 1 ? input.dataset.example : input.closest("details").dataset.differs;
    if (input.value || values.size > 1) input.closest("details").open = true;
  }
}

/**
 * Gives a URL that is new the parameters that it lacks.
 * @param {HTMLInputElement} url
 */
function settle(url) {
  for (const { value, dataset } of !settled.has(url) && isWebURL(url) ? utmInputs(url.form) : []) {
    if (!getParameter(url.value, dataset.utm))
      url.value = setParameter(url.value.trim(), dataset.utm, value.trim());
  }
  if (url.value) settled.add(url);
  else settled.delete(url);
  readUTM(url.form);
}

/**
 * Reports whether a URL may have words around it, which only the server can tell.
 * @param {HTMLInputElement} url
 * @returns {boolean}
 */
const mayBeText = (url) => /[^!-~]|.https?:\/\//i.test(url.value.trim());

/** @param {HTMLInputElement} url */
async function dropWords(url) {
  const text = url.value;
  const body = new URLSearchParams({ url: text });
  const answer = await ask("/-/links/url", { body }).catch(() => ({ url: text }));
  if (url.value === text) url.value = answer.url;
}

each("#editor", (form) => {
  for (const url of form.querySelectorAll(urlSelector)) if (url.value) settled.add(url);
  readUTM(form);
});

on("input", urlSelector, async (url, event) => {
  if (event.inputType === "insertFromPaste" && mayBeText(url)) await dropWords(url);
  if (settled.has(url)) readUTM(url.form);
});

on("change", urlSelector, async (url) => {
  if (mayBeText(url)) await dropWords(url);
  if (url.form) settle(url);
});

on("input", "#editor [data-utm]", (input) => {
  input.placeholder = input.dataset.example ?? input.placeholder;
  for (const url of webURLs(input.form))
    url.value = setParameter(url.value.trim(), input.dataset.utm, input.value.trim());
});
