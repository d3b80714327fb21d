import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim(),
  args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
};

export default defineConfig({
  globalSetup: './setup.ts',
  outputDir: '../test-results',
  forbidOnly: true,
  reporter: 'list',
  workers: 2,
  // These only end a test that hangs. How quick the page is, is measured by speed.bench.ts.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  projects: [
    { name: 'tests', testMatch: '*.test.ts' },
    { name: 'benchmark', testMatch: '*.bench.ts' },
  ],
  use: {
    viewport: { width: 1360, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    screenshot: 'only-on-failure',
    launchOptions,
  },
});
