import { randomBytes } from 'node:crypto';
import { inflateSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { stored, test } from './visitor';

test('a link restores the task, the sources, their files and the options', async ({ visitor }) => {
  await visitor.paste('private\tcells\n1\t2\n');
  await visitor.drop(['private.csv', 'x,y\n0,0\n1,1\n']);
  await visitor.drop(stored('examples/thermistor.csv'));
  await expect(visitor.page.getByRole('button', { name: 'Remove private.csv' })).toBeHidden();
  await visitor.tick('Compare');
  await visitor.type('Formula text', 'max(−20, 100 - x/300) # naïve');
  await visitor.type('Tolerance', '2');
  const before = [await visitor.commandLine.innerText(), await visitor.verdict.innerText()];
  const link = await visitor.copy('Share a link');
  await visitor.page.goto('about:blank');
  await visitor.open(link);
  expect([await visitor.commandLine.innerText(), await visitor.verdict.innerText()]).toEqual(before);
  await expect(visitor.verdict).toContainText('They differ');

  const held = inflateSync(Buffer.from(link.slice(link.indexOf('=') + 1), 'base64url')).toString();
  expect(held).toContain('thermistor.csv');
  expect(held, 'text on a tab that is not shown').not.toContain('private');
});

test('a link that was cut short says so', async ({ visitor }) => {
  const link = await visitor.copy('Share a link');
  await visitor.page.goto('about:blank');
  await visitor.open(link.slice(0, -20));
  await expect(visitor.notice).toContainText('This link is damaged');
  await expect(visitor.verdict).toContainText('Proved equal');
});

test('too much data for a link is refused', async ({ visitor }) => {
  await visitor.drop(['weights.onnx', randomBytes(200_000)]);
  await visitor.press('Share a link');
  await expect(visitor.notice).toContainText('too much data for a link');
});

test('names from files and links stay text', async ({ visitor, page }) => {
  const name = '<i class=markup>a&amp;b';
  const expectText = async () => {
    await expect(visitor.field(`Use of ${name}`)).toBeVisible();
    await expect(visitor.picture).toContainText(name);
    await expect(visitor.equations).toContainText([name]);
    await expect(visitor.commandLine).toContainText(`${name}.csv`);
    await expect(page.locator('.markup')).toHaveCount(0);
  };
  await visitor.drop([`${name}.csv`, `${name},y\n0,0\n1,1\n2,0\n`]);
  await expectText();
  const link = await visitor.copy('Share a link');
  await page.goto('about:blank');
  await visitor.open(link);
  await expectText();
  await visitor.drop(['bad.csv', `x,y\n0,0\n1,${name}\n2,2\n`]);
  await expect(visitor.problem.locator('pre')).toContainText(name);
  await expect(page.locator('.markup')).toHaveCount(0);
});
