// Edits one parameter of a URL, and leaves every other byte as it was typed.

/**
 * @param {string} url
 * @returns {{start: string, pairs: string[], fragment: string}}
 */
function split(url) {
  const [, start, query, fragment] = url.match(/^([^?#]*)(?:\?([^#]*))?(.*)$/s);
  return { start, pairs: query ? query.split("&") : [], fragment };
}

/**
 * @param {string} url
 * @param {string} name
 * @returns {string}
 */
export function getParameter(url, name) {
  return new URLSearchParams(split(url).pairs.join("&")).get(name) ?? "";
}

/**
 * @param {string} url
 * @param {string} name
 * @param {string} value removes the parameter if it is empty
 * @returns {string}
 */
export function setParameter(url, name, value) {
  const { start, pairs, fragment } = split(url);
  const found = pairs.findIndex((pair) => pair.split("=")[0] === name);
  if (found < 0 && !value) return url;
  pairs.splice(
    found < 0 ? pairs.length : found,
    1,
    ...(value ? [`${name}=${encodeURIComponent(value)}`] : []),
  );
  return start + (pairs.length ? `?${pairs.join("&")}` : "") + fragment;
}
