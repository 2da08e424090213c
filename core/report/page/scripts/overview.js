// The top of the page: the verdict, where the step goes, and the gaps in the data.

const MAX_LEADING_GAPS = 2;
/** A narrower part of the bar has no room for its share. */
const MIN_LABELLED_SHARE = 0.05;

/** @returns {string} */
function verdictText() {
  const { items, count } = report.findings;
  if (count === 0) return report.no_findings;
  const time = items[0].recoverable_us;
  if (time === null) return items[0].title;
  const step = report.steps.find(({ role }) => role === 'target');
  if (!step || time > step.step_us)
    return say('page.verdict.time', { time: formatValue(time, 'us') });
  return say(step.has_marks ? 'page.verdict.step' : 'page.verdict.span', {
    time: formatValue(time, 'us'),
    share: formatValue(time / step.step_us, 'share'),
  });
}

/**
 * @param {MeanStep} step
 * @returns {HTMLElement}
 */
function stepBar(step) {
  const parts = Object.entries(step.parts_us).flatMap(([name, time]) =>
    time
      ? {
          style: name,
          share: time / step.step_us,
          text: `${say(`report.part.${name}`)} ${formatValue(time, 'us')}`,
        }
      : [],
  );
  const bar = html(
    'div',
    { class: 'bar', role: 'img', 'aria-label': parts.map(({ text }) => text).join(', ') },
    ...parts.map((part) => {
      const piece = html(
        'span',
        { class: part.style, title: part.text },
        part.share >= MIN_LABELLED_SHARE && formatValue(part.share, 'share'),
      );
      piece.style.width = `${part.share * 100}%`;
      return piece;
    }),
  );
  bar.style.width = `${(100 * step.step_us) / largest(report.steps, (other) => other.step_us)}%`;
  const isTarget = step.role === 'target';
  return html(
    'div',
    { class: isTarget ? 'step' : 'step other' },
    html(
      'div',
      {},
      html('strong', {}, formatValue(step.step_us, 'us')),
      html(
        'span',
        { class: 'faint' },
        say(
          !isTarget
            ? `report.role.${step.role}`
            : step.has_marks
              ? 'page.mean-step'
              : 'page.whole-span',
        ),
      ),
    ),
    parts.length > 0
      ? html('div', {}, bar, legendOf(parts))
      : html('p', { class: 'faint' }, say('page.no-parts')),
  );
}

/** @returns {HTMLElement} */
function overviewCard() {
  return html(
    'section',
    { class: 'card', id: 'overview' },
    html('p', { class: 'verdict' }, verdictText()),
    ...report.steps.map(stepBar),
    ...report.read.map((sentence) => html('p', { class: 'faint' }, sentence)),
  );
}

/**
 * The gravest gaps, a line each.
 * @returns {Child}
 */
function gapsCard() {
  if (report.gaps === null) return null;
  const messages = (/** @type {string} */ kind) =>
    report.remarks[kind].items.map(({ message }) => message);
  const plugins = (/** @type {string} */ wanted) =>
    report.plugins.filter(({ status }) => status === wanted).map(({ text }) => text);
  const gaps = new Set([
    ...plugins('failed'),
    ...messages('damage'),
    ...messages('warning'),
    ...messages('missing-data'),
    ...plugins('skipped'),
  ]);
  return html(
    'section',
    { class: 'card gaps' },
    html(
      'p',
      {},
      html('b', {}, `${say('page.gaps')} `),
      `${report.gaps} `,
      linkTo('data-gaps', say('page.gaps.all')),
    ),
    ...[...gaps]
      .slice(0, MAX_LEADING_GAPS)
      .map((text) => html('p', { class: 'one-line', title: text }, text)),
  );
}

/**
 * @param {string} title
 * @param {string[]} kinds
 * @returns {Child}
 */
function remarksCard(title, kinds) {
  const items = kinds.flatMap((kind) =>
    report.remarks[kind].items.map(({ message, place, code }) =>
      html(
        'li',
        {},
        (kind === 'damage' || kind === 'warning') &&
          html('span', { class: 'label' }, `${say(`page.remark.${kind}`)} `),
        message,
        html('div', { class: 'faint' }, [place, code].filter(Boolean).join(' · ')),
      ),
    ),
  );
  const count = kinds.reduce((sum, kind) => sum + report.remarks[kind].count, 0);
  return (
    count > 0 &&
    html(
      'div',
      { class: 'card' },
      html('h3', {}, title),
      html('ul', { class: 'remarks' }, ...items),
      cutNotice('page.cut.list', items.length, count),
    )
  );
}

/** @returns {Child[]} */
function dataCards() {
  return [
    remarksCard(say('report.heading.collect'), ['missing-data']),
    report.setting.length > 0 &&
      html(
        'div',
        { class: 'card' },
        html('h3', {}, say('page.setting')),
        html('pre', { tabindex: 0 }, report.setting.join('\n')),
      ),
    remarksCard(say('report.heading.remarks'), ['damage', 'warning', 'info']),
    html(
      'div',
      { class: 'card' },
      html('h3', {}, say('report.heading.analyses')),
      html(
        'p',
        { class: 'row' },
        ...report.plugins.map(({ status, text }) => html('span', { class: status }, text)),
      ),
    ),
  ];
}
