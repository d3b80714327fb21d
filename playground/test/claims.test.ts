import { expect } from '@playwright/test';
import { stored, test } from './visitor';

test('two functions are proved equal, or the witness is marked on both maps', async ({ visitor, page }) => {
  await visitor.tick('Compare');
  await expect(visitor.stale).toContainText('Type a formula for the second function.');
  await visitor.type('Formula text', 'max(x, y)');
  await visitor.type('Formula text', '(x + y + abs(x - y))/2', 1);
  await expect(visitor.verdict).toContainText('Proved equal');
  await expect(page.getByRole('img', { name: /^Witness/ })).toHaveCount(0);

  await visitor.type('Formula text', 'max(x, y) + relu(1 - abs(x - 1) - abs(y + 2))', 1);
  await visitor.tick('Find the largest gap');
  await expect(visitor.verdict).toContainText('They differ');
  await expect(visitor.verdict).toContainText('x = 1, y = -2');
  const marks = page.getByRole('img', { name: 'Witness at 1, -2' });
  await expect(marks).toHaveCount(2);
  await marks.first().locator('circle').hover();
  await expect(visitor.law).toContainText(/At x = (1|1\.0\d|0\.9\d) and y = -(2|2\.0\d|1\.9\d),/);

  await visitor.type('Tolerance', '1');
  await expect(visitor.verdict).toContainText('Proved within the tolerance');
});

test('a table is compared with an equation', async ({ visitor, page }) => {
  await visitor.paste('x\ty\n0\t0\n1\t1\n2\t4\n');
  await visitor.tick('Compare');
  await visitor.type('Formula text', 'x^2');
  await visitor.type('Tolerance', '0.3');
  await expect(visitor.verdict).toContainText('Proved within the tolerance');
  await visitor.type('Tolerance', '0.2');
  await expect(page.getByRole('img', { name: /^Witness/ })).toBeVisible();
});

test('a claim is proved, or its witness is marked', async ({ visitor, page }) => {
  await visitor.tick('Prove');
  await visitor.type('Claim', 'y <= 5');
  await expect(visitor.verdict).toContainText('Proved: the claim holds');
  await visitor.type('Claim', 'y < 5');
  await expect(visitor.verdict).toContainText('The claim is false');
  await expect(page.getByRole('img', { name: 'Witness at 0, 5' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Certificate', exact: true })).toBeHidden();
});

test('with more inputs, the picture is a slice through the witness', async ({ visitor, page }) => {
  await visitor.type('Formula text', 'f = abs(x - 1) + abs(y - 2) + abs(z - 3)');
  await visitor.tick('Prove');
  await visitor.type('Claim', 'f > 0');
  await expect(visitor.picture).toContainText('a slice at z = 3');
  await expect(page.getByRole('img', { name: 'Witness at 1, 2' })).toBeVisible();
});

test('a dropped property is proved, and its certificate is checked', async ({ visitor }) => {
  await visitor.drop(stored('examples/network.json'), stored('examples/never_above.vnnlib'));
  await expect(visitor.commandLine).toHaveText('hinge prove network.json never_above.vnnlib');
  await expect(visitor.verdict).toContainText('Proved: the claim holds');
  const [name, proof] = await visitor.download('Certificate');
  await visitor.drop([name, proof]);
  await expect(visitor.verdict).toContainText('The certificate is valid');
  await visitor.drop(['changed.json', proof.toString().replace('"1.02"', '"9"').replace('"51/50"', '"9"')]);
  await expect(visitor.verdict).toContainText('The certificate is not valid');
});
