// Small projects for tests of how proofs are run. They are bare bytecode, so that nothing waits for a compiler.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ROOT } from '../command.ts';
import { workspace } from '../project/workspace.ts';

const ABI = [
  {
    type: 'function',
    name: 'get',
    inputs: [{ name: 'x', type: 'uint256' }],
    outputs: [{ name: '', type: 'uint256' }],
    stateMutability: 'payable',
  },
];

/** Code that returns this byte, whatever it is asked. */
export const returning = (byte) => `60${byte.toString(16).padStart(2, '0')}60005260206000f3`;
/** Code that counts up for ever. */
export const ENDLESS = '60005b600101600256';

export const contract = (name, code) => ({ [`${name}.bin-runtime`]: code, [`${name}.abi`]: ABI });
export const behaviour = (name, of, returns, more = '') =>
  `behaviour ${name} of ${of}\ninterface get(uint256 x)\n${more}returns ${returns}\n\n`;

/** Two quick proofs around one that never ends. */
export const withEndlessProof = () =>
  workspace({
    ...contract('A', returning(7)),
    ...contract('Loop', ENDLESS),
    'a.act':
      behaviour('first', 'A', 7) + behaviour('endless', 'Loop', 0) + behaviour('last', 'A', 8),
  });

export const verdicts = (results) =>
  results.map(({ name, verdict, cached }) => `${name} ${verdict}${cached ? ' cached' : ''}`);

/** The built command, running in the background. */
export function started(args, options = {}) {
  const child = spawn(process.execPath, [join(ROOT, 'dist/kact.js'), ...args], options);
  let stdout = '';
  child.stdout.on('data', (chunk) => (stdout += chunk));
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(
    ([[status, signal], stderr]) => ({
      status,
      signal,
      stdout,
      stderr,
    }),
  );
  return { child, ended, hasPrinted: (wanted) => stdout.includes(wanted) };
}
