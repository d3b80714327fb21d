import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { repository } from './setup';
import { built, test, Visitor } from './visitor';

test('the whole site is at most 8 MB', () => {
  const folder = join(built, 'site');
  const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
  expect(sizes.reduce((a, b) => a + b)).toBeLessThanOrEqual(8_000_000);
});

test('the tool serves the page at the address that it prints', async ({ page }, info) => {
  const args = ['run', '-C', 'tools', './playground', '-addr', '127.0.0.1:0'];
  const tool = spawn('go', args, { cwd: repository, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const printed = String((await once(tool.stdout, 'data'))[0]);
    expect(printed).toMatch(/^The playground is at http:\/\/127\.0\.0\.1:\d+\/\n$/);
    const visitor = new Visitor(page, info.outputPath());
    await visitor.open(printed.slice(printed.indexOf('http')));
    await expect(visitor.verdict).toContainText('Proved equal');
  } finally {
    if (tool.pid) {
      process.kill(-tool.pid); // go run and the server that it started
    }
  }
});

test('a program that cannot be loaded gets a message', async ({ visitor, page }) => {
  await page.route('**/hinge.wasm.gzip', (route) => route.fulfill({ body: 'a login page' }));
  await page.reload();
  await expect(visitor.stale).toContainText('hinge could not be loaded');
});
