// What the kinds of chart share: shapes, labels, axes and colours.

/** @typedef {{group: Cell, x: Cell, y: Cell, label: Cell, values: (number | null)[]}} Point */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/**
 * A place that the pointer and the arrow keys can visit.
 * @typedef {Box & {describe: () => string, activate?: () => void}} Mark
 */
/** @typedef {{height: number, shapes: SVGElement[], marks: Mark[], legend?: HTMLElement}} Drawing */
/**
 * One chart's painter, which keeps its zoom.
 * @typedef {object} Painter
 * @property {(points: Point[], width: number) => Drawing} draw
 * @property {HTMLElement[]} [controls]
 * @property {string} [hint]
 * @property {(surface: SVGElement) => void} [listen]
 */

const NAMED_COLOURS = ['compute', 'communication', 'transfer', 'wait', 'copy', 'idle', 'host'];
const SERIES_COLOUR_COUNT = 6;
const CHARACTER_WIDTH = 7.1;
const AXIS_HEIGHT = 22;

/**
 * The parts of a step have one colour everywhere; other series take theirs in turn.
 * @param {Cell} name
 * @param {number} position
 * @returns {string} a class
 */
function colourOf(name, position) {
  const stem = String(name).replace(UNIT_SUFFIX, '');
  return NAMED_COLOURS.includes(stem) ? stem : `series-${position % SERIES_COLOUR_COUNT}`;
}

/**
 * @param {Box} box
 * @param {string} style
 * @returns {SVGElement}
 */
function rectangle({ x, y, width, height }, style) {
  return svg('rect', {
    x,
    y,
    width: Math.max(width, 0),
    height: Math.max(height, 0),
    class: style,
  });
}

/**
 * @param {number} x
 * @param {number} y of its middle
 * @param {string} text
 * @param {string} anchor
 * @param {string} style
 * @returns {SVGElement}
 */
function caption(x, y, text, anchor = 'start', style = '') {
  return svg('text', { x, y: y + 4, 'text-anchor': anchor, class: style }, text);
}

/**
 * @param {string} text
 * @param {number} width
 * @returns {string} as much of it as fits, or nothing if that is too little to read
 */
function fit(text, width) {
  let kept = '';
  let left = width / CHARACTER_WIDTH;
  for (const character of text) {
    left -= character > '\u2e7f' ? 1.8 : character >= 'A' && character <= 'Z' ? 1.25 : 1;
    if (left < 0) return kept.length > 3 ? `${[...kept].slice(0, -1).join('')}…` : '';
    kept += character;
  }
  return text;
}

/**
 * @param {Box} box
 * @param {string} text
 * @param {string} colour
 * @returns {SVGElement[]} a filled box, with the text in it if there is room
 */
function labelledBox(box, text, colour) {
  const shown = fit(text, box.width - 8);
  const shape = rectangle(box, `fill ${colour}`);
  return shown
    ? [shape, caption(box.x + 4, box.y + box.height / 2, shown, 'start', `inside ${colour}`)]
    : [shape];
}

/**
 * Round values within a range.
 * @param {number} least
 * @param {number} most
 * @param {number} count at most about this many
 * @param {string | null} unit
 * @returns {{value: number, text: string}[]}
 */
function ticksOf(least, most, count, unit) {
  if (!(most > least)) return [];
  const rough = (most - least) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step =
    unit === 'bytes'
      ? 2 ** Math.ceil(Math.log2(rough))
      : power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const digits = clamp(Math.ceil(-Math.log10(step / 1e3)), 0, NUMBER_FORMATS.length - 1);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, i) => {
    const value = (first + i) * step + 0;
    return {
      value,
      text:
        unit === 'us'
          ? `${NUMBER_FORMATS[digits].format(value / 1e3)} ms`
          : formatValue(value, unit),
    };
  });
}

/**
 * Upright rules across an area, with their values below it.
 * @param {Box} area
 * @param {number} least
 * @param {number} most
 * @param {string | null} unit
 * @returns {SVGElement[]}
 */
function bottomAxis(area, least, most, unit) {
  return ticksOf(least, most, area.width / 90, unit).flatMap(({ value, text }) => {
    const x = area.x + ((value - least) / (most - least)) * area.width;
    return [
      svg('path', { d: `M${x} ${area.y}v${area.height}`, class: 'rule' }),
      caption(x, area.y + area.height + 12, text, 'middle'),
    ];
  });
}

/**
 * Level rules across an area, from 0 up, with their values to its left.
 * @param {Box} area
 * @param {number} most
 * @param {string | null} unit
 * @returns {SVGElement[]}
 */
function leftAxis(area, most, unit) {
  return ticksOf(0, most, area.height / 36, unit).flatMap(({ value, text }) => {
    const y = area.y + area.height * (1 - value / most);
    return [
      svg('path', { d: `M${area.x} ${y}h${area.width}`, class: 'rule' }),
      caption(area.x - 8, y, text, 'end'),
    ];
  });
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 * @returns {number} the largest measure, or -Infinity
 */
function largest(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item)), -Infinity);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => Cell} keyOf
 * @returns {Map<Cell, T[]>} in the order in which the keys first appear
 */
function groupBy(items, keyOf) {
  /** @type {Map<Cell, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const members = groups.get(keyOf(item));
    if (members) members.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/**
 * @param {Chart} chart
 * @param {Column} column
 * @returns {string}
 */
function seriesName(chart, column) {
  return report.words[`page.series.${chart.id}.${column.name}`] ?? nameOf(column.name);
}

/**
 * @param {Chart} chart
 * @param {Point} point
 * @returns {string} a line for each value that is known
 */
function describeValues(chart, point) {
  return chart.values
    .flatMap((column, i) =>
      point.values[i] === null
        ? []
        : `${seriesName(chart, column)}: ${formatValue(point.values[i], column.unit)}`,
    )
    .join('\n');
}

/**
 * @param {Chart} chart
 * @param {Point[]} points
 * @returns {HTMLElement} of the series that have something to show
 */
function seriesLegend(chart, points) {
  return legendOf(
    chart.values
      .map((column, i) => ({ style: colourOf(column.name, i), text: seriesName(chart, column) }))
      .filter((_, i) => points.some((point) => point.values[i])),
  );
}
