// A chart with its title, its choice of group, and the link to its table.

/** @type {Record<string, (chart: Chart, redraw: () => void) => Painter>} */
const PAINTERS = {
  bars: barsPainter,
  'heat-map': heatMapPainter,
  line: linePainter,
  icicle: iciclePainter,
  waterfall: waterfallPainter,
  timeline: (chart, redraw) => new TimelinePainter(chart, redraw),
};

/**
 * @param {Cell[][]} rows
 * @returns {Point[]}
 */
function pointsOf(rows) {
  return rows.map(([group, x, y, label, ...values]) => ({
    group,
    x,
    y,
    label,
    values: /** @type {(number | null)[]} */ (values),
  }));
}

/**
 * What can be chosen for showing. The first is the mean, or else the group of the first row.
 * @param {Chart} chart
 * @returns {{text: string, points: Point[]}[]}
 */
function viewsOf(chart) {
  const points = pointsOf(chart.rows);
  if (!chart.group || chart.kind === 'timeline')
    return points.length > 0 ? [{ text: '', points }] : [];
  const [first, ...others] = [...groupBy(points, (point) => point.group)];
  const groups = first ? [first, ...others.sort(([a], [b]) => compareCells(a, b))] : [];
  const views = groups.map(([group, members]) => ({
    text: group === null ? '' : formatNamed(chart.group, group),
    points: members,
  }));
  return chart.means?.length
    ? [
        {
          text: say('page.chart.mean', { group: nameOf(chart.group.name) }),
          points: pointsOf(chart.means),
        },
        ...views,
      ]
    : views;
}

/**
 * @param {number} position among the report's charts
 * @returns {boolean} whether it has a value to show
 */
function isDrawn(position) {
  const { means, rows } = report.charts[position];
  return pointsOf(means ?? rows).some(({ values }) => values.some((value) => value !== null));
}

/**
 * @param {Chart} chart
 * @returns {Child[]}
 */
function chartLimits(chart) {
  if (!chart.means) return [cutNotice('page.cut.chart', chart.rows.length, chart.row_count)];
  return [
    cutNotice('page.cut.chart', chart.means.length, chart.mean_count ?? 0),
    chart.rows.length === 0 && html('p', { class: 'faint cut' }, say('page.cut.only-mean')),
  ];
}

/**
 * @param {Chart} chart
 * @param {number} position among the report's charts
 * @returns {HTMLElement}
 */
function chartFigure(chart, position) {
  const views = viewsOf(chart);
  const choice = html(
    'select',
    { 'aria-label': nameOf(chart.group?.name ?? '') },
    ...views.map((view) => html('option', {}, view.text || say('value.unknown'))),
  );
  const redraw = () => views.length > 0 && plot.draw(views[choice.selectedIndex].points);
  const painter = PAINTERS[chart.kind](chart, redraw);
  const plot = new Plot(chart.title, painter);
  const finding = allFindings().find(
    ({ plugin, charts }) => plugin === chart.plugin && charts[0] === position,
  );

  choice.addEventListener('change', redraw);

  let drawnWidth = 0;
  const figure = html(
    'figure',
    { class: 'card', id: `chart-${position}`, 'data-kind': chart.kind },
    html(
      'figcaption',
      {},
      html(
        'div',
        { class: 'row' },
        html('h3', { class: 'grow' }, chart.title),
        views.length > 1 ? choice : html('span', { class: 'faint' }, views[0]?.text),
        html(
          'span',
          { class: 'row controls' },
          ...(painter.controls ?? []),
          tableLink(chart.plugin, chart.table, say('page.chart.table')),
        ),
      ),
      chart.caption && html('p', { class: 'faint' }, chart.caption),
    ),
    plot.element,
    finding &&
      html('p', { class: 'behind' }, html('b', {}, `${say('page.chart.finding')} `), finding.title),
    painter.hint && html('p', { class: 'faint hint' }, painter.hint),
    ...chartLimits(chart),
  );
  const fitWidth = () => {
    if (plot.element.clientWidth === drawnWidth) return;
    drawnWidth = plot.element.clientWidth;
    redraw();
  };
  window.addEventListener('resize', fitWidth);
  // By then the figure is in the page, and has a width.
  queueMicrotask(fitWidth);
  return figure;
}

/**
 * Those behind the most valuable findings come first. One without a value is left out.
 * @returns {HTMLElement[]}
 */
function chartFigures() {
  const linked = allFindings().flatMap((finding) => finding.charts);
  return [...new Set([...linked, ...report.charts.keys()])]
    .filter(isDrawn)
    .map((position) => chartFigure(report.charts[position], position));
}
