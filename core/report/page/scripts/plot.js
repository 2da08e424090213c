// The surface that a chart is drawn on. The pointer and the arrow keys visit its marks alike.

class Plot {
  /**
   * @param {string} title
   * @param {Painter} painter
   */
  constructor(title, painter) {
    this.painter = painter;
    /** @type {Mark[]} */
    this.marks = [];
    this.current = -1;
    this.width = 0;
    this.cursor = svg('g');
    this.tip = html('div', { class: 'tip', role: 'status' });
    this.legend = html('div');
    this.surface = svg('svg', {
      tabindex: 0,
      role: 'application',
      'aria-label': `${title}. ${say('page.hint.keys')}`,
    });
    this.element = html('div', { class: 'plot' }, this.surface, this.tip, this.legend);

    this.surface.addEventListener('pointermove', (event) => this.visit(this.markAt(event)));
    this.surface.addEventListener('pointerleave', () => this.visit(-1));
    this.surface.addEventListener('blur', () => this.visit(-1));
    this.surface.addEventListener('click', (event) => this.marks[this.markAt(event)]?.activate?.());
    this.surface.addEventListener('keydown', (event) => this.press(event));
    painter.listen?.(this.surface);
  }

  /** @param {Point[]} points */
  draw(points) {
    this.width = Math.max(this.element.clientWidth, 480);
    const drawing = this.painter.draw(points, this.width);
    this.marks = drawing.marks;
    this.surface.setAttribute('viewBox', `0 0 ${this.width} ${drawing.height}`);
    this.surface.replaceChildren(fillElement(svg('g'), {}, drawing.shapes), this.cursor);
    this.legend.replaceChildren(drawing.legend ?? '');
    this.visit(-1);
  }

  /**
   * @param {MouseEvent} event
   * @returns {number} the nearest mark within reach, or -1
   */
  markAt(event) {
    const frame = this.surface.getBoundingClientRect();
    const x = ((event.clientX - frame.left) * this.width) / frame.width;
    const y = ((event.clientY - frame.top) * this.width) / frame.width;
    let nearest = -1;
    let reach = 4;
    this.marks.forEach((mark, i) => {
      const distance = Math.max(
        mark.x - x,
        x - mark.x - mark.width,
        mark.y - y,
        y - mark.y - mark.height,
        0,
      );
      if (distance <= reach) [nearest, reach] = [i, distance];
    });
    return nearest;
  }

  /** @param {number} position of a mark, or -1 for none */
  visit(position) {
    const mark = this.marks[position];
    this.current = position;
    this.cursor.replaceChildren(mark ? rectangle(mark, 'cursor') : '');
    this.tip.textContent = mark ? mark.describe() : '';
    if (!mark) return;

    const middle = (mark.x + mark.width / 2) / this.width;
    const scale = this.element.clientWidth / this.width;
    this.tip.style.left = middle < 0.5 ? `calc(${middle * 100}% + 8px)` : 'auto';
    this.tip.style.right = middle < 0.5 ? 'auto' : `calc(${(1 - middle) * 100}% + 8px)`;
    this.tip.style.top = `${(mark.y + Math.min(mark.height, 40)) * scale + 6}px`;
  }

  /**
   * @param {number} direction 1 for down, -1 for up
   * @returns {number} the nearest mark of the next line
   */
  neighbour(direction) {
    const from = this.marks[this.current];
    let nearest = Math.max(this.current, 0);
    let least = Infinity;
    this.marks.forEach((mark, i) => {
      const rise = from ? (mark.y - from.y) * direction : 0;
      const distance = rise > 0 ? rise * this.width + Math.abs(mark.x - from.x) : Infinity;
      if (distance < least) [nearest, least] = [i, distance];
    });
    return nearest;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const last = this.marks.length - 1;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowRight: () => this.visit(Math.min(this.current + 1, last)),
      ArrowLeft: () => this.visit(Math.max(this.current - 1, 0)),
      ArrowDown: () => this.visit(this.neighbour(1)),
      ArrowUp: () => this.visit(this.neighbour(-1)),
      Home: () => this.visit(0),
      End: () => this.visit(last),
      Escape: () => this.visit(-1),
      Enter: () => this.marks[this.current]?.activate?.(),
    };
    const action = actions[event.key];
    if (!action || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}
