import assert from 'node:assert/strict';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import {
  analyze,
  assertTime,
  chartOf,
  cleanUp,
  clickThrough,
  generate,
  openTable,
  rowsOf,
  scratch,
  validate,
  visit,
  watch,
} from './support.mjs';

after(cleanUp);

const lateJob = generate('--ranks 4 --fault slow-compute --fault-rank 2 --with-baseline');
const late = analyze(lateJob);

test('the first screen gives the step, its parts and the top finding', () =>
  visit(late, async (page) => {
    const targets = late.json.profiles.filter(({ role }) => role === 'target');
    const mean = (name) =>
      targets.reduce((sum, profile) => sum + profile[name], 0) / targets.length;
    const [top] = late.json.findings;
    const card = page.locator('.finding').first();

    assertTime(await page.locator('.step strong').first().textContent(), mean('step_us'));
    assertTime(
      await page.locator('.bar .compute').first().getAttribute('title'),
      mean('compute_us'),
    );
    assertTime(await page.locator('.verdict').textContent(), top.recoverable_us);
    assert.equal(await card.locator('h3').textContent(), top.title);
    assert.equal(await card.locator('.remedy').textContent(), top.remedy);
    assert.match(await page.locator('pre').textContent(), /^with profiler\.profile\($/m);
    const box = await card.boundingBox();
    assert.ok(box.y + box.height < 800);
    await clickThrough(page);
  }));

test('the keyboard leads from a finding to its chart and table', () =>
  visit(late, async (page) => {
    const card = page.locator('.finding').first();
    await card.locator('summary').press('Enter');
    assert.ok(await card.locator('.evidence').isVisible());
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.waitForFunction(() =>
      document.activeElement.matches('figure[data-kind="heat-map"] svg'),
    );
    await page.keyboard.press('ArrowRight');
    assert.match(
      await chartOf(page, 'heat-map').locator('.tip').textContent(),
      /^Rank 0, Peer \d: [\d.]+ ms/,
    );

    await card.getByRole('link', { name: /^Table/ }).press('Enter');
    await page.locator('.table[open] table').waitFor();
    assert.match(
      await page.locator('.table[open] summary').textContent(),
      new RegExp(late.json.findings[0].table),
    );
  }));

test('charts show the values of their tables', () =>
  visit(late, async (page) => {
    const steps = rowsOf(late.json, 'advisor', 'ledger').filter(({ rank }) => rank === 0);
    const bars = chartOf(page, 'bars');
    await bars.locator('svg').press('Home');
    assertTime(
      await bars.locator('.tip').textContent(),
      steps.reduce((sum, row) => sum + row.step_us, 0) / steps.length,
    );
    await bars.locator('select').selectOption('Step 2');
    await bars.locator('svg').press('Home');
    assertTime(
      await bars.locator('.tip').textContent(),
      steps.find(({ step }) => step === 2).step_us,
    );

    const [whole, ...parts] = rowsOf(late.json, 'compare', 'step_parts');
    const falls = await chartOf(page, 'waterfall').locator('text.strong').allTextContents();
    assertTime(falls.at(-1), whole.new_us);
    assertTime(falls[2], Math.abs(parts[0].new_us - parts[0].base_us));
    assert.equal(
      falls.length,
      parts.length + 4,
      'the parts add up, so nothing is left unattributed',
    );
  }));

test('the timeline starts with the late rank, and zooms and pans', () =>
  visit(late, async (page) => {
    const timeline = chartOf(page, 'timeline');
    const surface = timeline.locator('svg');
    const ticks = async () =>
      (await surface.locator('text').allTextContents())
        .filter((text) => /^[\d.]+ ms$/.test(text))
        .map(parseFloat);
    assert.equal(await surface.locator('text.strong').first().textContent(), 'Rank 2');

    const whole = await ticks();
    await surface.press('+');
    const zoomed = await ticks();
    assert.ok(zoomed[0] > whole[0] && zoomed.at(-1) < whole.at(-1));
    await surface.press('Shift+ArrowRight');
    const panned = await ticks();
    assert.ok(panned[0] > zoomed[0]);
    await surface.dragTo(surface, {
      sourcePosition: { x: 300, y: 20 },
      targetPosition: { x: 900, y: 20 },
    });
    assert.ok((await ticks())[0] < panned[0]);
    await timeline.getByRole('button', { name: 'Show all' }).click();
    assert.deepEqual(await ticks(), whole);
  }));

test('tables sort and filter', () =>
  visit(late, async (page) => {
    const rows = rowsOf(late.json, 'cluster', 'waits');
    const table = await openTable(page, 'cluster: waits');
    const firstWait = async () =>
      `${await table.locator('tbody td:nth-child(4)').first().textContent()} ms`;

    await table.getByRole('button', { name: 'Waiting (ms)' }).click();
    assertTime(await firstWait(), Math.max(...rows.map((row) => row.wait_us)));
    await table.getByRole('button', { name: 'Waiting (ms)' }).click();
    assertTime(await firstWait(), Math.min(...rows.map((row) => row.wait_us)));
    await table.locator('input').fill('rank=3');
    assert.deepEqual(
      await table.locator('tbody td:first-child').allTextContents(),
      rows.filter(({ rank }) => rank === 3).map(() => '3'),
    );
    await table.locator('input').fill('no-such-word');
    assert.equal(await table.locator('tbody tr').count(), 0);
  }));

test('the theme follows the system and the switch, and paper is light', () =>
  visit(
    late,
    async (page) => {
      const isDark = () =>
        page.evaluate(() => getComputedStyle(document.body).colorScheme === 'dark');
      assert.ok(await isDark());
      await page.emulateMedia({ media: 'print' });
      assert.ok(!(await isDark()));
      await page.evaluate(() => globalThis.dispatchEvent(new globalThis.Event('beforeprint')));
      assert.equal(await page.locator('.finding:not([open])').count(), 0);
      await page.emulateMedia({ media: 'screen' });
      await page.getByRole('button', { name: 'Dark' }).click();
      assert.ok(!(await isDark()));
    },
    { colorScheme: 'dark' },
  ));

test('without scripts the verdict remains', () =>
  visit(
    late,
    async (page) => {
      assert.equal(await page.locator('h3').first().textContent(), late.json.findings[0].title);
    },
    { javaScriptEnabled: false },
  ));

test('the page speaks Chinese, and fits a narrow window', () =>
  visit(
    analyze('--language', 'zh', lateJob),
    async (page) => {
      for (const text of await page.locator('h1, h2, figure h3, nav a, .verdict').allTextContents())
        assert.match(text, /\p{Script=Han}/u);
      await clickThrough(page);
    },
    { viewport: { width: 420, height: 800 } },
  ));

test('the memory chart opens on the highest peak', async () => {
  const report = analyze(generate('--ranks 3 --steps 6 --fault memory-leak --fault-rank 1'));
  const peak = rowsOf(report.json, 'memory', 'peaks').find(({ rank }) => rank === 1);
  await visit(report, async (page) => {
    const line = chartOf(page, 'line');
    assert.equal(await line.locator('select').inputValue(), 'Rank 1');
    const [, size, unit] = /^Peak ([\d.]+) (\w+)/.exec(
      await line.locator('text.strong').textContent(),
    );
    assert.ok(
      Math.abs((size * { MiB: 2 ** 20, GiB: 2 ** 30 }[unit]) / peak.allocated_bytes - 1) < 0.01,
    );
  });
});

test('a large job stays small, and says what it cut', async () => {
  const report = analyze(
    generate('--ranks 256 --tp 2 --steps 3 --layers 1 --fault slow-compute --fault-rank 237'),
  );
  assert.ok(statSync(report.path).size < 5e6);
  await visit(report, async (page) => {
    const table = await openTable(page, 'advisor: rules');
    assert.match(await table.locator('.cut').textContent(), /of the [\d,]+ rows.*report\.json/);
    assert.equal(await table.locator('tbody tr').count(), 50);
    await table.locator('input').fill('rank=237');
    assert.equal(
      await table.locator('tbody tr').count(),
      rowsOf(report.json, 'advisor', 'rules').filter(({ rank }) => rank === 237).length,
    );

    const heat = chartOf(page, 'heat-map');
    await heat.locator('svg').press('Home');
    await page.keyboard.press('Enter');
    assert.ok(await heat.getByRole('button', { name: 'Show all' }).isVisible());
    await clickThrough(page);
  });
});

const HOSTILE_NAMES = [
  '</script><b id=probe>op</b>',
  '<!--<script>',
  '"><img id=probe src=probe.png onerror=alert(1)>',
  '{data} {script} {count} $& &amp;',
  '=2+2 | \\',
  '__proto__',
  'esc\u001b[31m\u202eflip',
  'bad BYTE',
];

/** A Kineto trace in which a module, an operator and a kernel have each of the names. */
function writeHostileTrace() {
  const span = (cat, name, ts, dur, args, pid = 1) => ({
    ph: 'X',
    cat,
    name,
    pid,
    tid: 7,
    ts,
    dur,
    args,
  });
  const traceEvents = HOSTILE_NAMES.flatMap((name, i) => [
    span('python_function', `nn.Module: ${name}`, 1000 * i + 1010, 900, {}),
    span('cpu_op', name, 1000 * i + 1020, 800, { 'External id': i + 1 }),
    span('cuda_runtime', 'cudaLaunchKernel', 1000 * i + 1030, 10, {
      correlation: i + 1,
      'External id': i + 1,
    }),
    span(
      'kernel',
      name,
      1000 * i + 1100,
      800,
      { correlation: i + 1, 'External id': i + 1, device: 0, stream: 7 },
      0,
    ),
  ]);
  traceEvents.unshift(
    span('user_annotation', 'ProfilerStep#1', 1000, 1000 * HOSTILE_NAMES.length, {}),
  );
  const text = JSON.stringify({ schemaVersion: 1, traceEvents }).replaceAll('\u202e', '\\u202e');
  const path = join(scratch, '<i id=probe>.pt.trace.json');
  writeFileSync(path, Buffer.from(text.replaceAll('BYTE', '\xff'), 'latin1'));
  return path;
}

test('names from a profile stay text', () =>
  visit(analyze(writeHostileTrace()), async (page) => {
    const shown = HOSTILE_NAMES.map((name) =>
      name.replace('\u001b', '\ufffd').replace('\u202e', '\ufffd').replace('BYTE', '\ufffd'),
    );
    const timeline = chartOf(page, 'timeline');
    for (const name of shown) {
      await timeline.locator('svg').press('ArrowRight');
      assert.equal((await timeline.locator('.tip').textContent()).split('\n')[0], name);
    }
    assert.match(await chartOf(page, 'icicle').textContent(), /<!--<script>/);
    await clickThrough(page);
    const cells = await page.locator('td').allTextContents();
    for (const name of shown) assert.ok(cells.includes(name), name);
    assert.equal(await page.locator('#probe, img').count(), 0);
    assert.equal(await page.locator('script').count(), 2);
  }));

test('the policy stops a script that is not ours, and the tests notice', async () => {
  const path = join(scratch, 'changed.html');
  writeFileSync(
    path,
    readFileSync(late.path, 'utf8').replace(
      '<main>',
      '<main><script>document.title = "ran"</script>',
    ),
  );
  const complaints = await watch({ path }, async (page) =>
    assert.notEqual(await page.title(), 'ran'),
  );
  assert.match(complaints.join(), /Content Security Policy/);
});

test('the schema refuses a chart of an unknown kind', () => {
  assert.ok(!validate({ ...late.json, charts: [{ ...late.json.charts[0], kind: 'pie' }] }));
});

for (const input of [
  'profiles/alexnet-text-l2',
  'profiles/pipeline-4rank',
  'profiles/pt-cann91-modules',
  'profiles/kineto-memory-no-steps',
  'profiles/kineto-no-kernels',
  'hard-cases/markup-and-formula-names.csv',
  'hard-cases/bad-utf8.json',
]) {
  const path = join(process.env.MSPROF_SHARED ?? scratch, input);
  test(
    `the report of ${input} works`,
    { skip: !existsSync(path) && 'not in MSPROF_SHARED' },
    () => {
      const report = analyze(path);
      return visit(report, async (page) => {
        if (report.json.diagnostics.some(({ kind }) => kind !== 'info'))
          assert.ok((await page.locator('.gaps').boundingBox()).y < 600);
        await clickThrough(page);
        assert.equal(await page.locator('#probe').count(), 0);
      });
    },
  );
}
