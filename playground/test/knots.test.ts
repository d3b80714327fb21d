import { expect } from '@playwright/test';
import type { Locator, Page } from '@playwright/test';
import { test } from './visitor';

const knot = (page: Page, n: number) => page.getByRole('button', { name: `Knot ${n} at` });
const table = (...rows: string[]) => ['x y', ...rows].join('\n').replaceAll(' ', '\t');

async function centre(handle: Locator): Promise<{ x: number; y: number }> {
  const { x = 0, y = 0, width = 0, height = 0 } = (await handle.boundingBox()) ?? {};
  return { x: x + width / 2, y: y + height / 2 };
}

test('dragging a knot moves its hinge before the button is released', async ({ visitor, page }) => {
  const [low, top, dip] = await Promise.all([centre(knot(page, 2)), centre(knot(page, 3)), centre(knot(page, 4))]);
  const hinge = page.locator('.hinges .neuron circle').nth(1);
  const before = await centre(hinge);
  await page.mouse.move(top.x, top.y);
  await page.mouse.down();
  await page.mouse.move((low.x + top.x) / 2, dip.y, { steps: 4 });
  await expect(visitor.field('Table cells')).toHaveValue(table('-4 1', '-2 1', '-1 3', '2 3', '4 4'));
  await expect(visitor.equations).toContainText(['relu(-x - 1)']);
  await visitor.settle();
  expect((await centre(hinge)).x).toBeLessThan(before.x);
  await page.mouse.up();

  await visitor.press('Undo the edits');
  await expect(visitor.field('Formula text')).toHaveValue(/^1 \+ 2 relu/);
  await expect(visitor.field('Domain')).toHaveValue('-4:4');
});

test('knots are added and removed with the pointer', async ({ visitor, page }) => {
  const [left, right] = await Promise.all([centre(knot(page, 1)), centre(knot(page, 2))]);
  const dip = await centre(knot(page, 4));
  await page.mouse.dblclick((left.x + right.x) / 2, dip.y);
  await expect(visitor.field('Table cells')).toHaveValue(table('-4 1', '-3 3', '-2 1', '0 5', '2 3', '4 4'));
  await visitor.settle();
  await knot(page, 4).click();
  await visitor.press('Remove the knot');
  await visitor.press('Add a knot');
  await expect(visitor.field('Table cells')).toHaveValue(table('-4 1', '-3 3', '-2 1', '0 2', '2 3', '4 4'));
  await expect(knot(page, 4)).toHaveAccessibleName(/at 0, 2\./); // though the slope does not change there
});

test('knots are moved, added and removed with the keyboard', async ({ visitor, page }) => {
  await knot(page, 3).focus();
  for (const key of ['ArrowRight', 'ArrowRight', 'Enter', 'Tab', 'Delete']) {
    await page.keyboard.press(key);
    await visitor.settle();
  }
  await expect(visitor.field('Table cells')).toHaveValue(table('-4 1', '-2 1', '0.2 5', '1.1 4', '4 4'));
  await expect(knot(page, 5)).toBeFocused();
});

test('the knots that are not moved stay exact', async ({ visitor, page }) => {
  await visitor.type('Formula text', 'abs(3x - 1)/7');
  await knot(page, 1).press('Enter');
  await expect(visitor.field('Table cells')).toHaveValue(/^x\ty\n-4\t13\/7\n.*\n1\/3\t0\n4\t11\/7$/);
});

test.describe('on a phone', () => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 800 } });

  test('a finger drags a knot', async ({ visitor, page, context }) => {
    await knot(page, 3).scrollIntoViewIfNeeded();
    const [top, dip] = await Promise.all([centre(knot(page, 3)), centre(knot(page, 4))]);
    const screen = await context.newCDPSession(page);
    await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [top] });
    for (const y of [(top.y + dip.y) / 2, dip.y]) {
      await screen.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x: top.x, y }] });
      await visitor.settle();
    }
    await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    await expect(visitor.field('Table cells')).toHaveValue(table('-4 1', '-2 1', '0 3', '2 3', '4 4'));
  });
});
