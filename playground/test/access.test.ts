import { expect } from '@playwright/test';
import type { Page } from '@playwright/test';
import { stored, test } from './visitor';

/** Presses Tab until the control with that name has the focus. */
async function tabTo(
  page: Page,
  role: 'button' | 'slider' | 'textbox' | 'group',
  name: string | RegExp,
): Promise<void> {
  const focused = page.getByRole(role, { name }).and(page.locator(':focus'));
  for (let presses = 0; presses < 60 && (await focused.count()) === 0; presses++) {
    await page.keyboard.press('Tab');
  }
  await expect(focused).toHaveCount(1);
}

/** Returns the luminance of the page's background and of its text, from 0 to 255. */
function shades(page: Page): Promise<number[]> {
  return page.evaluate(() => {
    const { backgroundColor, color } = getComputedStyle(document.body);
    return [backgroundColor, color].map((text) =>
      (text.match(/\d+/g) ?? []).reduce((sum, c) => sum + Number(c) / 3, 0),
    );
  });
}

test('the keyboard alone goes from an example to a download', async ({ visitor, page }) => {
  await tabTo(page, 'button', 'The max of three');
  await page.keyboard.press('Enter');
  await tabTo(page, 'textbox', 'Formula text');
  await page.keyboard.press('End');
  await page.keyboard.type(' + 3x');
  await visitor.settle();
  await tabTo(page, 'group', /^Map of/);
  for (let presses = 0; presses < 5; presses++) {
    await page.keyboard.press('ArrowRight');
  }
  await expect(visitor.law).toContainText('f = 4 x');
  await tabTo(page, 'button', 'ONNX');
  const download = page.waitForEvent('download');
  await page.keyboard.press('Enter');
  expect((await download).suggestedFilename()).toBe('network.onnx');
});

test('every control has a name', async ({ visitor, page }) => {
  await visitor.drop(stored('examples/thermistor.csv'));
  for (const summary of await page.locator('#editor summary:visible').all()) {
    await summary.click();
  }
  for (const task of ['Compile', 'Compare', 'Prove', 'Check']) {
    await visitor.tick(task);
    const tree = await page.locator('body').ariaSnapshot();
    const controls = tree.match(/^\s*- '?(button|textbox|combobox|checkbox|radio|slider)\b.*/gm) ?? [];
    expect(controls.length).toBeGreaterThan(10);
    expect(controls.filter((line) => !/^\s*- '?\w+ "/.test(line))).toEqual([]);
  }
});

test('it fits a phone, in light and dark', async ({ visitor, page }, info) => {
  for (const [device, width] of Object.entries({ phone: 360, desktop: 1360 })) {
    await page.setViewportSize({ width, height: 800 });
    for (const [colorScheme, example] of [
      ['light', 'A thermistor'],
      ['dark', 'A controller'],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await visitor.press(example);
      const [background = 0, text = 0] = await shades(page);
      expect(colorScheme === 'light' ? background - text : text - background).toBeGreaterThan(180);
      await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      await page.screenshot({ path: info.outputPath(`${device}-${colorScheme}.png`), fullPage: true });
    }
  }
});
