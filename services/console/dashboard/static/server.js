/** A request that failed, in the reader's language. */
export class Refusal extends Error {
  /**
   * @param {{message?: string, code?: string, field?: string}} problem
   * @param {number} status is 0 if the server was not reached
   */
  constructor(problem, status) {
    super(problem.message ?? document.body.dataset.offline);
    this.code = problem.code;
    this.field = problem.field;
    this.status = status;
  }
}

/**
 * @typedef {object} Answer is HTML to show, or where to go next
 * @property {string} [html]
 * @property {string} [location] is empty for the same page
 * @property {string} [notice]
 *
 * @typedef {object} Options
 * @property {FormData | URLSearchParams} [body] makes the request a POST
 * @property {string} [key] lets the server recognise a repeat
 * @property {(share: number) => void} [progress] follows the upload, which fetch cannot
 * @property {AbortSignal} [signal] drops the request, whose promise then never settles
 */

/**
 * @param {string} address
 * @param {Options} [options]
 * @returns {Promise<Answer>}
 */
export function ask(address, { body, key, progress, signal } = {}) {
  const request = new XMLHttpRequest();
  request.open(body ? "POST" : "GET", address);
  request.setRequestHeader("Hopline-Script", "1");
  const { workspace } = document.body.dataset;
  if (workspace) request.setRequestHeader("Hopline-Workspace", workspace);
  if (key) request.setRequestHeader("Idempotency-Key", key);
  if (progress) request.upload.onprogress = (event) => progress(event.loaded / event.total);
  signal?.addEventListener("abort", () => request.abort());
  return new Promise((resolve, reject) => {
    request.onerror = () => reject(new Refusal({}, 0));
    request.onload = () => {
      const isJSON = request.getResponseHeader("Content-Type")?.includes("json");
      const answer = isJSON ? JSON.parse(request.responseText) : { html: request.responseText };
      if (request.status < 400) resolve(answer);
      else reject(new Refusal(answer, request.status));
    };
    request.send(body);
  });
}

/**
 * @param {FormData} data
 * @returns {URLSearchParams}
 */
export function encoded(data) {
  return new URLSearchParams([...data].map(([name, value]) => [name, String(value)]));
}
