// Builds the static site and the command, and serves the site from a sub-path, as a plain file server would.
// HINGE_BUILT may name a folder that already holds them, as site/ and hinge.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';

export const repository = join(import.meta.dirname, '..', '..');

const subPath = '/some/sub/path/';

const types: Record<string, string> = {
  '.html': 'text/html',
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
};

function build(): string {
  const folder = mkdtempSync(join(tmpdir(), 'hinge-playground-'));
  const go = (...args: string[]) => execFileSync('go', args, { cwd: repository, stdio: 'inherit' });
  go('run', '-C', 'tools', './playground', '-out', join(folder, 'site'));
  go('build', '-o', folder, './cmd/hinge');
  return folder;
}

export default async function setUp(): Promise<() => void> {
  const given = process.env.HINGE_BUILT;
  const built = given ?? build();
  const site = join(built, 'site');
  const paths = new Map(readdirSync(site).map((name) => [subPath + name, join(site, name)]));
  paths.set(subPath, join(site, 'index.html'));
  const server = createServer((request, response) => {
    const path = paths.get(request.url ?? '');
    response.writeHead(path ? 200 : 404, { 'Content-Type': types[extname(path ?? '')] ?? 'application/octet-stream' });
    response.end(path && readFileSync(path));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.HINGE_BUILT = built;
  process.env.HINGE_SITE = `http://127.0.0.1:${(server.address() as AddressInfo).port}${subPath}`;
  return () => {
    server.close();
    if (!given) {
      rmSync(built, { recursive: true });
    }
  };
}
