// What the tests do to the page, in a visitor's terms.

import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import type { Locator, Page } from '@playwright/test';
import { repository } from './setup';

export const site = process.env.HINGE_SITE ?? '';
export const built = process.env.HINGE_BUILT ?? '';

export type File = [name: string, contents: string | Buffer];

/** Returns a file of the repository. */
export function stored(path: string): File {
  return [basename(path), readFileSync(join(repository, path))];
}

export class Visitor {
  readonly verdict: Locator;
  readonly problem: Locator;
  readonly notice: Locator;
  readonly stale: Locator;
  readonly picture: Locator;
  readonly law: Locator;
  readonly equations: Locator;
  readonly commandLine: Locator;

  /** The folder stands for the visitor's own machine. */
  constructor(
    readonly page: Page,
    private readonly folder: string,
  ) {
    this.verdict = page.getByRole('region', { name: 'Verdict' });
    this.problem = page.getByRole('alert');
    this.notice = page.locator('#notice');
    this.stale = page.locator('#stale');
    this.picture = page.getByRole('region', { name: 'Picture' });
    this.law = page.getByLabel('The law at the pointer');
    this.equations = page.getByRole('list', { name: 'Equations' }).getByRole('listitem');
    this.commandLine = page.locator('#command code');
    mkdirSync(folder, { recursive: true });
  }

  async open(address = site): Promise<void> {
    await this.page.goto(address);
    await this.settle();
  }

  /** Waits until the page has nothing left to work out. */
  async settle(): Promise<void> {
    await this.page.waitForSelector('#results[data-state]:not([data-state=working])');
  }

  /** Returns the visible field with that label. Of the two sources, it is that of the first unless told otherwise. */
  field(label: string, source = 0): Locator {
    const roles = (['textbox', 'combobox', 'checkbox', 'radio'] as const).map((role) =>
      this.page.getByRole(role, { name: label, exact: true }),
    );
    return roles.reduce((a, b) => a.or(b)).nth(source);
  }

  async press(name: string): Promise<void> {
    await this.page.getByRole('button', { name, exact: true }).click();
    await this.settle();
  }

  async tick(label: string, source = 0): Promise<void> {
    await this.field(label, source).check();
    await this.settle();
  }

  async type(label: string, text: string, source = 0): Promise<void> {
    await this.field(label, source).fill(text);
    await this.settle();
  }

  async choose(label: string, option: string): Promise<void> {
    await this.field(label).selectOption({ label: option });
    await this.settle();
  }

  /** Pastes cells through the clipboard. */
  async paste(cells: string): Promise<void> {
    await this.tick('Table');
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), cells);
    await this.field('Table cells').press('ControlOrMeta+a');
    await this.field('Table cells').press('ControlOrMeta+v');
    await this.settle();
  }

  /** Drops files on the page, and waits until they are listed. */
  async drop(...files: File[]): Promise<void> {
    const encoded = files.map(([name, contents]) => [name, Buffer.from(contents).toString('base64')] as const);
    const dataTransfer = await this.page.evaluateHandle((list) => {
      const transfer = new DataTransfer();
      for (const [name, text] of list) {
        transfer.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
      }
      return transfer;
    }, encoded);
    await this.page.dispatchEvent('main', 'drop', { dataTransfer });
    for (const [name] of files) {
      await expect(this.page.getByRole('button', { name: `Remove ${name}`, exact: true })).toBeVisible();
    }
    await this.settle();
  }

  async download(label: string): Promise<File & [string, Buffer]> {
    const started = this.page.waitForEvent('download');
    await this.page.getByRole('button', { name: label, exact: true }).click();
    const download = await started;
    return [download.suggestedFilename(), readFileSync(await download.path())];
  }

  /** Presses a button that copies, and returns what it copied. */
  async copy(label: string): Promise<string> {
    await this.page.evaluate(() => navigator.clipboard.writeText(''));
    await this.press(label);
    const clipboard = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(clipboard).not.toBe('');
    return clipboard();
  }

  async neurons(): Promise<number> {
    return parseInt((await this.page.locator('#size').innerText()).replaceAll(',', ''));
  }

  /** Runs a line in a shell, with the real command, after saving the given files. */
  shell(line: string, ...files: File[]): string {
    for (const [name, contents] of files) {
      writeFileSync(join(this.folder, name), contents);
    }
    const env = { ...process.env, PATH: [built, process.env.PATH].join(delimiter) };
    return execSync(line, { cwd: this.folder, env, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Returns a file that the shell wrote. */
  read(name: string): Buffer {
    return readFileSync(join(this.folder, name));
  }
}

/** Each test gets a visitor on the open page. It fails if the page logs an error, or asks beyond its site. */
export const test = base.extend<{ visitor: Visitor }>({
  visitor: async ({ page, context }, use, info) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    context.on('request', (request) => request.url().startsWith(site) || faults.push(`asked for ${request.url()}`));
    const visitor = new Visitor(page, info.outputPath('machine'));
    await visitor.open();
    await use(visitor);
    expect(faults).toEqual([]);
  },
});
