// Numbers and commands as text.

const ABSENT = "–";

function orAbsent(format) {
  return (value) => (Number.isFinite(value) ? format(value) : ABSENT);
}

const whole = orAbsent((value) => Math.round(value).toLocaleString("en-US"));
const percent = orAbsent((share) => `${(100 * share).toFixed(1)}%`);
const roundPercent = (share) => `${Number((100 * share).toFixed(2))}%`;

const decimal = orAbsent((value) => {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(3)).toExponential();
  return value.toLocaleString("en-US", { maximumSignificantDigits: size < 1 ? 3 : 4 });
});

// For axes: 250k, 1.5M.
function compact(value) {
  if (value < 1e4 || value >= 1e9) return decimal(value);
  return value < 1e6 ? `${decimal(value / 1e3)}k` : `${decimal(value / 1e6)}M`;
}

function countOf(count, noun, plural = `${noun}s`) {
  return `${whole(count)} ${count === 1 ? noun : plural}`;
}

// Pasted into a shell, each word stays one word, and is not run.
function command(...words) {
  const quoted = (word) => (/^[\w=+,./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ["train_image_classifier", ...words.map(quoted)].join(" ");
}

