// From a whole before to that whole after, through the change of each part.

/** @typedef {{name: string, from: number | null, to: number, detail: string}} Fall `from` is null for a whole */

/**
 * What the parts do not explain is a step of its own, so that the fall always adds up.
 * @param {Chart} chart
 * @param {Point[]} points
 * @returns {Fall[]}
 */
function listFalls(chart, [whole, ...parts]) {
  const [before, after] = whole.values.map(Number);
  const nameWhole = (/** @type {number} */ side) =>
    `${labelOf(whole.label)} · ${nameOf(chart.values[side].name)}`;
  /** @type {Fall[]} */
  const falls = [{ name: nameWhole(0), from: null, to: before, detail: '' }];
  let level = before;
  for (const part of parts.filter((point) => !point.values.includes(null))) {
    const to = level + Number(part.values[1]) - Number(part.values[0]);
    falls.push({ name: labelOf(part.label), from: level, to, detail: describeValues(chart, part) });
    level = to;
  }
  if (Math.abs(after - level) > 1e-4 * Math.abs(before))
    falls.push({ name: say('page.waterfall.rest'), from: level, to: after, detail: '' });
  return [...falls, { name: nameWhole(1), from: null, to: after, detail: '' }];
}

/**
 * @param {Chart} chart
 * @returns {Painter}
 */
function waterfallPainter(chart) {
  const { unit } = chart.values[0];
  const pitch = 30;
  return {
    draw(points, width) {
      if (points[0].values.includes(null)) return { height: 1, shapes: [], marks: [] };
      const falls = listFalls(chart, points);
      const area = { x: 190, y: 0, width: width - 284, height: falls.length * pitch };
      const most = largest(falls, (fall) => fall.to) || 1;
      const lowest = -largest(falls, (fall) => -fall.to);
      // Small changes would vanish beside the wholes, so the axis is broken for them.
      const least =
        lowest > 0.8 * most && lowest < most ? lowest - (most - lowest) : Math.min(lowest, 0);
      const xOf = (/** @type {number} */ value) =>
        area.x + ((value - least) / (most - least || 1)) * area.width;
      const shapes = bottomAxis(area, least, most, unit);
      const marks = falls.map(({ name, from, to, detail }, row) => {
        const start = from ?? least;
        const box = {
          x: xOf(Math.min(start, to)),
          y: row * pitch + 3,
          width: Math.max(Math.abs(xOf(to) - xOf(start)), 1.5),
          height: pitch - 6,
        };
        const text = from === null ? formatValue(to, unit) : formatChange(to - from, unit);
        const middle = box.y + box.height / 2;
        shapes.push(
          rectangle(box, `fill ${from === null ? 'whole' : to > from ? 'worse' : 'better'}`),
          caption(area.x - 8, middle, fit(name, area.x - 8), 'end', from === null ? 'strong' : ''),
          caption(box.x + box.width + 6, middle, text, 'start', 'strong'),
        );
        if (from === null && least > 0)
          shapes.push(
            svg('path', { d: `M${area.x + 18} ${box.y}h5l-8 ${box.height}h-5z`, class: 'gap' }),
          );
        return { ...box, describe: () => `${name}: ${text}\n${detail}` };
      });
      const legend = legendOf([
        { style: 'worse', text: say('page.waterfall.more') },
        { style: 'better', text: say('page.waterfall.less') },
      ]);
      if (least > 0) legend.append(html('span', { class: 'faint' }, say('page.waterfall.broken')));
      return { height: area.height + AXIS_HEIGHT, shapes, marks, legend };
    },
  };
}
