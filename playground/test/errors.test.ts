import { expect } from '@playwright/test';
import type { Locator } from '@playwright/test';
import { test } from './visitor';

const selectionIn = (box: Locator) =>
  box.evaluate(({ value, selectionStart, selectionEnd }: HTMLTextAreaElement) =>
    value.slice(selectionStart, selectionEnd),
  );

test('an error points at its place, and the last good result stays, marked as stale', async ({ visitor, page }) => {
  await visitor.type('Formula text', 'let `𝛼` = 1\nabs(x) + `𝛼` + maks(x, 1)');
  await expect(visitor.problem).toContainText('unknown function "maks"');
  await expect(visitor.problem.locator('mark')).toHaveText('maks');
  await expect(visitor.field('Formula text')).toHaveAttribute('aria-invalid', 'true');
  await expect(visitor.stale).toContainText('stale');
  await expect(visitor.verdict).toContainText('3 neurons');
  await expect(visitor.verdict).not.toHaveCSS('opacity', '1');
  await expect(page.getByRole('button', { name: 'ONNX' })).toBeVisible();

  await visitor.press('Go to line 2, column 16');
  expect(await selectionIn(visitor.field('Formula text'))).toBe('maks');
  await page.keyboard.type('max');
  await visitor.settle();
  await expect(visitor.stale).toBeHidden();
  await expect(visitor.problem).toBeHidden();
  await expect(visitor.verdict).toHaveCSS('opacity', '1');
});

test('an error goes to the cell, the field or the formula that has it', async ({ visitor }) => {
  await visitor.type('Domain', '0:one');
  await expect(visitor.field('Domain')).toHaveAttribute('aria-invalid', 'true');
  await visitor.type('Domain', '');
  await visitor.type('Allowed error', 'little');
  await expect(visitor.field('Allowed error')).toHaveAttribute('aria-invalid', 'true');

  await visitor.tick('Compare');
  await visitor.type('Formula text', 'x + )', 1);
  await expect(visitor.field('Formula text', 1)).toHaveAttribute('aria-invalid', 'true');
  await visitor.type('Formula text', 'x ) 1');
  await expect(visitor.field('Formula text')).toHaveAttribute('aria-invalid', 'true');

  await visitor.tick('Prove');
  await visitor.paste('x\ty\n0\t1\n1\t2 kg\n2\t3\n');
  await visitor.type('Claim', 'y <= ]');
  await visitor.press('Go to line 3, column 2');
  expect(await selectionIn(visitor.field('Table cells'))).toBe('2 kg');
  await visitor.paste('x\ty\n0\t1\n2\t3\n');
  await expect(visitor.field('Claim')).toHaveAttribute('aria-invalid', 'true');
  await expect(visitor.problem.locator('mark')).toHaveText(']');
});

/** Returns a sum of hinges in 12 inputs, which takes far longer to bound than any test lasts. */
function hardFormula(): string {
  let seed = 1;
  const next = () => ((seed = (seed * 48_271) % 2_147_483_647) % 19) - 9;
  const hinge = () => `abs(${Array.from({ length: 12 }, (_, k) => `(${next()}) x${k}`).join(' + ')} + (${next()}))`;
  return Array.from({ length: 60 }, () => `${hinge()} - ${hinge()}`).join(' + ');
}

test('long work shows progress, leaves the page free, and can be cancelled or replaced', async ({ visitor, page }) => {
  await visitor.tick('Prove');
  await visitor.type('Claim', 'y <= 2500');
  await visitor.field('Formula text').fill(hardFormula());
  await expect(page.getByRole('progressbar')).toBeVisible();
  await expect(page.locator('#progress')).toContainText(/Proving.*[\d,]+ parts searched/);
  await visitor.press('Cancel');
  await expect(visitor.stale).toContainText('Cancelled.');
  await expect(page.getByRole('progressbar')).toBeHidden();

  await page.getByRole('button', { name: 'Run again' }).click();
  await expect(page.locator('#progress')).toContainText('Proving');
  await visitor.type('Formula text', '1000 x');
  await expect(visitor.verdict).toContainText('The claim is false');
  await expect(visitor.stale).toBeHidden();
});

test('a function that cannot be drawn still gets its verdict', async ({ visitor }) => {
  for (const [formula, reason] of [
    ['3', 'no inputs'],
    ['1e400 abs(x)', 'too large'],
    ['4e307 x', 'too large'],
  ] as const) {
    await visitor.type('Domain', formula === '3' ? '' : '-4:4');
    await visitor.type('Formula text', formula);
    await expect(visitor.picture).toContainText(reason);
    await expect(visitor.stale).toBeHidden();
  }
});
