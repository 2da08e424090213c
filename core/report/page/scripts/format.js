// Words from the catalogue, and numbers with their units.

const UNIT_SUFFIX = /_(us|ns|bytes|gbps)$/;
const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const NUMBER_FORMATS = [0, 1, 2, 3, 4, 5, 6].map(
  (digits) => new Intl.NumberFormat('en', { maximumFractionDigits: digits }),
);
const TABLE_TIME_FORMAT = new Intl.NumberFormat('en', {
  minimumFractionDigits: 3,
  maximumFractionDigits: 3,
});

/**
 * The catalogue's text with its fields filled in.
 * @param {string} id
 * @param {Record<string, string | number>} fields
 * @returns {string}
 */
function say(id, fields = {}) {
  const pattern = report.words[id];
  if (pattern === undefined) console.error(`the catalogue lacks ${id}`);
  return (pattern ?? id).replace(/\{(\w+)\}/g, (whole, name) => String(fields[name] ?? whole));
}

/**
 * A column's, a lane's or a piece of evidence's name for people, without its unit.
 * @param {string} name
 * @returns {string}
 */
function nameOf(name) {
  const stem = name.replace(UNIT_SUFFIX, '');
  const words = stem.replace(/_/g, ' ');
  return report.words[`page.name.${stem}`] ?? words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * A value that is a word of the catalogue's is translated; any other stays as it is.
 * @param {Cell} value
 * @returns {string}
 */
function labelOf(value) {
  return value === null
    ? say('value.unknown')
    : (report.words[`page.name.${value}`] ?? String(value));
}

/**
 * @param {string} name of a column or piece of evidence that states no unit
 * @returns {string | null}
 */
function unitByName(name) {
  return /(^|_)share$/.test(name)
    ? 'share'
    : (UNIT_SUFFIX.exec(name)?.[1].replace('gbps', 'GB/s') ?? null);
}

/**
 * With fewer decimals the larger it is; a tiny number keeps two digits rather than reading as 0.
 * @param {number} value
 * @returns {string}
 */
function formatNumber(value) {
  const size = Math.abs(value);
  if (size < 0.001) return String(Number(value.toPrecision(2)));
  return NUMBER_FORMATS[size >= 100 ? 1 : size >= 1 ? 2 : 3].format(value);
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatSize(bytes) {
  const power = clamp(Math.floor(Math.log2(Math.abs(bytes)) / 10), 0, SIZE_UNITS.length - 1);
  return `${formatNumber(bytes / 1024 ** power)} ${SIZE_UNITS[power]}`;
}

/**
 * @param {Cell} value
 * @param {string | null} [unit]
 * @returns {string}
 */
function formatValue(value, unit) {
  if (value === null) return '–';
  if (typeof value === 'boolean') return say(value ? 'value.yes' : 'value.no');
  if (typeof value === 'string') return value;
  if (unit === 'us') return `${formatNumber(value / 1e3)} ms`;
  if (unit === 'bytes') return formatSize(value);
  if (unit === 'share') return `${(value * 100).toFixed(1)}%`;
  const number = Number.isInteger(value) ? String(value) : formatNumber(value);
  return unit ? `${number} ${unit}` : number;
}

/**
 * @param {number} value
 * @param {string | null} unit
 * @returns {string} with its sign
 */
function formatChange(value, unit) {
  return (value < 0 ? '−' : '+') + formatValue(Math.abs(value), unit);
}

/**
 * @param {Column | null} column
 * @param {Cell} value
 * @returns {string} such as "Rank 3"
 */
function formatNamed(column, value) {
  return column && typeof value !== 'string'
    ? `${nameOf(column.name)} ${labelOf(value)}`
    : labelOf(value);
}

/**
 * Numbers by size, texts by their characters, and nulls last.
 * @param {Cell} a
 * @param {Cell} b
 * @returns {number}
 */
function compareCells(a, b) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return a < b ? -1 : Number(a > b);
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 * @returns {number}
 */
function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
