// Steps through a proof on a terminal, by the keys of the report's page.
import { on } from 'node:events';
import { emitKeypressEvents, type Key } from 'node:readline';
import type { ReadStream, WriteStream } from 'node:tty';
import { commandFor } from '../report/commands.ts';
import type { Proof } from '../report/data.ts';
import { PANELS, Screen } from '../report/screen.ts';

/** The second screen, no cursor, and no wrapping of long lines. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';

const KEY_NAMES: Partial<Record<string, string>> = {
  left: 'ArrowLeft',
  right: 'ArrowRight',
  up: 'ArrowUp',
  down: 'ArrowDown',
  home: 'Home',
  end: 'End',
  pageup: 'PageUp',
  pagedown: 'PageDown',
  escape: 'Escape',
};
const SCROLLS: Partial<Record<string, number>> = {
  ArrowUp: -1,
  k: -1,
  ArrowDown: 1,
  j: 1,
  PageUp: -20,
  PageDown: 20,
};

function press(screen: Screen, key: string): void {
  const { proof, zoom } = screen;
  const name = key === '?' ? 'help' : /^[1-9]$/.test(key) ? PANELS[Number(key) - 1] : undefined;
  if (name ?? key === 'Escape')
    screen.zoom = name && name !== zoom?.name ? { name, offset: 0 } : undefined;
  else if (zoom && zoom.name !== 'tree' && SCROLLS[key]) zoom.offset += SCROLLS[key];
  else proof.act(commandFor(key));
}

export async function debug(proof: Proof, input: ReadStream, output: WriteStream): Promise<void> {
  const screen = new Screen(proof);
  const draw = (): void => {
    const lines = screen.draw(output).map((line, i) => `\x1b[${i + 1};1H\x1b[2K${line}`);
    output.write(lines.join(''));
  };
  emitKeypressEvents(input);
  input.setRawMode(true);
  output.on('resize', draw).write(ENTER);
  try {
    draw();
    const stop = new AbortController();
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.once(signal, () => stop.abort());
    for await (const event of on(input, 'keypress', { signal: stop.signal, close: ['end'] })) {
      const { name = '', sequence = '', ctrl } = event[1] as Key;
      if (sequence === 'q' || (ctrl && (name === 'c' || name === 'd'))) break;
      press(screen, KEY_NAMES[name] ?? sequence);
      draw();
    }
  } catch (error) {
    if ((error as Error).name !== 'AbortError') throw error;
  } finally {
    output.off('resize', draw).write(LEAVE);
    input.setRawMode(false).pause();
  }
}
