// Stacked bars: lying and labelled while they are few, standing side by side when they are many.

const MAX_LYING_BARS = 16;

/**
 * @param {Point} point
 * @returns {number}
 */
function stackedTotal(point) {
  return point.values.reduce(
    (/** @type {number} */ sum, value) => sum + Math.max(value ?? 0, 0),
    0,
  );
}

/**
 * @param {Chart} chart
 * @param {Point} point
 * @returns {string}
 */
function describeBar(chart, point) {
  return `${formatNamed(chart.y, point.y)}: ${formatValue(stackedTotal(point), chart.values[0].unit)}\n${describeValues(chart, point)}`;
}

/**
 * @param {Chart} chart
 * @param {Point[]} points
 * @param {number} width
 * @returns {Drawing}
 */
function drawLyingBars(chart, points, width) {
  const pitch = points.length > 8 ? 24 : 30;
  const { unit } = chart.values[0];
  const area = { x: 104, y: 0, width: width - 190, height: points.length * pitch };
  const most = largest(points, stackedTotal) || 1;
  const shapes = bottomAxis(area, 0, most, unit);
  const marks = points.map((point, row) => {
    const box = { x: area.x, y: row * pitch + 3, width: 0, height: pitch - 6 };
    const middle = box.y + box.height / 2;
    point.values.forEach((value, i) => {
      if (!value || value < 0) return;
      const part = { ...box, x: box.x + box.width, width: (value / most) * area.width };
      const text = formatValue(value, unit);
      shapes.push(
        ...labelledBox(
          part,
          fit(text, part.width - 8) === text ? text : '',
          colourOf(chart.values[i].name, i),
        ),
      );
      box.width += part.width;
    });
    shapes.push(
      caption(area.x - 8, middle, fit(formatNamed(chart.y, point.y), area.x - 8), 'end'),
      caption(
        box.x + box.width + 6,
        middle,
        formatValue(box.width > 0 ? stackedTotal(point) : null, unit),
        'start',
        'strong',
      ),
    );
    return { ...box, describe: () => describeBar(chart, point) };
  });
  return { height: area.height + AXIS_HEIGHT, shapes, marks };
}

/**
 * One path for each series, so that a thousand bars are a handful of elements.
 * @param {Chart} chart
 * @param {Point[]} points
 * @param {number} width
 * @returns {Drawing}
 */
function drawStandingBars(chart, points, width) {
  const area = { x: 72, y: 8, width: width - 88, height: 220 };
  const most = largest(points, stackedTotal) || 1;
  const pitch = area.width / points.length;
  const thickness = pitch > 6 ? pitch - 1 : pitch;
  const floors = points.map(() => area.y + area.height);
  const shapes = leftAxis(area, most, chart.values[0].unit);
  chart.values.forEach((column, i) => {
    const d = points
      .map((point, k) => {
        const height = (Math.max(point.values[i] ?? 0, 0) / most) * area.height;
        floors[k] -= height;
        return `M${area.x + k * pitch} ${floors[k]}h${thickness}v${height}h${-thickness}z`;
      })
      .join('');
    shapes.push(
      svg('path', {
        d,
        'shape-rendering': pitch >= 1 ? 'crispEdges' : 'auto',
        class: `fill ${colourOf(column.name, i)}`,
      }),
    );
  });
  const stride = 2 ** Math.max(Math.ceil(Math.log2(44 / pitch)), 0);
  const baseline = area.y + area.height + 12;
  shapes.push(caption(area.x - 16, baseline + 2, nameOf(chart.y?.name ?? ''), 'end', 'strong'));
  for (let k = 0; k < points.length; k += stride) {
    shapes.push(
      caption(
        area.x + (k + 0.5) * pitch,
        baseline,
        fit(labelOf(points[k].y), stride * pitch),
        'middle',
      ),
    );
  }
  const marks = points.map((point, k) => ({
    ...area,
    x: area.x + k * pitch,
    width: thickness,
    describe: () => describeBar(chart, point),
  }));
  return { height: area.y + area.height + AXIS_HEIGHT, shapes, marks };
}

/**
 * @param {Chart} chart
 * @returns {Painter}
 */
function barsPainter(chart) {
  return {
    draw: (points, width) => ({
      ...(points.length > MAX_LYING_BARS ? drawStandingBars : drawLyingBars)(chart, points, width),
      legend: seriesLegend(chart, points),
    }),
  };
}
