// A tree as an icicle: each node lies under its parent. Choosing one gives it the whole width.

const ICICLE_PITCH = 26;

/** @typedef {{name: string, value: number, start: number, depth: number, branch: number, parent: TreeNode | null, next: number}} TreeNode */

/**
 * @param {Point[]} points in depth-first order
 * @returns {TreeNode[]} each with its start, in the unit of the values
 */
function layOutTree(points) {
  /** @type {{node: TreeNode, level: number}[]} */
  const path = [];
  let nextRoot = 0;
  let branches = 0;
  return points.map((point) => {
    while (path.length > 0 && path[path.length - 1].level >= Number(point.y)) path.pop();
    const parent = path[path.length - 1]?.node ?? null;
    const value = Math.max(point.values[0] ?? 0, 0);
    const start = parent ? parent.next : nextRoot;
    // A colour is handed down a line of dominant children; every other child starts a new one.
    const branch = parent && value > parent.value / 2 ? parent.branch : branches++;
    // A table shows depth by indenting; here the place does.
    const name = formatValue(point.label).replace(/^[·\s]+/, '');
    const node = { name, value, start, depth: path.length, branch, parent, next: start };
    if (parent) parent.next += value;
    else nextRoot += value;
    path.push({ node, level: Number(point.y) });
    return node;
  });
}

/**
 * @param {Chart} chart
 * @param {() => void} redraw
 * @returns {Painter}
 */
function iciclePainter(chart, redraw) {
  const { unit } = chart.values[0];
  let chosen = -1;
  const choose = (/** @type {number} */ position) => {
    chosen = position;
    redraw();
  };
  const reset = button(say('page.zoom.reset'), () => choose(-1));
  return {
    controls: [reset],
    hint: say('page.hint.icicle'),
    draw(points, width) {
      const nodes = layOutTree(points);
      const total = largest(nodes, (node) => node.start + node.value) || 1;
      const view = nodes[chosen] ?? { start: 0, value: total };
      const xOf = (/** @type {number} */ value) =>
        clamp((value - view.start) / view.value, 0, 1) * width;
      /** @type {Drawing} */
      const drawing = { height: ICICLE_PITCH, shapes: [], marks: [] };
      reset.hidden = chosen < 0;
      nodes.forEach((node, position) => {
        const x = xOf(node.start);
        const box = {
          x,
          y: node.depth * ICICLE_PITCH,
          width: xOf(node.start + node.value) - x - 1,
          height: ICICLE_PITCH - 1,
        };
        if (!(box.width > 0.5)) return;
        const worth = `${formatValue(node.value, unit)} (${formatValue(node.value / total, 'share')})`;
        drawing.shapes.push(
          ...labelledBox(box, `${node.name} · ${worth}`, colourOf(null, node.branch)),
        );
        drawing.marks.push({
          ...box,
          describe: () => `${node.name}\n${worth}`,
          activate: () => choose(position),
        });
        drawing.height = Math.max(drawing.height, box.y + ICICLE_PITCH);
      });
      return drawing;
    },
  };
}
