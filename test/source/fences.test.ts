import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { codeBlocks } from '../../src/base/fences.ts';
import { textOf } from '../../src/base/span.ts';

const blocks = (...lines) =>
  codeBlocks({ path: 'a.md', text: lines.join('\n') }).map(({ tag, lines }) => [
    tag,
    ...lines.map(textOf),
  ]);

test('finds fences by their tag', () => {
  assert.equal(
    blocks('```act title', 'a', '```', '~~~ {.K .extra}', 'b', '~~~', '```', 'c', '```'),
    [
      ['act', 'a'],
      ['k', 'b'],
      ['', 'c'],
    ],
  );
});

test('closes a fence only with one as long and of the same kind', () => {
  assert.equal(blocks('````md', '```act', '~~~~', '```', '`````', '```k', 'open'), [
    ['md', '```act', '~~~~', '```'],
    ['k', 'open'],
  ]);
});

test('takes the margin of a list or a quotation off', () => {
  assert.equal(blocks('1. ```act', '   a', '     b', ' c', '   ```', '> ```k', '> > d', '> ```'), [
    ['act', 'a', '  b', 'c'],
    ['k', '> d'],
  ]);
});

test('skips inline code and HTML comments, and finds indented blocks', () => {
  assert.equal(
    blocks(
      '```act``` is a tag',
      '<!--',
      '```act',
      'a',
      '```',
      '-->',
      '',
      '    b',
      'prose',
      '    more prose',
    ),
    [['', '    b']],
  );
});

test('a fence or comment that is left open must not hide a spec', () => {
  assert.throws(
    () => blocks('```solidity', 'contract A {}', '', '```act', 'a', '```'),
    /fence is not closed before the `act` fence at line 4/,
  );
  assert.throws(
    () => blocks('~~~', '```k', 'a', '```'),
    /not closed before the `k` fence at line 2/,
  );
  assert.throws(
    () => blocks('<!-- one', '```act', 'a', '```', '<!-- two -->'),
    /comment is not closed/,
  );
  assert.throws(() => blocks('<!-- note', '```act', 'a', '```'), /comment is not closed/);
});

test.run();
