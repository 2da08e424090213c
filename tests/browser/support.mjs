// Makes reports with the built program, and opens them in a page that tolerates no error or request.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Ajv from 'ajv/dist/2020.js';
import { chromium } from 'playwright-core';

const build = process.env.MSPROF_BUILD_DIR;
const schema =
  process.env.MSPROF_SCHEMA ?? new URL('../../core/report/report.schema.json', import.meta.url);
export const validate = new Ajv({ allowUnionTypes: true }).compile(
  JSON.parse(readFileSync(schema, 'utf8')),
);
export const scratch = mkdtempSync(join(tmpdir(), 'msprof-browser-'));

const browser = await chromium.launch({
  executablePath: process.env.MSPROF_CHROMIUM,
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--no-first-run',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ],
});

export async function cleanUp() {
  await browser.close();
  rmSync(scratch, { recursive: true });
}

export function generate(options) {
  const path = join(mkdtempSync(join(scratch, 'job-')), 'job');
  execFileSync(join(build, 'sdk/sample/msprof-sample'), [...options.split(' '), path], {
    stdio: 'pipe',
  });
  return path;
}

/** Every report.json that a test makes is held to the schema. */
export function analyze(...args) {
  const folder = mkdtempSync(join(scratch, 'report-'));
  const language = args.includes('--language') ? [] : ['--language', 'en'];
  execFileSync(join(build, 'msprof-host'), ['-o', folder, ...language, ...args], { stdio: 'pipe' });
  const json = JSON.parse(readFileSync(join(folder, 'report.json'), 'utf8'));
  assert.ok(validate(json), JSON.stringify(validate.errors));
  return { json, path: join(folder, 'report.html') };
}

/** Runs `act` on the report's page, and returns what the console and the network saw. */
export async function watch({ path }, act, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    offline: true,
    ...options,
  });
  const address = pathToFileURL(path).href;
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('dialog', (dialog) => complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    'request',
    (request) => request.url() === address || complaints.push(`request: ${request.url()}`),
  );
  try {
    await page.goto(address);
    await act(page);
  } finally {
    await page.close();
  }
  return complaints;
}

export async function visit(report, act, options) {
  assert.deepEqual(await watch(report, act, options), []);
}

/** Opens every finding and table, works every control, and reads out the ends of every chart. */
export async function clickThrough(page) {
  await page
    .locator('summary')
    .evaluateAll((summaries) => summaries.forEach((summary) => summary.click()));
  await page.waitForFunction(() => !document.querySelector('.table:not(:has(table))'));
  await page
    .locator('th:first-child button, figure button')
    .evaluateAll((buttons) => buttons.forEach((button) => button.click()));
  for (const figure of await page.locator('figure').all()) {
    await figure.locator('svg').press('End');
    assert.match(await figure.locator('.tip').textContent(), /\d/);
    await page.keyboard.press('Enter');
  }
  assert.deepEqual(
    await page
      .locator('a')
      .evaluateAll((links) =>
        links.map((link) => link.hash).filter((hash) => !document.querySelector(hash)),
      ),
    [],
  );
  assert.doesNotMatch(await page.locator('main').textContent(), /NaN|undefined|\[object/);
  assert.ok(
    await page.evaluate(
      () => document.documentElement.scrollWidth <= document.documentElement.clientWidth,
    ),
  );
}

export function chartOf(page, kind) {
  return page.locator(`figure[data-kind="${kind}"]`).first();
}

export function rowsOf(json, plugin, name) {
  const { columns, rows } = json.tables.find(
    (table) => table.plugin === plugin && table.name === name,
  );
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name, row[i]])));
}

export async function openTable(page, title) {
  const table = page.locator('.table', { has: page.locator('summary', { hasText: `${title} (` }) });
  await table.locator('summary').click();
  await table.locator('table').waitFor();
  return table;
}

/** The first time in `text` is `expectedUs`, to the digits that the page shows. */
export function assertTime(text, expectedUs) {
  const shownMs = Number(/([\d,.]+) ms/.exec(text)[1].replaceAll(',', ''));
  assert.ok(Math.abs(shownMs - expectedUs / 1e3) <= 0.051, `${text} is not ${expectedUs} us`);
}
