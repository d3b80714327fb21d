import { expect } from '@playwright/test';
import { launchOptions } from './playwright.config';
import { test } from './visitor';

// This browser lets WebAssembly have only 64 MiB, in pages of 64 KiB.
test.use({
  launchOptions: { ...launchOptions, args: [...launchOptions.args, '--js-flags=--wasm-max-mem-pages=1024'] },
});

test('work that runs out of memory points to the command, and the page goes on', async ({ visitor }) => {
  await visitor.drop(['long.csv', Array.from({ length: 400_000 }, (_, x) => `${x},${(x * x) % 1009}`).join('\n')]);
  await expect(visitor.problem).toContainText('This is too large for the browser.');
  await expect(visitor.commandLine).toHaveText('hinge compile long.csv');
  await visitor.press('The max of three');
  await expect(visitor.verdict).toContainText('in 2 hidden layers');
  await expect(visitor.stale).toBeHidden();
});
