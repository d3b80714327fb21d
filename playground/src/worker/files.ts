// One folder in memory, with the part of Node's file system interface that a Go program calls.

type Callback = (error: Error | null, result?: unknown) => void;

// Go passes these flags back to open. The values are those of Linux.
const constants = {
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
  O_DIRECTORY: 65536,
};
const folderMode = 0o40755;
const fileMode = 0o100644;
const firstDescriptor = 3; // after standard input, output and error

class Entry {
  private static count = 0;
  private readonly inode = ++Entry.count;
  private size: number;

  constructor(private buffer = new Uint8Array()) {
    this.size = buffer.length;
  }

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.buffer.subarray(0, this.size);
  }

  write(data: Uint8Array, position: number): void {
    const end = position + data.length;
    if (end > this.buffer.length) {
      const grown = new Uint8Array(2 * end);
      grown.set(this.buffer);
      this.buffer = grown;
    }
    this.buffer.set(data, position);
    this.size = Math.max(this.size, end);
  }

  stat(): object {
    const unused = {
      dev: 0,
      nlink: 1,
      uid: 0,
      gid: 0,
      rdev: 0,
      blksize: 0,
      blocks: 0,
      atimeMs: 0,
      mtimeMs: 0,
      ctimeMs: 0,
    };
    const isFolder = this === folder;
    return {
      ...unused,
      ino: this.inode,
      size: this.size,
      mode: isFolder ? folderMode : fileMode,
      isDirectory: () => isFolder,
    };
  }
}

const folder = new Entry();
const entries = new Map<string, Entry>();
const descriptors = new Map<number, { entry: Entry; position: number }>();
let nextDescriptor = firstDescriptor;

/** log is what the Go runtime printed, which it does only when it crashes. */
export let log = '';

/** Replaces all that the folder holds. */
export async function furnish(files: ReadonlyMap<string, Blob>): Promise<void> {
  entries.clear();
  for (const [name, blob] of files) {
    entries.set(name, new Entry(new Uint8Array(await blob.arrayBuffer())));
  }
}

export function contents(path: string): Blob | null {
  const entry = entries.get(nameOf(path));
  return entry ? new Blob([entry.bytes]) : null;
}

/** Returns the name within the folder, which is empty for the folder itself. */
function nameOf(path: string): string {
  return path
    .split('/')
    .filter((part) => part !== '.' && part !== '')
    .join('/');
}

function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}

function find(path: string): Entry {
  return nameOf(path) === '' ? folder : (entries.get(nameOf(path)) ?? fail('ENOENT'));
}

function opened(descriptor: number) {
  return descriptors.get(descriptor) ?? fail('EBADF');
}

const calls = {
  open(path: string, flags: number) {
    if (flags & constants.O_CREAT) {
      entries.set(nameOf(path), new Entry());
    }
    descriptors.set(nextDescriptor, { entry: find(path), position: 0 });
    return nextDescriptor++;
  },
  read(descriptor: number, buffer: Uint8Array, offset: number, length: number, position: number | null) {
    const file = opened(descriptor);
    const start = position ?? file.position;
    const data = file.entry.bytes.subarray(start, start + length);
    buffer.set(data, offset);
    file.position += position === null ? data.length : 0;
    return data.length;
  },
  write(descriptor: number, buffer: Uint8Array, offset: number, length: number, position: number | null) {
    const file = opened(descriptor);
    file.entry.write(buffer.subarray(offset, offset + length), position ?? file.position);
    file.position += position === null ? length : 0;
    return length;
  },
  rename(from: string, to: string) {
    entries.set(nameOf(to), find(from));
    entries.delete(nameOf(from));
  },
  close: (descriptor: number) => descriptors.delete(descriptor),
  unlink: (path: string) => entries.delete(nameOf(path)) || fail('ENOENT'),
  stat: (path: string) => find(path).stat(),
  lstat: (path: string) => find(path).stat(),
  fstat: (descriptor: number) => opened(descriptor).entry.stat(),
  readdir: () => [...entries.keys()],
  readlink: () => fail('EINVAL'), // nothing here is a link
  rmdir: () => fail('ENOENT'),
  fchmod: () => undefined,
  fsync: () => undefined,
};

/** Returns a function that takes a callback after its arguments, as those of Node do. */
function withCallback(call: (...args: never[]) => unknown) {
  return (...args: unknown[]) => {
    const done = args.pop() as Callback;
    let result;
    try {
      result = call(...(args as never[]));
    } catch (error) {
      done(error as Error);
      return;
    }
    done(null, result);
  };
}

/** fs is what a Go program looks for in the global of that name. */
export const fs = {
  ...Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, withCallback(call)])),
  constants,
  writeSync(_descriptor: number, data: Uint8Array) {
    log += new TextDecoder().decode(data);
    return data.length;
  },
};
