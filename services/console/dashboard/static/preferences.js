// The reader's language, theme and time zone. They are cookies, since the server renders with them.
import { on } from "./dom.js";

/**
 * @param {string} name
 * @param {string} value
 */
function remember(name, value) {
  // biome-ignore lint/suspicious/noDocumentCookie: plain HTTP has no Cookie Store API
  document.cookie = `hopline_${name}=${value}; path=/-/; max-age=31536000; samesite=lax`;
}

/** @type {(name: string) => string | undefined} */
const recall = (name) => document.cookie.match(`(?:^|; )hopline_${name}=([^;]*)`)?.[1];

on("click", "[data-prefer]", ({ dataset: { prefer }, value }) => {
  remember(prefer, value);
  if (prefer === "language") return location.reload();
  document.documentElement.dataset.theme = value;
  for (const button of document.querySelectorAll("[data-prefer=theme]")) {
    button.setAttribute("aria-pressed", String(button.value === value));
  }
});

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && (recall("zone") ?? "UTC") !== zone) {
  remember("zone", zone);
  // Only the pages behind the sign-in show times.
  if (recall("zone") === zone && document.querySelector(".shell")) location.reload();
}
