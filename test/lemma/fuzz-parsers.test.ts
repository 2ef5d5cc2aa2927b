import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { InputError } from '../../src/base/input-error.ts';
import { parseExpression, parseSpecs } from '../../src/lang/act/parse/parse-specs.ts';
import { parseLemmaFile } from '../../src/lang/k/parse/parse-lemma-file.ts';

const ACT = readFileSync(new URL('../act/sample.act', import.meta.url), 'utf8');
const K = readFileSync(new URL('sample.k', import.meta.url), 'utf8');
const SETTINGS = {
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: Number(process.env.FUZZ_RUNS ?? 300),
};

const tokensOf = (text) => text.match(/#?\w+|\s+|[^]/g);
const ODD = [
  '\r',
  '\0',
  '\\',
  ' \\\n',
  '/*',
  '*/',
  '//',
  '"',
  '```',
  '\u2028',
  '\uE000',
  '\ud800',
  '😀',
  '#if',
  '#fi',
  'if',
  '1e9',
  '0x',
  '__proto__',
  'constructor',
];
const token = fc.oneof(
  fc.constantFrom(...new Set(tokensOf(ACT + K))),
  fc.constantFrom(...ODD),
  fc.string({ unit: 'binary', maxLength: 2 }),
);
const soup = fc.array(token, { maxLength: 12 }).map((tokens) => tokens.join(''));

function damaged(text) {
  const tokens = tokensOf(text);
  const edit = fc.tuple(fc.nat(tokens.length), fc.nat(3), fc.array(token, { maxLength: 2 }));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits
        .reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), tokens)
        .join(''),
    );
}

function assertInside({ file, start, end }) {
  assert.ok(
    start >= 0 && start <= end && end <= file.text.length,
    `the span ${start}..${end} is outside the file`,
  );
}

function fuzz(texts, tag, parse) {
  fc.assert(
    fc.property(texts, fc.boolean(), fc.boolean(), (code, klab, fenced) => {
      const file = fenced
        ? { path: 'a.md', text: ['```' + tag, code, '```'].join('\n') }
        : { path: 'a', text: code };
      try {
        JSON.stringify(parse(file, { klab, cache: false }), (key, value) =>
          key === 'span' ? assertInside(value) : typeof value === 'bigint' ? 0 : value,
        );
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        assertInside(error.span);
      }
    }),
    SETTINGS,
  );
}

test('any spec file gives a result or a located error', () =>
  fuzz(
    fc.oneof(soup, ...ACT.split(/\n(?=failure|invariant|property)/).map(damaged)),
    'act',
    parseSpecs,
  ));

test('any lemma file gives a result or a located error', () =>
  fuzz(fc.oneof(soup, damaged(K)), 'k', parseLemmaFile));

test('any expression gives a result or a located error', () => fuzz(soup, '', parseExpression));

test.run();
