// Sends forms in the background, so that a refused one stays as it was typed.
import { solveCaptcha } from "./captcha.js";
import { fill, on, setBusy } from "./dom.js";
import { keepFocusLater } from "./focus.js";
import { clearRefusal, showRefusal, toastLater, toastRefusal } from "./notices.js";
import { ask, encoded } from "./server.js";
import { uploadProgress } from "./upload.js";
import { confirmed } from "./widgets.js";

/**
 * Holds the key of each form whose last request may or may not have taken effect.
 * @type {WeakMap<HTMLFormElement, string>}
 */
const keys = new WeakMap();

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} button
 * @returns {FormData}
 */
function fields(form, button) {
  const data = new FormData(form);
  if (button?.name) data.append(button.name, button.value);
  const other = form.dataset.include && document.getElementById(form.dataset.include);
  for (const [name, value] of other ? new FormData(other) : []) data.append(name, value);
  return data;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} button
 * @param {boolean} withCaptcha
 * @param {boolean} [agreed] says that the server's question was answered with yes
 * @returns {Promise<import("./server.js").Answer & {question?: string, yes?: string}>}
 */
async function post(form, button, withCaptcha, agreed) {
  const data = fields(form, button);
  if (agreed) data.set("confirmed", "true");
  if (withCaptcha) data.set("captcha", await solveCaptcha());
  if (!keys.has(form)) keys.set(form, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  const hasFile = form.enctype === "multipart/form-data";
  try {
    // A control named "action" hides the form's property of that name.
    return await ask(button?.getAttribute("formaction") ?? form.getAttribute("action"), {
      body: hasFile ? data : encoded(data),
      key: keys.get(form),
      progress: hasFile ? uploadProgress(form) : undefined,
    });
  } catch (refusal) {
    if (refusal.code === "captcha_required" && !withCaptcha)
      return post(form, button, true, agreed);
    throw refusal;
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement | null} button
 * @param {boolean} [agreed]
 */
async function submit(form, button, agreed) {
  const busy = button ?? form;
  setBusy(busy, true);
  form.dataset.sending = "true";
  delete form.dataset.outdated;
  clearRefusal(form);
  try {
    const answer = await post(form, button, "captcha" in form.dataset, agreed);
    keys.delete(form);
    if (answer.question) {
      if (await confirmed(answer.question, answer.yes)) return submit(form, button, true);
      if ("instant" in form.dataset) form.reset();
    } else if (answer.html === undefined) {
      return leave(answer);
    } else if (form.dataset.outdated && !button) {
      return submit(form, button); // a check of what the form no longer says is of no use
    } else {
      const target = document.getElementById(form.dataset.target);
      fill(target, answer.html);
      target.querySelector("[data-copy]")?.focus();
    }
  } catch (refusal) {
    if (refusal.status >= 400 && refusal.status < 500) keys.delete(form);
    if ("instant" in form.dataset) form.reset();
    if (form.hidden || "quiet" in form.dataset) toastRefusal(refusal);
    else showRefusal(form, refusal);
  }
  delete form.dataset.sending;
  setBusy(busy, false);
}

/** @param {import("./server.js").Answer} answer */
function leave({ location: address, notice }) {
  if (notice) toastLater(notice);
  keepFocusLater();
  if (address) location.assign(address);
  else location.reload();
}

on("submit", "form[method=post]", async (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  if (form.dataset.sending) return;
  const question = button?.dataset.confirm;
  if (question && !(await confirmed(question, button.textContent.trim() || button.title))) return;
  await submit(form, button);
});

on("change", "form[data-instant]", (form) => form.requestSubmit());

on("input", "form[method=post]", (form) => {
  keys.delete(form);
  // A preview is of what the form held before.
  const target = form.dataset.target && document.getElementById(form.dataset.target);
  if (target && form.contains(target)) target.replaceChildren();
});

on("change", "input[data-taken]", async (input) => {
  const name = input.value;
  const answer = await ask(`/api/v1/register/check?${new URLSearchParams({ name })}`).catch(
    () => ({}),
  );
  if (answer.free === false && input.value === name) {
    showRefusal(input.form, { message: input.dataset.taken, field: input.name }, false);
  }
});

// A page that comes back from the browser's history may have been left while sending.
addEventListener("pageshow", (event) => event.persisted && location.reload());
