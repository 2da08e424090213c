// Lines over one axis, with the peak of the first marked.

/**
 * @param {Chart} chart
 * @returns {Painter}
 */
function linePainter(chart) {
  return {
    draw(given, width) {
      const points = given
        .filter((point) => typeof point.x === 'number')
        .sort((a, b) => compareCells(a.x, b.x));
      const { unit } = chart.values[0];
      const xUnit = chart.x?.unit ?? null;
      const area = { x: 72, y: 24, width: width - 88, height: 200 };
      const first = Number(points[0]?.x ?? 0);
      const span = Number(points[points.length - 1]?.x ?? 0) - first || 1;
      const most =
        Math.max(
          largest(points, (point) => largest(point.values, Number)),
          0,
        ) || 1;
      const xOf = (/** @type {Point} */ point) =>
        area.x + ((Number(point.x) - first) / span) * area.width;
      const yOf = (/** @type {number} */ value) =>
        area.y + area.height * (1 - Math.max(value, 0) / most);
      const shapes = [
        ...bottomAxis(area, first, first + span, xUnit),
        ...leftAxis(area, most, unit),
      ];

      // A value holds until the next point. The first series is drawn last, so that it is on top.
      [...chart.values.entries()].reverse().forEach(([i, column]) => {
        const corners = points
          .filter((point) => point.values[i] !== null)
          .map(
            (point, k) =>
              `${k === 0 ? 'M' : 'H'}${xOf(point)}${k === 0 ? ' ' : 'V'}${yOf(Number(point.values[i]))}`,
          );
        const style = `stroke ${colourOf(column.name, i)} ${i > 0 ? `dashed-${i % 2}` : ''}`;
        if (corners.length > 0) shapes.push(svg('path', { d: corners.join(''), class: style }));
      });

      const top = largest(points, (point) => point.values[0] ?? -Infinity);
      const peak = points.find((point) => point.values[0] === top);
      if (peak) {
        const isLeft = xOf(peak) < width / 2;
        const text = say('page.line.peak', {
          value: formatValue(top, unit),
          place: formatValue(peak.x, xUnit),
        });
        shapes.push(
          svg('path', { d: `M${xOf(peak)} 2V${yOf(top)}`, class: 'cursor' }),
          svg('circle', { cx: xOf(peak), cy: yOf(top), r: 5, class: 'fill worse' }),
          caption(xOf(peak) + (isLeft ? 8 : -8), 8, text, isLeft ? 'start' : 'end', 'strong'),
        );
      }
      const marks = points.map((point, i) => ({
        ...area,
        x: xOf(point),
        width: Math.max(xOf(points[i + 1] ?? point) - xOf(point), 1),
        describe: () => `${formatValue(point.x, xUnit)}\n${describeValues(chart, point)}`,
      }));
      return {
        height: area.y + area.height + AXIS_HEIGHT,
        shapes,
        marks,
        legend: seriesLegend(chart, points),
      };
    },
  };
}
