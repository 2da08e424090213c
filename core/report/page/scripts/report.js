// The data that page-data.c, page-charts.c and page-tables.c write.

/** @typedef {string | number | boolean | null} Cell */
/** @typedef {{name: string, unit: string | null, is_text?: boolean}} Column */
/**
 * A list that may be cut; `count` is its whole length.
 * @template T
 * @typedef {{items: T[], count: number}} Capped
 */
/**
 * @typedef {object} Finding
 * @property {string} id
 * @property {string} plugin
 * @property {string} severity
 * @property {string} title
 * @property {string} remedy
 * @property {number | null} recoverable_us
 * @property {string | null} table
 * @property {string} ranks
 * @property {string | null} steps
 * @property {{name: string, value: Cell}[]} evidence
 * @property {number[]} charts positions in the report's charts
 */
/**
 * @typedef {object} Chart
 * @property {string} id
 * @property {string} kind
 * @property {string} title
 * @property {string | null} caption
 * @property {string} plugin
 * @property {string} table
 * @property {boolean} low_is_bad
 * @property {Column | null} group
 * @property {Column | null} x
 * @property {Column | null} y
 * @property {Column | null} label
 * @property {Column[]} values
 * @property {Cell[][]} rows each `[group, x, y, label, ...values]`
 * @property {number} row_count
 * @property {Cell[][]} [means] over the groups
 * @property {number} [mean_count]
 */
/** @typedef {{plugin: string | null, name: string, columns: Column[], rows: Cell[][], row_count: number}} Table */
/** @typedef {{role: string, has_marks: boolean, step_us: number, parts_us: Record<string, number | null>}} MeanStep */
/** @typedef {{message: string, code: string, place: string}} Remark */
/**
 * @typedef {object} ReportData
 * @property {string} version
 * @property {Record<string, string | undefined>} words
 * @property {string[]} read
 * @property {MeanStep[]} steps
 * @property {string} no_findings
 * @property {string | null} gaps
 * @property {Capped<Finding>} findings
 * @property {Capped<Finding>} notices
 * @property {Record<string, Capped<Remark>>} remarks by kind
 * @property {string[]} setting lines of profiler code that would fill the gaps
 * @property {{status: string, text: string}[]} plugins
 * @property {Chart[]} charts
 * @property {Table[]} tables
 */

/** @type {ReportData} */
const report = JSON.parse(document.getElementById('data')?.textContent ?? '');
