const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const SIZES = [
  ["GiB", 2 ** 30],
  ["MiB", 2 ** 20],
  ["KiB", 2 ** 10],
  ["B", 1],
];
const DURATIONS = [
  ["y", 31_557_600_000],
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
];

export const whole = (number) => WHOLE.format(number);

export const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

export const rate = (perSecond) => (perSecond < 10 ? SHORT : WHOLE).format(perSecond);

export const size = (bytes) => inUnits(bytes, SIZES);

export const duration = (millis) => inUnits(millis, DURATIONS);

/** In UTC, and spelled as a DATETIME in a result is. */
export const dateTime = (millis) => new Date(millis).toISOString().slice(0, -1).replace("T", " ");

export const clock = (millis) => dateTime(millis).slice(-12, -4);

/** The start of a text, never ending in half a character. */
export const beginning = (text, length) =>
  text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;

function inUnits(amount, units) {
  const [name, unit] = units.find(([, each]) => amount >= each) ?? units.at(-1);
  return `${SHORT.format(amount / unit)} ${name}`;
}
