// Measures what docs/performance.md says of the playground. It prints figures, and asserts no time.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from '@playwright/test';
import type { Browser, Locator } from '@playwright/test';
import { built, site, test } from './visitor';

/** Cost is a time by the clock, and the processor time of all the page's threads, which a busy machine changes less. */
interface Cost {
  clock: number;
  processor: number;
}

function print(what: string, costs: Cost[]): void {
  for (const kind of ['clock', 'processor'] as const) {
    const sorted = costs.map((cost) => Math.round(cost[kind])).sort((a, b) => a - b);
    console.log(`${what}, ${kind}: median ${sorted[sorted.length >> 1]} ms, from ${sorted[0]} to ${sorted.at(-1)} ms`);
  }
}

/** Returns the cost of some work, which tells its own time by the clock. */
async function measure(browser: Browser, work: () => Promise<number>): Promise<Cost> {
  const session = await browser.newBrowserCDPSession();
  const used = async () => {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    return processInfo.filter(({ type }) => type === 'renderer').reduce((sum, { cpuTime }) => sum + 1000 * cpuTime, 0);
  };
  const before = await used();
  const clock = await work();
  return { clock, processor: (await used()) - before };
}

/** Enters a text, and returns the time until the verdict and the picture are in the page. It runs in the page. */
async function enter(input: HTMLInputElement, text: string): Promise<number> {
  const results = document.querySelector('#results') ?? document.body;
  const start = performance.now();
  input.value = text;
  input.dispatchEvent(new Event('input'));
  while (results.getAttribute('data-state') === 'working') {
    await new Promise((resolve) => {
      new MutationObserver(resolve).observe(results, { attributeFilter: ['data-state'] });
    });
  }
  return performance.now() - start;
}

async function measureInputs(browser: Browser, control: Locator, texts: string[]): Promise<Cost[]> {
  const input = await control.evaluateHandle((element: HTMLInputElement) => element);
  const costs = [];
  for (const text of texts) {
    await setTimeout(300); // a typist's pause, in which the last frame is painted
    costs.push(await measure(browser, () => input.evaluate(enter, text)));
  }
  return costs;
}

test('download', () => {
  const folder = join(built, 'site');
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  console.log(`the whole site: ${(bytes / 1e6).toFixed(2)} MB`);
});

test('first result', async ({ browser }) => {
  const costs = [];
  for (let visit = 0; visit < 3; visit++) {
    const page = await browser.newPage(); // with empty caches
    const load = async () => {
      await page.goto(site);
      const shown = await page.waitForFunction(
        () => document.querySelector('[data-state=current]') && performance.now(),
      );
      return Number(await shown.jsonValue());
    };
    costs.push(await measure(browser, load));
    await page.close();
  }
  print('first result', costs);
});

test('updates', async ({ visitor, page, browser }) => {
  const formula = await visitor.field('Formula text').inputValue();
  const edits = Array.from({ length: 11 }, (_, i) => `${formula} + ${i + 1}`);
  print('the hinge formula, edited', await measureInputs(browser, visitor.field('Formula text'), edits));
  await expect(visitor.stale).toBeHidden();

  await visitor.press('A thermistor');
  const stops = Array.from({ length: 15 }, (_, i) => String(15 - i));
  print('the thermistor, at each stop of the slider', await measureInputs(browser, page.getByRole('slider'), stops));
  await expect(visitor.stale).toBeHidden();
});
