// Solves the server's proof of work. Browsers offer no SHA-256 on plain HTTP.
import { ask, Refusal } from "./server.js";

/** @type {number[]} */
const primes = [];
for (let n = 2; primes.length < 64; n++) {
  if (primes.every((prime) => n % prime)) primes.push(n);
}

/** @type {(root: number) => number} */
const fraction = (root) => ((root % 1) * 2 ** 32) | 0;
const initial = primes.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
const rounds = primes.map((prime) => fraction(Math.cbrt(prime)));

/** @type {(word: number, bits: number) => number} */
const turn = (word, bits) => (word >>> bits) | (word << (32 - bits));

const schedule = new Int32Array(64);

/**
 * @param {number[]} state
 * @param {number[]} block has 16 words
 * @returns {number[]}
 */
function compress(state, block) {
  schedule.set(block);
  for (let i = 16; i < 64; i++) {
    const far = schedule[i - 15];
    const near = schedule[i - 2];
    schedule[i] =
      schedule[i - 16] +
      schedule[i - 7] +
      (turn(far, 7) ^ turn(far, 18) ^ (far >>> 3)) +
      (turn(near, 17) ^ turn(near, 19) ^ (near >>> 10));
  }
  let [a, b, c, d, e, f, g, h] = state;
  for (let i = 0; i < 64; i++) {
    const first =
      h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + rounds[i] + schedule[i];
    const second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
  }
  return [a, b, c, d, e, f, g, h].map((word, i) => (word + state[i]) | 0);
}

/**
 * @param {string} text is ASCII
 * @returns {number[]} the digest, as eight signed words
 */
export function sha256(text) {
  const words = new Array((((text.length + 8) >> 6) + 1) * 16).fill(0);
  for (let i = 0; i <= text.length; i++) {
    words[i >> 2] |= (i < text.length ? text.charCodeAt(i) : 0x80) << (24 - 8 * (i % 4));
  }
  words[words.length - 1] = text.length * 8;
  let state = initial;
  for (let i = 0; i < words.length; i += 16) state = compress(state, words.slice(i, i + 16));
  return state;
}

/** @returns {Promise<string>} the answer to a new challenge */
export async function solveCaptcha() {
  const challenge = await ask("/api/v1/captcha");
  const wanted = challenge.challenge.match(/.{8}/g).map((word) => Number.parseInt(word, 16) | 0);
  for (let number = 0; number <= challenge.max_number; number++) {
    if (sha256(challenge.salt + number).every((word, i) => word === wanted[i])) {
      return btoa(JSON.stringify({ ...challenge, number }));
    }
    if (number % 10000 === 0) await new Promise((resume) => setTimeout(resume));
  }
  throw new Refusal({}, 0);
}
