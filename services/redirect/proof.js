// Finds the proof of work that guessing.go asks for, and sends it. Browsers offer no SHA-256 on
// plain HTTP, and theirs is too slow for many short inputs.
const form = document.forms[0];

const primes = Array.from({ length: 310 }, (_, i) => i + 2).filter((n, _, all) =>
  all.every((d) => d >= n || n % d),
);
const start = Int32Array.from(primes.slice(0, 8), (p) => Math.sqrt(p) * 2 ** 32);
const constants = Int32Array.from(primes, (p) => Math.cbrt(p) * 2 ** 32);

// One padded block: four words of puzzle, the number, the end mark and the length in bits.
const words = new Int32Array(64);
words.set(form.puzzle.value.match(/.{8}/g).map((hex) => Number.parseInt(hex, 16)));
words[5] = 1 << 31;
words[15] = 160;

/** @type {(x: number, by: number) => number} */
const rotate = (x, by) => (x >>> by) | (x << -by);

/**
 * @param {number} number
 * @returns {number} the first word of the hash
 */
function hash(number) {
  words[4] = number;
  let [a, b, c, d, e, f, g, h] = start;
  for (let i = 0; i < 64; i++) {
    if (i >= 16) {
      const x = words[i - 15];
      const y = words[i - 2];
      words[i] = words[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3));
      words[i] += words[i - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10));
    }
    const sum = rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25);
    const t = (h + sum + (g ^ (e & (f ^ g))) + constants[i] + words[i]) | 0;
    h = g;
    g = f;
    f = e;
    e = (d + t) | 0;
    d = c;
    c = b;
    b = a;
    a = (t + (rotate(b, 2) ^ rotate(b, 13) ^ rotate(b, 22)) + ((b & c) | (d & (b | c)))) | 0;
  }
  return a + start[0];
}

/** @param {number} from */
function search(from) {
  const bits = Number(form.bits.value);
  const to = from + 50000;
  for (let number = from; number < to; number++) {
    if (Math.clz32(hash(number)) >= bits) {
      form.proof.value += number;
      form.submit();
      return;
    }
  }
  setTimeout(search, 0, to);
}

search(0);
