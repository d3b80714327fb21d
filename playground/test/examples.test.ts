import { expect } from '@playwright/test';
import { test } from './visitor';

test('the hinge formula has a hinge for each knot, and a derivation', async ({ visitor, page }) => {
  await expect(visitor.verdict).toContainText('3 neurons in 1 hidden layer');
  await expect(page.locator('.hinges .neuron')).toHaveCount(3);
  await visitor.press('Read the derivation');
  await expect(page.locator('#derivation pre')).toContainText('Slopes and the hinge formula');
  await expect(visitor.commandLine).toContainText('--explain');
});

test('the max of three says why it needs two layers', async ({ visitor, page }) => {
  await visitor.press('The max of three');
  await visitor.press('Ask for one layer');
  await expect(visitor.verdict).toContainText('No such network exists');
  await expect(visitor.verdict).toContainText('a crease of one layer runs right across the domain');
  await expect(visitor.picture).toContainText('pieces');
  await expect(page.getByRole('button', { name: 'ONNX' })).toBeHidden();
  await visitor.press('Ask for two');
  await expect(visitor.verdict).toContainText('in 2 hidden layers');
});

test('the thermistor gets smaller as the allowed error grows', async ({ visitor, page }) => {
  await visitor.press('A thermistor');
  await expect(visitor.verdict).toContainText('Proved within a bound');
  const sizes = [];
  for (const stop of ['1', '5', '11']) {
    await page.getByRole('slider').fill(stop);
    await visitor.settle();
    await expect(visitor.stale).toBeHidden();
    sizes.push(await visitor.neurons());
  }
  await expect(visitor.field('Allowed error')).toHaveValue('5%');
  expect(sizes).toEqual([...new Set(sizes)].sort((a, b) => b - a));
  await expect(visitor.picture).toContainText('The gap: network minus function');
  await visitor.press('Allow a tenth of a degree');
  await expect(visitor.verdict).toContainText(/within (0\.1|0\.09\d*) /);
  await visitor.type('Allowed error', '');
  await page.getByText('More options').click();
  await visitor.type('Most knots', '3');
  await expect(visitor.picture).toContainText('network: 4 pieces');
});

test('the controller shows the law under the pointer', async ({ visitor, page }) => {
  await visitor.press('A controller');
  await expect(visitor.picture).toContainText('9 pieces');
  const map = page.getByRole('group', { name: /^Map of/ });
  await map.hover();
  await expect(visitor.law).toContainText('force = -0.5 position - speed');
  await map.hover({ position: { x: 70, y: 100 } });
  await expect(visitor.law).toContainText('force = -speed + 1.5');
});

test('the network has as many pieces as the command counts', async ({ visitor }) => {
  await visitor.press('A network and its pieces');
  const file = await visitor.download('Save network.json');
  const counted = JSON.parse(visitor.shell('hinge pieces network.json --domain -1:1 --json', file)) as {
    cells: number;
  };
  await expect(visitor.picture).toContainText(`${counted.cells} pieces`);
});
