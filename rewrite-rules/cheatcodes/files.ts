// The files of the project, which a test may read and never write.
import { asked, type Bytes } from '../../src/kernel/evm/index.ts';
import { type Cheat, cheat, type Context, knownText, type ProjectFile, type Reply, textBytes } from './cheat.ts';

function onFile(signature: string, effect: (file: ProjectFile, context: Context) => Reply): Cheat {
  return cheat<{ name: Bytes }>(signature, ({ name }, context) => {
    const file = context.harness.files.open(knownText(name, context.path, 'the name of a file'));
    if (!file) return { reverts: 'fs_permissions does not allow this file to be read' };
    context.path.relyOn(asked('file', `${file.name} is as it was for this run.`, file.name));
    return effect(file, context);
  });
}

const NO_FILE: Reply = { reverts: 'there is no such file' };

function nextLine(file: ProjectFile, { state: { linesRead } }: Context): Reply {
  if (file.kind !== 'file') return NO_FILE;
  const index = linesRead?.get(file.name) ?? 0;
  return { gives: [textBytes(file.text().split(/\r?\n/).at(index) ?? '')], state: { linesRead: new Map(linesRead).set(file.name, index + 1) } };
}

export const fileCheats: readonly Cheat[] = [
  cheat('projectRoot(): string', (_, { harness }) => ({ gives: [textBytes(harness.files.root)] })),
  onFile('exists(string name): bool', ({ kind }) => ({ gives: [BigInt(kind !== undefined)] })),
  onFile('isFile(string name): bool', ({ kind }) => ({ gives: [BigInt(kind === 'file')] })),
  onFile('isDir(string name): bool', ({ kind }) => ({ gives: [BigInt(kind === 'folder')] })),
  onFile('readFile|readFileBinary(string name): bytes', (file) => (file.kind === 'file' ? { gives: [textBytes(file.text())] } : NO_FILE)),
  onFile('readLine(string name): string', nextLine),
  onFile('closeFile(string name)', ({ name }, { state }) => ({ state: { linesRead: new Map(state.linesRead).set(name, 0) } })),
];
