// What the README and the course show is run, and every link of the manual leads somewhere.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { kact, ROOT } from './command.ts';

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

for (const page of ['README.md', ...filesIn('docs/course', '.md')]) {
  for (const session of fences(read(page), 'console').flatMap((body) =>
    body.split(/^\$ /m).slice(1),
  )) {
    const [command, ...shown] = session.trimEnd().split('\n');
    test(`${page}: ${command}`, () => {
      const args = [...command.matchAll(/'([^']*)'|\S+/g)]
        .map(([word, quoted]) => quoted ?? word)
        .slice(1);
      const { status, stdout, stderr } = kact(args);
      let position = 0;
      for (const line of shown) {
        position = stdout.indexOf(line, position);
        assert.ok(position >= 0, `"${line}" is not in\n${stdout}${stderr}`);
      }
      assert.is(status, /^refuted/m.test(session) ? 1 : /^unknown/m.test(session) ? 3 : 0);
    });
  }
  for (const [tag, ending] of Object.entries(SOURCES).filter(
    ([language]) => fences(read(page), language).length > 0,
  )) {
    test(`${page}: its ${tag} stands in an example`, () => {
      const examples = filesIn('examples', ending).map((file) => squeezed(read(file)));
      for (const body of fences(read(page), tag))
        assert.ok(
          examples.some((example) => example.includes(squeezed(body))),
          body,
        );
    });
  }
}

test('links lead to files', () => {
  const broken = ['README.md', ...filesIn('docs', '.md')].flatMap((page) =>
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
