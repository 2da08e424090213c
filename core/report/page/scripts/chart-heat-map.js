// A heat map. On a long axis neighbours share a cell, which shows the worst of them and zooms in.

const MAX_HEAT_CELLS = 32;

/** @typedef {{keys: Cell[], size: number, count: number, binOf: Map<Cell, number>}} HeatAxis */

/**
 * @param {Cell[]} values
 * @returns {HeatAxis}
 */
function heatAxis(values) {
  const keys = [...new Set(values)].sort(compareCells);
  const size = Math.ceil(keys.length / MAX_HEAT_CELLS) || 1;
  const binOf = new Map(keys.map((key, i) => [key, Math.floor(i / size)]));
  return { keys, size, count: Math.ceil(keys.length / size), binOf };
}

/**
 * @param {HeatAxis} axis
 * @param {number} bin
 * @returns {string}
 */
function binLabel(axis, bin) {
  return labelOf(axis.keys[bin * axis.size]);
}

/**
 * @param {Chart} chart
 * @param {Box} area
 * @param {HeatAxis} across
 * @param {HeatAxis} down
 * @returns {SVGElement[]}
 */
function heatLabels(chart, area, across, down) {
  const pitch = area.width / across.count;
  const shapes = [
    rectangle(area, 'ground'),
    caption(area.x, 8, `${nameOf(chart.x?.name ?? '')} →`, 'start', 'strong'),
    caption(
      area.x - 8,
      area.y - 10,
      fit(`${nameOf(chart.y?.name ?? '')} ↓`, area.x - 8),
      'end',
      'strong',
    ),
  ];
  const stride = Math.ceil(30 / pitch);
  for (let bin = 0; bin < across.count; bin += stride) {
    shapes.push(
      caption(
        area.x + (bin + 0.5) * pitch,
        area.y - 10,
        fit(binLabel(across, bin), pitch * stride) || '…',
        'middle',
      ),
    );
  }
  for (let bin = 0; bin < down.count; bin += down.count > 16 ? 2 : 1) {
    shapes.push(
      caption(
        area.x - 8,
        area.y + ((bin + 0.5) * area.height) / down.count,
        fit(binLabel(down, bin), area.x - 8),
        'end',
      ),
    );
  }
  return shapes;
}

/**
 * @param {Chart} chart
 * @param {Point[]} all the points with a value, which set the scale
 * @param {Point[]} points those in view
 * @param {number} width
 * @param {(members: Point[]) => void} zoom
 * @returns {Drawing}
 */
function drawHeatMap(chart, all, points, width, zoom) {
  const { unit } = chart.values[0];
  const sign = chart.low_is_bad ? -1 : 1;
  const badness = (/** @type {Point} */ point) => sign * Number(point.values[0]);
  const worst = largest(all, badness);
  const best = chart.low_is_bad ? all.map(badness).sort((a, b) => a - b)[(all.length - 1) >> 1] : 0;
  // Between 0 and the worst, or the median and 0, so that nearly equal values look nearly equal.
  const strengthOf = (/** @type {Point} */ point) =>
    clamp((badness(point) - best) / (Math.abs(chart.low_is_bad ? best : worst) || 1), 0, 1);
  const across = heatAxis(points.map((point) => point.x));
  const down = heatAxis(points.map((point) => point.y));
  const cell = {
    width: Math.min((width - 120) / across.count, 120),
    height: clamp(360 / down.count, 12, 32),
  };
  const area = {
    x: 104,
    y: 38,
    width: cell.width * across.count,
    height: cell.height * down.count,
  };
  const shapes = heatLabels(chart, area, across, down);
  const bins = groupBy(
    points,
    (point) => Number(down.binOf.get(point.y)) * across.count + Number(across.binOf.get(point.x)),
  );
  const marks = [...bins]
    .sort(([a], [b]) => Number(a) - Number(b))
    .map(([bin, members]) => {
      const point = members.reduce((a, b) => (badness(b) > badness(a) ? b : a));
      const x = area.x + (Number(bin) % across.count) * cell.width;
      const box = {
        x,
        y: area.y + Math.floor(Number(bin) / across.count) * cell.height,
        width: cell.width - 1,
        height: cell.height - 1,
      };
      const strength = strengthOf(point);
      const text = formatValue(point.values[0], unit);
      shapes.push(
        fillElement(rectangle(box, 'heat'), { 'fill-opacity': 0.12 + 0.88 * strength }, []),
      );
      if (cell.height >= 18 && fit(text, box.width - 4) === text) {
        shapes.push(
          caption(
            x + box.width / 2,
            box.y + box.height / 2,
            text,
            'middle',
            strength > 0.65 ? 'on-heat' : 'strong',
          ),
        );
      }
      const place = `${formatNamed(chart.y, point.y)}, ${formatNamed(chart.x, point.x)}: ${text}`;
      return {
        ...box,
        describe: () =>
          members.length > 1
            ? `${place}\n${say('page.heat.worst-of', { count: members.length })}`
            : place,
        activate: across.size * down.size > 1 ? () => zoom(members) : undefined,
      };
    });
  const legend = html(
    'div',
    { class: 'legend row' },
    html(
      'span',
      {},
      chart.low_is_bad && '≥ ',
      formatValue(sign * best, unit),
      html('i', { class: 'ramp' }),
      formatValue(chart.low_is_bad ? 0 : worst, unit),
    ),
    across.size * down.size > 1 && html('span', { class: 'faint' }, say('page.heat.binned')),
  );
  return { height: area.y + area.height + 2, shapes, marks, legend };
}

/**
 * @param {Chart} chart
 * @param {() => void} redraw
 * @returns {Painter}
 */
function heatMapPainter(chart, redraw) {
  /** @type {{xs: Set<Cell>, ys: Set<Cell>} | null} */
  let view = null;
  const zoom = (/** @type {Point[] | null} */ members) => {
    view = members && {
      xs: new Set(members.map((point) => point.x)),
      ys: new Set(members.map((point) => point.y)),
    };
    redraw();
  };
  const reset = button(say('page.zoom.reset'), () => zoom(null));
  return {
    controls: [reset],
    draw(points, width) {
      const known = points.filter((point) => point.values[0] !== null);
      const shown = known.filter(
        (point) => !view || (view.xs.has(point.x) && view.ys.has(point.y)),
      );
      reset.hidden = !view;
      return shown.length > 0
        ? drawHeatMap(chart, known, shown, width, zoom)
        : { height: 1, shapes: [], marks: [] };
    },
  };
}
