// Measures what docs/performance.md says of the playground. It prints figures, and asserts no time.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import type { Locator } from '@playwright/test';
import { built, site, test } from './visitor';

function print(what: string, times: number[]): void {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  console.log(`${what}: median ${sorted[sorted.length >> 1]} ms, from ${sorted[0]} to ${sorted.at(-1)} ms`);
}

/** Enters each value in turn, and returns the times until the verdict and the picture are in the page. */
function timeInputs(control: Locator, values: string[]): Promise<number[]> {
  return control.evaluate(async (input: HTMLInputElement, texts) => {
    const results = document.querySelector('#results') ?? document.body;
    const times = [];
    for (const text of texts) {
      const start = performance.now();
      input.value = text;
      input.dispatchEvent(new Event('input'));
      while (results.getAttribute('data-state') === 'working') {
        await new Promise((resolve) => {
          new MutationObserver(resolve).observe(results, { attributeFilter: ['data-state'] });
        });
      }
      times.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 100)); // a quick typist's pause
    }
    return times;
  }, values);
}

test('download', () => {
  const folder = join(built, 'site');
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  console.log(`the whole site: ${(bytes / 1e6).toFixed(2)} MB`);
});

test('first result', async ({ browser }) => {
  const times = [];
  for (let visit = 0; visit < 5; visit++) {
    const page = await browser.newPage(); // with empty caches
    await page.goto(site);
    const shown = await page.waitForFunction(() => document.querySelector('[data-state=current]') && performance.now());
    times.push(Number(await shown.jsonValue()));
    await page.close();
  }
  print('first result', times);
});

test('updates', async ({ visitor, page }) => {
  const formula = await visitor.field('Formula text').inputValue();
  const edits = Array.from({ length: 21 }, (_, i) => `${formula} + ${i + 1}`);
  print('the hinge formula, edited', await timeInputs(visitor.field('Formula text'), edits));
  await expect(visitor.stale).toBeHidden();

  await visitor.press('A thermistor');
  const stops = Array.from({ length: 15 }, (_, i) => String(15 - i));
  print('the thermistor, at each stop of the slider', await timeInputs(page.getByRole('slider'), stops));
  await expect(visitor.stale).toBeHidden();
});
