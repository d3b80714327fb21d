import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect } from '@playwright/test';
import { stored, test } from './visitor';

test('the function, its network and the verdict follow the typing', async ({ visitor }) => {
  await visitor.type('Domain', '');
  await visitor.field('Formula text').clear();
  await visitor.field('Formula text').pressSequentially('abs(x) + relu(x - 1)');
  await expect(visitor.equations).toHaveText(['h1 = relu(x)', 'h2 = relu(-x + 1)', 'y = 2 h1 + h2 - 1']);
  await expect(visitor.verdict).toContainText('exactly equal to the source everywhere');
  await expect(visitor.picture).toContainText('3 pieces');
  await expect(visitor.stale).toBeHidden();
});

test('pasted cells show a preview, from which the columns are chosen', async ({ visitor, page }) => {
  await visitor.paste('Run\tVolts\tAmps [A]\r\n1\t0\t0\r\n2\t1,5\t3\r\n3\t4\t3,5\r\n');
  await expect(visitor.problem).toContainText('choose the output');
  await expect(page.getByRole('region', { name: 'The first rows' }).getByRole('row').nth(2)).toHaveText('21,53');
  await visitor.choose('Use of Amps [A]', 'output');
  await expect(visitor.field('Use of Run')).toHaveValue('x');
  await visitor.choose('Use of Volts', 'input');
  await visitor.choose('Use of Run', 'unused');
  await expect(visitor.commandLine).toHaveText("hinge compile table.csv --x Volts --y 'Amps [A]'");
  await expect(visitor.equations).toContainText(['relu(Volts - 1.5)']);
});

test('the preview offers a grid and scattered points', async ({ visitor }) => {
  await visitor.drop(stored('examples/torque.csv'));
  await visitor.tick('A grid, with its axes on the left and on top');
  await expect(visitor.verdict).toContainText('a grid of 4 x 4 nodes');
  await expect(visitor.picture).toContainText('18 pieces');

  await visitor.drop(['bench.csv', 'a,b,c\n0,0,1\n4,0,2\n0,3,0\n1,1,5\n']);
  await visitor.choose('Use of a', 'input');
  await visitor.choose('Use of b', 'input');
  await visitor.choose('Use of c', 'output');
  await expect(visitor.problem).toContainText('--scattered');
  await visitor.tick('Scattered points that fill no grid');
  await expect(visitor.picture).toContainText('3 pieces');
  await expect(visitor.stale).toBeHidden();
});

test('every kind of file that the command reads can be dropped', async ({ visitor }) => {
  const written = ['net.onnx', 'net.nnet', 'net.safetensors', 'net.json', 'net.pwl'];
  visitor.shell(`hinge compile -e 'max(x, y)' --domain -1:1 -o ${written.join(' -o ')}`);
  visitor.shell("hinge eval -e 'u = x; v = abs(x)' --at -1 --at 0 --at 2 -o table.npy");
  written.push('table.npy');
  const [, table] = stored('examples/thermistor.csv');
  const files = [
    ...written.map((name) => [name, visitor.read(name)] as [string, Buffer]),
    stored('examples/mpt3_export.m'),
    ['-table.csv.gz', gzipSync(table)] as [string, Buffer],
    ['excel.txt', Buffer.from('\ufeffx\ty\r\n0\t1\r\n2\t5\r\n', 'utf16le')] as [string, Buffer],
  ];
  for (const file of files) {
    await visitor.drop(file);
    const [size = ''] = visitor.shell(await visitor.commandLine.innerText(), file).split('\n');
    await expect(visitor.verdict).toContainText(size.replace(/^Network +/, ''));
    await expect(visitor.verdict).toContainText(`${file[0]}: `);
    await expect(visitor.picture).toContainText(/\d pieces?/);
    await expect(visitor.stale).toBeHidden();
  }
});

test('the sheet of a workbook is chosen from a list', async ({ visitor, page }) => {
  await visitor.tick('File');
  await page
    .getByLabel('Choose a file')
    .first()
    .setInputFiles(`${import.meta.dirname}/two-sheets.xlsx`);
  await expect(visitor.problem).toContainText('several sheets hold numbers');
  await visitor.choose('Sheet', 'Fan');
  await expect(visitor.field('Use of Flow')).toHaveValue('y');
  await expect(visitor.picture).toContainText('2 pieces');
});

test('a formula can use a file that was dropped beside it', async ({ visitor }) => {
  await visitor.drop(['top.pwl', 'use t = "t.csv"\nf(x) = min(t(x), 1)'], ['t.csv', 'x,y\n0,0\n1,2\n']);
  await expect(visitor.commandLine).toHaveText('hinge compile top.pwl');
  await expect(visitor.verdict).toContainText('1 neuron');
});

test('a file too large for the browser is refused, with the command to run', async ({ visitor, page }, info) => {
  await visitor.tick('File');
  const data = Buffer.alloc(2 ** 25 + 1);
  const chooser = page.getByLabel('Choose a file').first();
  writeFileSync(info.outputPath('small.csv.gz'), gzipSync(data));
  await chooser.setInputFiles(info.outputPath('small.csv.gz'));
  await expect(visitor.notice).toContainText('small.csv.gz holds 33 MiB');
  writeFileSync(info.outputPath('big data.csv'), data);
  await chooser.setInputFiles(info.outputPath('big data.csv'));
  await expect(visitor.notice).toContainText('big data.csv holds 33 MiB, which is too large for the browser');
  await expect(visitor.notice).toContainText("hinge compile 'big data.csv'");
});

test('a long paste becomes a file, and a long table is drawn from samples', async ({ visitor }) => {
  await visitor.paste(Array.from({ length: 25_000 }, (_, x) => `${x}\t${(x * x) % 1009}`).join('\n'));
  await expect(visitor.commandLine).toHaveText('hinge compile pasted-first.csv');
  await expect(visitor.picture).toContainText('drawn from samples');
});
