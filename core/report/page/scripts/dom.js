// Building elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} children those that are absent are passed over
 * @returns {T}
 */
function fillElement(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function html(tag, attributes = {}, ...children) {
  return fillElement(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {SVGElement}
 */
function svg(tag, attributes = {}, ...children) {
  return fillElement(
    document.createElementNS('http://www.w3.org/2000/svg', tag),
    attributes,
    children,
  );
}

/**
 * @param {string} text
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function button(text, action) {
  const node = html('button', { type: 'button' }, text);
  node.addEventListener('click', action);
  return node;
}

/**
 * A link within the page, which opens its target if that is closed and gives it the focus.
 * @param {string} id
 * @param {string} text
 * @returns {HTMLElement}
 */
function linkTo(id, text) {
  const link = html('a', { href: `#${id}` }, text);
  link.addEventListener('click', () => {
    const target = document.getElementById(id);
    if (target instanceof HTMLDetailsElement) target.open = true;
    setTimeout(() => {
      const control = target?.querySelector('summary, svg');
      if (control instanceof HTMLElement || control instanceof SVGElement)
        control.focus({ preventScroll: true });
    });
  });
  return link;
}

/**
 * @param {string} id
 * @param {number} shown
 * @param {number} all
 * @returns {Child} a notice, if something was left out
 */
function cutNotice(id, shown, all) {
  return (
    shown < all &&
    html(
      'p',
      { class: 'faint cut' },
      say(id, { shown: formatNumber(shown), all: formatNumber(all) }),
    )
  );
}

/**
 * @param {{style: string, text: string}[]} entries
 * @returns {HTMLElement}
 */
function legendOf(entries) {
  return html(
    'div',
    { class: 'legend row' },
    ...entries.map(({ style, text }) => html('span', {}, html('i', { class: style }), text)),
  );
}
