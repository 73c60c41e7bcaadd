import { create, each, on } from "./dom.js";

const pending = "hopline.notice";

/**
 * @param {string} text
 * @param {boolean} [wrong]
 */
export function toast(text, wrong = false) {
  const note = create("p", wrong ? "toast failure" : "toast", text);
  document.getElementById("toasts").replaceChildren(note);
  setTimeout(() => note.toggleAttribute("hidden", true), wrong ? 9000 : 3500);
}

/** @param {string} text is shown on the next page */
export function toastLater(text) {
  sessionStorage.setItem(pending, text);
}

/** @param {import("./server.js").Refusal} refusal */
export function toastRefusal(refusal) {
  toast(refusal.message, true);
}

/**
 * @param {{message: string}} refusal
 * @param {string} className
 * @returns {HTMLElement}
 */
export function explain(refusal, className) {
  const note = create("p", className, refusal.message);
  note.setAttribute("role", "alert");
  return note;
}

/** @param {HTMLFormElement} form */
export function clearRefusal(form) {
  form.querySelector("#refusal")?.remove();
  for (const input of form.querySelectorAll('[aria-describedby="refusal"]')) {
    input.removeAttribute("aria-invalid");
    input.removeAttribute("aria-describedby");
  }
}

/**
 * Finds the input that a problem blames: "tags[2]" is "tags", and "rules[0].when" its first part.
 * @param {HTMLFormElement} form
 * @param {string} [field]
 * @returns {HTMLInputElement | undefined}
 */
function blamed(form, field) {
  const inputs = [...form.querySelectorAll("[name]:not([type=hidden]):not(button)")];
  const name = field?.replace(/\[\d+\]$/, "");
  return (
    inputs.find((input) => input.name === name) ??
    inputs.find((input) => input.name.startsWith(`${name}.`))
  );
}

/**
 * Shows a refusal at the input that it blames, or else above the form's buttons.
 * @param {HTMLFormElement} form
 * @param {{message: string, field?: string}} refusal
 * @param {boolean} [moveFocus]
 */
export function showRefusal(form, refusal, moveFocus = true) {
  clearRefusal(form);
  document.getElementById("refusal")?.remove();
  const input = blamed(form, refusal.field);
  const note = explain(refusal, input ? "refusal" : "refusal boxed");
  note.id = "refusal";
  if (input) {
    const place = input.closest(".row") ?? input.closest(".shorten-box, label") ?? input;
    if (place.matches(".field, .row")) place.append(note);
    else place.after(note);
    for (let fold = note.closest("details"); fold; fold = fold.parentElement.closest("details"))
      fold.open = true;
    input.setAttribute("aria-invalid", "true");
    input.setAttribute("aria-describedby", note.id);
    if (moveFocus) input.focus();
  } else {
    const buttons = [...form.querySelectorAll("footer, .large")].findLast(
      (end) => end.offsetParent,
    );
    if (buttons) buttons.before(note);
    else form.append(note);
  }
  note.scrollIntoView({ block: "nearest" });
}

// What is said about one field stays while another is being filled in.
on("input", "form", (form, event) => {
  const place = form.querySelector("#refusal")?.closest(".field, .row");
  if (!place || place.contains(event.target)) clearRefusal(form);
});

// A screen reader misses a live region that arrives with its text, so one that stays repeats it.
each("[data-announce]", ({ innerText }) => {
  const announcer = document.getElementById("announcer");
  if (announcer.textContent !== innerText) announcer.textContent = innerText;
});

if (sessionStorage.getItem(pending)) toast(sessionStorage.getItem(pending));
sessionStorage.removeItem(pending);
