// The problem set of docs/teaching.md is handed out, solved and marked.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, ROOT } from '../command.ts';

const [, SET] = /`````markdown\n(.*?)`````/s.exec(
  readFileSync(join(ROOT, 'docs/teaching.md'), 'utf8'),
);
const answer = (lines) => /answer.act\n(.*?)```/s.exec(SET)[1].replace('___', lines);
const RIGHT = answer('amount <= 10\n    amount <= Coins');

test('a student starts, fails, gets a hint and passes', () => {
  const folder = folderWith({ 'week1.md': SET });
  const start = () => kact(['learn', 'start', 'work', '--set', 'week1.md'], folder);
  const learn = (...args) => kact(['learn', ...args], join(folder, 'work'));
  assert.is(kact(['learn'], folderWith({})).status, 2);
  assert.is(start().status, 0);
  assert.match(learn('1', '--hint').stdout, 'The subtraction can fail too.');
  writeFileSync(join(folder, 'work/1/answer.act'), answer('amount <= 10'));
  const failed = learn('1');
  assert.is(failed.status, 1);
  assert.match(failed.stdout, /code +Jar.sol:8.*not proved 1: When/s);
  writeFileSync(join(folder, 'work/1/answer.act'), RIGHT);
  start();
  const passed = learn();
  assert.is(passed.status, 0);
  assert.match(passed.stdout, /refutes 2 faulty versions.*1 of 1 exercise passed/s);
});

test("a class is marked by the teacher's files alone", () => {
  const blankPage =
    '\n## Exercise 2: All of it\n\nFiles: `Jar.sol`\n\n```act answer.act\n___\n```\n\n```diff\n@@ all is taken\n--= amount;\n+-= amount; coins = 0;\n```\n';
  const folder = folderWith({
    'week1.md': SET + blankPage,
    'in/ada/1/answer.act': RIGHT,
    'in/ada/2/answer.act': RIGHT,
    'in/ben/1/answer.act': answer('amount <= Coins'),
    'in/ben/1/Jar.sol':
      'contract Jar { uint coins; function take(uint a) external { coins -= a; } }',
    'in/ben/2/answer.act': RIGHT.replace('Coins - amount', '_'),
    'in/cy/1/answer.act': `${answer('')}if\n    amount == 0\n`,
    'in/cy/2/answer.act': `${RIGHT}if\n    amount == 1\n`,
    'in/di/1/answer.act': '\0\0',
    'in/ed/1/answer.act': answer('amount <= Coinz'),
  });
  const { status, stderr } = kact(
    ['learn', 'mark', 'in', '--set', 'week1.md', '--timeout', '60'],
    folder,
  );
  assert.is(status, 0, stderr);
  assert.equal(readFileSync(join(folder, 'marks.csv'), 'utf8').trim().split('\r\n'), [
    'student,passed,out of,exercise 1,exercise 2',
    'ada,2,2,passed,passed',
    'ben,0,2,not proved,too weak',
    'cy,0,2,bad input,too narrow',
    'di,0,2,bad input,not begun',
    'ed,0,2,bad input,not begun',
  ]);
  const why = (path) => kact(['learn', path, '--set', 'week1.md'], folder).stdout;
  assert.match(why('in/ben/1'), /code +Jar.sol:7.*not proved 1: When/s);
  assert.match(why('in/ada'), '2 of 2 exercises passed');
});

test.run();
