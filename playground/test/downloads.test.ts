import { expect } from '@playwright/test';
import { stored, test } from './visitor';
import type { File, Visitor } from './visitor';

/** Downloads a file, and runs the line that the page shows for it with the real command. */
async function expectSameBytes(visitor: Visitor, label: string, ...sources: File[]): Promise<string> {
  const [name, contents] = await visitor.download(label);
  const line = await visitor.copy(`Copy the command that writes ${name}`);
  visitor.shell(line, ...sources);
  expect(contents.length).toBeGreaterThan(0);
  expect(contents.equals(visitor.read(name)), line).toBe(true);
  return line;
}

test("every download equals the command's file, byte for byte", async ({ visitor, page }) => {
  const table = stored('examples/thermistor.csv');
  await visitor.drop(table);
  await visitor.type('Allowed error', '0.5');
  const lines = [];
  for (const label of await page.locator('.formats button').allInnerTexts()) {
    lines.push(await expectSameBytes(visitor, label, table));
  }
  expect(lines[0]).toBe('hinge compile thermistor.csv --max-error 0.5 -o network.onnx');
  expect(lines.at(-1)).toBe('hinge compile thermistor.csv --max-error 0.5 --certificate proof.json');
  expect(visitor.shell('hinge check proof.json thermistor.csv')).toContain('valid: the claim is proved');

  // The refusal of an unknown extension lists the others, so a new format fails here until it has a button.
  for (const task of ['compile', 'pieces']) {
    const listed = visitor.shell(`hinge ${task} -e x -o a.unknown 2>&1 || true`).match(/(?<= )\.\w+/g);
    const offered = lines.flatMap((line) => new RegExp(`^hinge ${task} .* -o \\w+(\\.\\w+)$`).exec(line)?.[1] ?? []);
    expect(offered.sort()).toEqual(listed?.sort());
  }
});

test('so does the network of each example, in each number type', async ({ visitor }) => {
  await visitor.press('A thermistor');
  await expectSameBytes(visitor, 'ONNX');
  await visitor.choose('Lookup in', 'int32');
  await visitor.type('Output step', '0.01');
  expect(await expectSameBytes(visitor, 'Lookup code')).toContain('--dtype int32 --out-step 0.01');
  await visitor.press('The max of three');
  await expectSameBytes(visitor, 'ONNX');
  await visitor.press('A controller');
  await visitor.choose('Weights in', 'float64');
  await visitor.choose('ONNX layout', 'sparse');
  const line = await expectSameBytes(visitor, 'ONNX', stored('examples/controller.json'));
  expect(line).toContain('--dtype float64 --layout sparse');
  await visitor.press('A network and its pieces');
  await expectSameBytes(visitor, 'Exact JSON', stored('examples/network.json'));
});

test('the copied command line does the same, whatever the names hold', async ({ visitor, page }) => {
  await visitor.paste("it's $HOME;\tspare\t`echo no` *\n0\t7\t0\n1\t7\t2\n3\t7\t1\n");
  await visitor.choose("Use of it's $HOME;", 'input');
  await visitor.choose('Use of `echo no` *', 'output');
  await page.getByText('Derivation, step by step').click();
  const derivation = page.locator('#derivation pre');
  await expect(derivation).toContainText('What was proved');
  const table = await visitor.download('Save table.csv');
  const printed = visitor.shell(await visitor.copy('Copy the command line'), table);
  expect(printed).toContain("1 input (it's $HOME;), 1 output (`echo no` *)");
  expect(printed).toContain(await derivation.textContent());
});

test('a file that cannot be written says why', async ({ visitor, page }) => {
  await visitor.choose('Lookup in', 'int32');
  await visitor.type('Input step', 'small');
  await visitor.press('Lookup code');
  await expect(page.getByRole('region', { name: 'Downloads' })).toContainText('"small": not a number');
});
