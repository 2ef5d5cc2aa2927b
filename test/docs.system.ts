// What the README, the manual and the course show is run, and every link of the manual leads somewhere.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { problemSet } from '../src/cli/lessons.ts';
import { folderWith, kact, ROOT } from './command.ts';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));
const fences = (text, tag) =>
  [...text.matchAll(new RegExp(`^\`\`\`${tag}\\n(.*?)^\`\`\``, 'gms'))].map(([, body]) => body);
const squeezed = (text) =>
  text
    .replace(/\/\/.*/g, '')
    .replace(/\s+/g, ' ')
    .trim();
const SOURCES = { act: '.act', solidity: '.sol' };

/** Each command of the text's `console` fences, run in the folder, prints the lines under it. */
function testSessions(page, text, folder) {
  for (const session of fences(text, 'console').flatMap((body) => body.split(/^\$ /m).slice(1))) {
    const [command, ...shown] = session.trimEnd().split('\n');
    test(`${page}: ${command}`, () => {
      const args = [...command.matchAll(/'([^']*)'|\S+/g)]
        .map(([word, quoted]) => quoted ?? word)
        .slice(1);
      const { status, stdout, stderr } = kact(args, folder);
      let position = 0;
      for (const line of shown) {
        position = stdout.indexOf(line, position);
        assert.ok(position >= 0, `"${line}" is not in\n${stdout}${stderr}`);
      }
      const isBad = /^(refuted|vacuous|missed)/m.test(session);
      assert.is(status, isBad ? 1 : /^(unknown|bounded)/m.test(session) ? 3 : 0);
    });
  }
}

/** The text before a `diff` fence's change, or after it. */
const sideOf = (diff, leftOut) =>
  diff
    .split(/^/m)
    .filter((line) => !line.startsWith(leftOut))
    .map((line) => line.slice(1))
    .join('');

/**
 * Follows a page as a reader would. A fence that opens with a comment such as `// Bank.sol` is that
 * file, and a `diff` fence changes the last file that it fits. A session that names a shipped
 * example runs in the repository, and any other among the page's files.
 */
function testPage(page) {
  const files = new Map();
  for (const [fence, tag, body] of read(page).matchAll(/^```(\w+)\n(.*?)^```/gms)) {
    const name = /^\/\/ (\S+\.\w+)\n/.exec(body)?.[1];
    if (name) files.set(name, body);
    if (tag === 'diff') {
      const [before, after] = [sideOf(body, '+'), sideOf(body, '-')];
      const [changed, text] = [...files].findLast(([, text]) => text.includes(before));
      files.set(changed, text.replace(before, after));
    }
    if (tag === 'console')
      testSessions(
        page,
        fence,
        fence.includes(' examples/') ? ROOT : folderWith(Object.fromEntries(files)),
      );
  }
}

const PAGES = ['README.md', ...filesIn('docs', '.md')];
for (const page of PAGES)
  if (!page.startsWith('docs/course/') && read(page).includes('```console')) testPage(page);

const course = folderWith({});
test.before(() => assert.is(kact(['learn', 'start', course]).status, 0));
for (const { tokens, exercise } of problemSet().flatMap(({ sections }) => sections)) {
  const text = tokens.map(({ raw }) => raw).join('');
  testSessions(`example ${exercise?.id}`, text, join(course, exercise?.id ?? ''));
}

for (const [tag, ending] of Object.entries(SOURCES)) {
  test(`README.md: its ${tag} stands in an example`, () => {
    const examples = filesIn('examples', ending).map((file) => squeezed(read(file)));
    for (const body of fences(read('README.md'), tag))
      assert.ok(
        examples.some((example) => example.includes(squeezed(body))),
        body,
      );
  });
}

test('links lead to files', () => {
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replace(/```.*?```|`[^`\n]*`/gs, '')
        .matchAll(/\]\((?!https?:|#)([^)#]+)/g),
    ]
      .filter(([, target]) => !existsSync(join(ROOT, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  assert.equal(broken, []);
});

test.run();
