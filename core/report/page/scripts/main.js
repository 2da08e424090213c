// Puts the page together, in place of the plain verdict that viewers without scripts keep.

/** @returns {HTMLElement} a switch that starts from the system's choice */
function themeSwitch() {
  const { classList } = document.documentElement;
  const control = button(say('page.dark'), () =>
    control.setAttribute('aria-pressed', String(classList.toggle('dark'))),
  );
  control.setAttribute(
    'aria-pressed',
    String(classList.toggle('dark', matchMedia('(prefers-color-scheme: dark)').matches)),
  );
  return control;
}

/** Paper cannot be clicked, so the findings are printed open. */
function openFindingsForPrinting() {
  /** @type {Element[]} */
  let closed = [];
  window.addEventListener('beforeprint', () => {
    closed = [...document.querySelectorAll('.finding:not([open])')];
    for (const finding of closed) finding.setAttribute('open', '');
  });
  window.addEventListener('afterprint', () => {
    for (const finding of closed) finding.removeAttribute('open');
  });
}

/** Sections with nothing to show are left out. */
function buildPage() {
  const { findings, notices, tables } = report;
  const overlapNote =
    findings.count > 1 && html('span', { class: 'faint' }, say('report.heading.times-overlap'));
  const figures = chartFigures();
  const pictures = {
    id: 'charts',
    title: say('page.heading.charts'),
    cards: figures.length > 0 && figures,
  };
  const asides = {
    id: 'notices',
    title: say('report.heading.notices'),
    cards: notices.count > 0 && findingCards(notices),
  };
  /** @type {{id: string, title: string, note?: Child, cards: Child[] | false}[]} */
  const sections = [
    {
      id: 'findings',
      title: say('report.heading.top-findings'),
      note: overlapNote,
      cards: findings.count > 0 && findingCards(findings),
    },
    ...(findings.count > 0 ? [pictures, asides] : [asides, pictures]),
    { id: 'data-gaps', title: say('page.heading.data'), cards: dataCards() },
    {
      id: 'tables',
      title: say('report.heading.tables'),
      cards: [html('div', { class: 'card shelf' }, ...tables.map(tableDisclosure))],
    },
  ].filter(({ cards }) => cards);

  document
    .querySelector('header')
    ?.append(
      html('nav', { class: 'row' }, ...sections.map(({ id, title }) => linkTo(id, title))),
      themeSwitch(),
    );
  document
    .getElementById('plain')
    ?.replaceWith(
      html(
        'div',
        { id: 'report' },
        overviewCard(),
        gapsCard(),
        ...sections.map(({ id, title, note, cards }) =>
          html(
            'section',
            { id },
            html('div', { class: 'row' }, html('h2', { class: 'grow' }, title), note),
            ...(cards || []),
          ),
        ),
      ),
    );
  document.body.append(
    html('footer', { class: 'faint' }, say('page.footer', { version: report.version })),
  );
  openFindingsForPrinting();
}

document.addEventListener('DOMContentLoaded', buildPage);
