import { execSync } from 'node:child_process';
import { defineConfig } from '@playwright/test';

export default defineConfig({
  globalSetup: './setup.ts',
  outputDir: '../test-results',
  forbidOnly: true,
  reporter: 'list',
  workers: 1, // a browser and its worker keep two cores busy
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
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim(),
      args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
    },
  },
});
