// Tables that sort and filter. Only the rows in view are elements, and only once a table is opened.

const FIRST_ROW_COUNT = 50;
const MORE_ROW_COUNT = 200;
const LONG_TEXT_LENGTH = 60;

/**
 * Times have their unit in the heading, and equal decimals so that they line up.
 * @param {Cell} value
 * @param {Column} column
 * @returns {string}
 */
function cellText(value, { unit }) {
  if (unit === 'us' && typeof value === 'number') return TABLE_TIME_FORMAT.format(value / 1e3);
  return formatValue(value, unit === 'bytes' || unit === 'share' ? unit : null);
}

/**
 * @param {Column} column
 * @returns {string}
 */
function headingText({ name, unit }) {
  return !unit || unit === 'bytes' || unit === 'share'
    ? nameOf(name)
    : `${nameOf(name)} (${unit === 'us' ? 'ms' : unit})`;
}

class TableView {
  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    /** @type {string[][] | null} */
    this.searchable = null;
    this.limit = FIRST_ROW_COUNT;
    this.sortColumn = -1;
    this.direction = 1;
    this.headings = table.columns.map((column, i) =>
      html(
        'th',
        { scope: 'col', class: column.is_text ? 'text' : '', title: column.name },
        button(headingText(column), () => this.sortBy(i)),
      ),
    );
    this.body = html('tbody');
    this.filter = html('input', {
      type: 'search',
      placeholder: say('page.table.filter'),
      'aria-label': say('page.table.filter'),
    });
    this.status = html('span', { class: 'faint', role: 'status' });
    this.more = button(say('page.table.more'), () => this.show(this.limit + MORE_ROW_COUNT));
    this.element = html(
      'div',
      {},
      html('div', { class: 'row controls' }, this.filter),
      html(
        'div',
        { class: 'scroll', tabindex: 0 },
        html('table', {}, html('thead', {}, html('tr', {}, ...this.headings)), this.body),
      ),
      html('div', { class: 'row' }, this.status, html('span', { class: 'controls' }, this.more)),
      cutNotice('page.cut.table', table.rows.length, table.row_count),
    );
    this.filter.addEventListener('input', () => this.show(FIRST_ROW_COUNT));
    this.show(FIRST_ROW_COUNT);
  }

  /**
   * Amounts start with the largest, and the rest with the first.
   * @param {number} column
   */
  sortBy(column) {
    this.direction =
      column === this.sortColumn ? -this.direction : this.table.columns[column].unit ? -1 : 1;
    this.headings[this.sortColumn]?.removeAttribute('aria-sort');
    this.headings[column].setAttribute(
      'aria-sort',
      this.direction > 0 ? 'ascending' : 'descending',
    );
    this.sortColumn = column;
    this.show(this.limit);
  }

  /**
   * Every word must be in the row; `column=value` must equal that column.
   * @returns {Cell[][]}
   */
  matchingRows() {
    const { rows, columns } = this.table;
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length === 0) return [...rows];
    const texts = (this.searchable ??= rows.map((row) =>
      row.map((value, i) => cellText(value, columns[i]).toLowerCase()),
    ));
    const tests = words.map((word) => {
      const column = columns.findIndex(({ name }) => word.startsWith(`${name.toLowerCase()}=`));
      return (/** @type {string[]} */ cells) =>
        column >= 0
          ? cells[column] === word.slice(columns[column].name.length + 1)
          : cells.some((cell) => cell.includes(word));
    });
    return rows.filter((_, i) => tests.every((test) => test(texts[i])));
  }

  /** @param {number} limit */
  show(limit) {
    const rows = this.matchingRows();
    const {
      sortColumn,
      table: { columns },
    } = this;
    if (sortColumn >= 0) {
      rows.sort(
        ({ [sortColumn]: a }, { [sortColumn]: b }) =>
          compareCells(a, b) * (a === null || b === null ? 1 : this.direction),
      );
    }
    this.limit = limit;
    this.body.replaceChildren(
      ...rows.slice(0, limit).map((row) =>
        html(
          'tr',
          {},
          ...row.map((value, i) => {
            const text = cellText(value, columns[i]);
            return html(
              'td',
              columns[i].is_text
                ? { class: text.length > LONG_TEXT_LENGTH ? 'text long' : 'text' }
                : {},
              text,
            );
          }),
        ),
      ),
    );
    this.status.textContent = say('page.table.status', {
      shown: formatNumber(Math.min(limit, rows.length)),
      all: formatNumber(rows.length),
    });
    this.more.hidden = rows.length <= limit;
  }
}

/**
 * @param {Table} table
 * @param {number} position among the report's tables
 * @returns {HTMLElement}
 */
function tableDisclosure(table, position) {
  const details = html(
    'details',
    { class: 'table', id: `table-${position}` },
    html(
      'summary',
      {},
      table.plugin === null ? say('report.heading.read') : `${table.plugin}: ${table.name}`,
      html('span', { class: 'faint' }, ` (${formatNumber(table.row_count)})`),
    ),
  );
  details.addEventListener('toggle', () => details.append(new TableView(table).element), {
    once: true,
  });
  return details;
}

/**
 * @param {string} plugin
 * @param {string | null} name
 * @param {string} text
 * @returns {Child} nothing if there is no such table
 */
function tableLink(plugin, name, text) {
  const position = report.tables.findIndex(
    (table) => table.plugin === plugin && table.name === name,
  );
  return position >= 0 && linkTo(`table-${position}`, text);
}
