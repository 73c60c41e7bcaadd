// The reader's language, theme and time zone. They are cookies, since the server renders with them.
import { each, on } from "./dom.js";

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
const rendered = recall("zone") ?? "UTC";
if (zone) remember("zone", zone);
// Only the pages behind the sign-in show times.
if (zone && rendered !== zone && recall("zone") === zone && document.querySelector(".shell")) {
  location.reload();
}

each("select[data-every-zone]", (select) => {
  const chosen = select.value;
  const names = new Set([chosen, zone, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  const options = [...names].filter(Boolean).sort();
  select.replaceChildren(select.options[0], ...options.map((name) => new Option(name)));
  select.value = chosen;
});
