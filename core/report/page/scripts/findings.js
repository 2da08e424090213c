// Findings: what each is worth and what to do, opening to the evidence and the links behind it.

const MAX_SHORT_RANKS_LENGTH = 12;

/** @returns {Finding[]} most valuable first */
function allFindings() {
  return [...report.findings.items, ...report.notices.items];
}

/**
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function findingWorth({ recoverable_us: time, severity, ranks }) {
  const step = report.steps.find(({ role }) => role === 'target');
  const share =
    time !== null &&
    step &&
    time <= step.step_us &&
    say(step.has_marks ? 'page.share.step' : 'page.share.span', {
      share: formatValue(time / step.step_us, 'share'),
    });
  return html(
    'div',
    { class: 'worth' },
    time !== null && html('strong', {}, formatValue(time, 'us')),
    html(
      'div',
      { class: 'faint' },
      time === null && severity !== 'info' ? say('page.time-unknown') : share,
    ),
    html('span', { class: 'severity' }, say(`report.severity.${severity}`)),
    ranks &&
      ranks.length <= MAX_SHORT_RANKS_LENGTH &&
      html('span', { class: 'faint' }, ` ${ranks}`),
  );
}

/**
 * @param {Finding} finding
 * @returns {HTMLElement}
 */
function findingBody(finding) {
  const evidence = finding.evidence
    .filter(({ value }) => value !== null && value !== '')
    .map(({ name, value }) => {
      const text = formatValue(value, unitByName(name));
      return html(
        'div',
        { class: text.length > LONG_TEXT_LENGTH ? 'long' : '' },
        html('dt', { class: 'faint', title: name }, nameOf(name)),
        html('dd', {}, text),
      );
    });
  const origin = [
    finding.id,
    finding.ranks,
    finding.steps && say('page.steps', { steps: finding.steps }),
  ];
  return html(
    'div',
    { class: 'body' },
    html(
      'div',
      { class: 'row controls' },
      ...finding.charts
        .filter(isDrawn)
        .map((position) =>
          linkTo(
            `chart-${position}`,
            say('page.link.chart', { title: report.charts[position].title }),
          ),
        ),
      tableLink(
        finding.plugin,
        finding.table,
        say('page.link.table', { name: finding.table ?? '' }),
      ),
    ),
    evidence.length > 0 &&
      html('dl', { class: 'evidence', 'aria-label': say('report.heading.evidence') }, ...evidence),
    html('p', { class: 'faint' }, origin.filter(Boolean).join(' · ')),
  );
}

/**
 * The first of the findings shows all of its remedy; the others do once they are opened.
 * @param {Capped<Finding>} findings
 * @returns {Child[]}
 */
function findingCards({ items, count }) {
  const cards = items.map((finding) =>
    html(
      'details',
      {
        class: `card finding ${finding.severity} ${finding === report.findings.items[0] ? '' : 'brief'}`,
      },
      html(
        'summary',
        {},
        findingWorth(finding),
        html(
          'div',
          {},
          html('h3', {}, finding.title),
          finding.remedy && html('p', { class: 'remedy' }, finding.remedy),
        ),
      ),
      findingBody(finding),
    ),
  );
  return [...cards, cutNotice('page.cut.list', items.length, count)];
}
