// The samples are as version 1 wrote them. People keep such links, so never make them again.
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { filesOfLink, linkTo, readWork, workText } from '../../src/play/stored.ts';

const FILES = { 'A.sol': 'contract A {} // é <b>\n', 'a.k': 'claim [one]: 1 + 1 => 2\n' };
const LINK =
  'share/1/H4sIAAAAAAAAA6tWSsvMSS1WsqpWctQrzs9RslJKzs8rKUpMLlFwVKiuVdDXVzi8UsEmyS4mT0lHKVEvG6QiJzEzVyE6Py811krBUEFbwVDB1k7BKCZPqbYWAGpqaTNRAAAA';
const WORK = '{"version":1,"files":{"answer.act":"returns 1\\n"},"passed":true}';

const linkWith = (content) => `share/1/${gzipSync(JSON.stringify(content)).toString('base64url')}`;
const complaintAbout = (link) =>
  filesOfLink(link).then(
    () => 'none',
    ({ message }) => message,
  );

test('a link of version 1 opens, and so does a new one', async () => {
  assert.equal(await filesOfLink(LINK), FILES);
  assert.equal(await filesOfLink(await linkTo(FILES)), FILES);
});

test('a link that is newer, cut short, too large or has other things than files is refused', async () => {
  assert.match(await complaintAbout(LINK.replace('/1/', '/2/')), 'newer version');
  for (const link of [
    LINK.slice(0, -8),
    'share',
    linkWith(null),
    linkWith({ files: { '../a.act': '' } }),
    linkWith({ files: { 'kact.json': '{}' } }),
    linkWith({ files: { 'a.act': 1 } }),
    linkWith({ files: { 'a.act': ' '.repeat(2 ** 21) } }),
  ])
    assert.match(await complaintAbout(link), 'damaged');
});

test('saved work of version 1 opens, and is written the same way', () => {
  const work = readWork(WORK);
  assert.equal(work, { files: { 'answer.act': 'returns 1\n' }, passed: true });
  assert.is(workText(work), WORK);
});

test('saved work that is newer or damaged is refused', () => {
  assert.throws(() => readWork(WORK.replace(':1,', ':2,')), /newer version/);
  for (const text of ['', 'null', '{"version":1}', WORK.slice(0, -1)])
    assert.throws(() => readWork(text), /damaged/);
});

test.run();
