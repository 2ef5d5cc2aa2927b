// The debugger in a real terminal: a tmux server of the test's own.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ROOT } from '../command.ts';
import { lineOf, tillFolder } from './till.ts';

const PATIENCE_MS = 90_000;
const folder = tillFolder();
const tmux = (...args) =>
  execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(folder, 'tmux'), ...args], {
    encoding: 'utf8',
  });
let sessions = 0;

function debug(name) {
  const session = `s${++sessions}`;
  tmux(
    'new-session',
    '-d',
    '-s',
    session,
    '-x',
    '120',
    '-y',
    '36',
    '-c',
    folder,
    'sh',
    '-c',
    '"$@"; echo "status $?"; stty -a; read line',
    'sh',
    process.execPath,
    join(ROOT, 'dist/kact.js'),
    'debug',
    name,
  );
  return {
    session,
    /** Presses the keys, and gives the screen once it shows the text. */
    after: async (keys, text) => {
      if (keys.length > 0) tmux('send-keys', '-t', session, ...keys);
      for (const end = Date.now() + PATIENCE_MS; ; await setTimeout(50)) {
        const screen = tmux('capture-pane', '-p', '-t', session);
        if (screen.includes(text)) return screen;
        assert.ok(Date.now() < end, `no ${text} in\n${screen}`);
      }
    },
  };
}

test.after(() => void tmux('kill-server'));

test('it opens at the fault, steps both ways, and leaves the terminal as it was', async () => {
  const { after } = debug('double');
  const first = await after([], 'q quit');
  assert.match(first, 'opcode: MUL');
  assert.match(first, new RegExp(`> +${lineOf('price * 2')} +uint256 total`));
  await after(['O'], '0: 2 ^ 255');
  await after(['Right', 'Right'], '*credit[0x');
  await after(['f'], 'goal fails: the call reverts unless 2 * price <= maxUInt256');
  await after(['c'], 'proof tree (1/2)');
  const last = await after(['q'], 'icanon');
  assert.match(last, 'status 1');
  assert.not.match(last, /-icanon|q quit/);
});

test('it moves through the tree, zooms and follows the size of the window', async () => {
  const { after, session } = debug('Till.pay');
  await after([], 'proved Till.pay');
  await after(['Down'], 'case: isOpen == 0');
  await after(['x', 'End', '5'], 'credit[CALLER_ID] = Credit - amount  (was Credit)');
  await after(['?'], 'previous rewrite rule');
  tmux('resize-window', '-t', session, '-x', '60', '-y', '12');
  await after(['?'], 'other case  1-9 z…');
  tmux('resize-window', '-t', session, '-x', '120', '-y', '36');
  await after(['C-c'], 'status 0');
});

test('control characters in a comment and a revert string do not reach the terminal', async () => {
  const { after, session } = debug("won't-refuse");
  await after([], 'q quit');
  await after(['1', 'PageUp'], '\\x1b]0;title\\x07 é');
  await after(['9'], '\\x9b{0}');
  assert.not.match(tmux('display-message', '-p', '-t', session, '#{pane_title}'), 'title');
});

test.run();
