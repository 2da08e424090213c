// Spans in lanes, on a time axis that zooms and pans.

const TRACK_HEIGHT = 20;
const MAX_TRACKS = 3;
const LANE_LABEL_WIDTH = 190;

/** @typedef {{start: number, end: number, point: Point}} TimeSpan */
/** @typedef {{group: Cell, name: Cell, tracks: TimeSpan[][]}} Lane */

/**
 * Spans that overlap go on further tracks of their lane; the last track takes all that is left.
 * @param {Point[]} points
 * @returns {Lane[]}
 */
function layOutLanes(points) {
  const known = points.filter((point) => typeof point.x === 'number' && point.values[0] !== null);
  return [...groupBy(known, (point) => point.group)].flatMap(([group, members]) =>
    [...groupBy(members, (point) => point.y)].map(([name, own]) => {
      /** @type {TimeSpan[][]} */
      const tracks = [];
      for (const point of own.sort((a, b) => compareCells(a.x, b.x))) {
        const span = {
          start: Number(point.x),
          end: Number(point.x) + Number(point.values[0]),
          point,
        };
        // An overlap of less than half hides little, and is not worth a track.
        const free = tracks.find(
          (track, i) =>
            track[track.length - 1].end <= (span.start + span.end) / 2 || i === MAX_TRACKS - 1,
        );
        if (free) free.push(span);
        else tracks.push([span]);
      }
      return { group, name, tracks };
    }),
  );
}

class TimelinePainter {
  /**
   * @param {Chart} chart
   * @param {() => void} redraw
   */
  constructor(chart, redraw) {
    this.chart = chart;
    this.redraw = redraw;
    /** @type {Lane[] | null} */
    this.lanes = null;
    // The view, as shares of the whole time.
    this.offset = 0;
    this.extent = 1;
    this.width = 1;
    this.wasDragged = false;
    this.hint = say('page.hint.timeline');
    this.controls = [
      button(say('page.zoom.in'), () => this.zoom(0.5, 0.5)),
      button(say('page.zoom.out'), () => this.zoom(2, 0.5)),
      button(say('page.zoom.reset'), () => this.show(0, 1)),
    ];
  }

  /**
   * @param {number} offset
   * @param {number} extent
   */
  show(offset, extent) {
    this.extent = clamp(extent, 1e-5, 1);
    this.offset = clamp(offset, 0, 1 - this.extent);
    this.redraw();
  }

  /**
   * @param {number} factor
   * @param {number} pivot the share of the view that stays in place
   */
  zoom(factor, pivot) {
    const extent = clamp(this.extent * factor, 1e-5, 1);
    this.show(this.offset + (this.extent - extent) * pivot, extent);
  }

  /** @param {number} share of the view */
  pan(share) {
    this.show(this.offset + share * this.extent, this.extent);
  }

  /** @param {SVGElement} surface */
  listen(surface) {
    /** @param {MouseEvent} event */
    const shareAt = (event) => {
      const frame = surface.getBoundingClientRect();
      return (
        (((event.clientX - frame.left) * this.width) / frame.width - LANE_LABEL_WIDTH) /
        (this.width - LANE_LABEL_WIDTH)
      );
    };
    let grip = 0;
    surface.addEventListener(
      'wheel',
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(event.deltaY > 0 ? 1.25 : 0.8, clamp(shareAt(event), 0, 1));
      },
      { passive: false },
    );
    surface.addEventListener('pointerdown', (event) => {
      grip = shareAt(event);
      this.wasDragged = false;
    });
    surface.addEventListener('pointermove', (event) => {
      const shift = grip - shareAt(event);
      if (event.buttons !== 1 || (!this.wasDragged && Math.abs(shift) < 0.004)) return;
      this.wasDragged = true;
      grip -= shift;
      this.pan(shift);
    });
    surface.addEventListener('keydown', (event) => {
      this.wasDragged = false;
      if (event.ctrlKey || event.metaKey) return;
      if (event.key === '+' || event.key === '=') this.zoom(0.5, 0.5);
      else if (event.key === '-') this.zoom(2, 0.5);
      else if (event.key === '0') this.show(0, 1);
      else if (event.shiftKey && event.key === 'ArrowLeft') this.pan(-0.25);
      else if (event.shiftKey && event.key === 'ArrowRight') this.pan(0.25);
    });
  }

  /**
   * @param {Drawing} drawing which grows by the track
   * @param {TimeSpan[]} track
   * @param {string} colour
   * @param {{first: number, length: number}} whole
   */
  drawTrack(drawing, track, colour, { first, length }) {
    const { chart, width } = this;
    const xOf = (/** @type {number} */ time) =>
      LANE_LABEL_WIDTH +
      (((time - first) / length - this.offset) / this.extent) * (width - LANE_LABEL_WIDTH);
    for (const { start, end, point } of track) {
      if (xOf(end) < LANE_LABEL_WIDTH || xOf(start) > width) continue;
      const x = Math.max(xOf(start), LANE_LABEL_WIDTH);
      const full = Math.min(xOf(end), width) - x;
      const box = {
        x,
        y: drawing.height,
        width: full > 5 ? full - 0.7 : Math.max(full, 0.4),
        height: TRACK_HEIGHT - 2,
      };
      const share = (end - start) / length;
      drawing.shapes.push(...labelledBox(box, formatValue(point.label), colour));
      drawing.marks.push({
        ...box,
        describe: () =>
          `${formatValue(point.label)}\n${say('page.timeline.span', {
            length: formatValue(end - start, chart.values[0].unit),
            start: formatValue(start, chart.x?.unit),
          })}`,
        activate: () => this.wasDragged || this.show((start - first) / length - share, share * 3),
      });
    }
    drawing.height += TRACK_HEIGHT;
  }

  /**
   * @param {Point[]} points
   * @param {number} width
   * @returns {Drawing}
   */
  draw(points, width) {
    const lanes = (this.lanes ??= layOutLanes(points));
    const spans = lanes.flatMap((lane) => lane.tracks.flat());
    const first = -largest(spans, (span) => -span.start);
    const length = largest(spans, (span) => span.end) - first || 1;
    const names = [...new Set(lanes.map((lane) => lane.name))];
    /** @type {Drawing} */
    const drawing = { height: 0, shapes: [], marks: [] };
    this.width = width;
    lanes.forEach((lane, i) => {
      if (i === 0 || lanes[i - 1].group !== lane.group) {
        const top = drawing.height + (i === 0 ? 1 : 6);
        drawing.height = top + 7;
        drawing.shapes.push(svg('path', { d: `M0 ${top}H${width}`, class: 'rule' }));
        if (lane.group !== null)
          drawing.shapes.push(
            caption(
              0,
              top + 16,
              fit(formatNamed(this.chart.group, lane.group), 84),
              'start',
              'strong',
            ),
          );
      }
      drawing.shapes.push(
        caption(LANE_LABEL_WIDTH - 8, drawing.height + 9, fit(labelOf(lane.name), 100), 'end'),
      );
      for (const track of lane.tracks)
        this.drawTrack(drawing, track, colourOf(lane.name, names.indexOf(lane.name)), {
          first,
          length,
        });
    });
    const area = {
      x: LANE_LABEL_WIDTH,
      y: 1,
      width: width - LANE_LABEL_WIDTH,
      height: drawing.height + 4,
    };
    const from = first + this.offset * length;
    drawing.shapes.unshift(
      ...bottomAxis(area, from, from + this.extent * length, this.chart.x?.unit ?? null),
    );
    drawing.height += AXIS_HEIGHT + 4;
    return drawing;
  }
}
