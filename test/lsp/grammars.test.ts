import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { GLOSSARY } from '../../src/lsp/glossary.ts';
import { ROOT } from '../command.ts';

const require = createRequire(import.meta.url);
const [oniguruma, textmate] = [require('vscode-oniguruma'), require('vscode-textmate')];
const EXTENSION = join(ROOT, 'editors/vscode');
const { grammars } = require(join(EXTENSION, 'package.json')).contributes;

const registry = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')))
    .then(() => oniguruma),
  loadGrammar: (scope) =>
    Promise.resolve(
      require(join(EXTENSION, grammars.find(({ scopeName }) => scopeName === scope).path)),
    ),
});

/** Each token that is not blank, with its innermost scope. */
async function tokensOf(scope, text) {
  const grammar = await registry.loadGrammar(scope);
  let state = textmate.INITIAL;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens
      .map(({ startIndex, endIndex, scopes }) => [
        line.slice(startIndex, endIndex).trim(),
        scopes.at(-1).replace(/\.\w+$/, ''),
      ])
      .filter(([word]) => word);
  });
}

async function assertScopes(scope, text, expected) {
  const tokens = await tokensOf(scope, text);
  const found = Object.keys(expected).map((word) => [
    word,
    [...new Set(tokens.filter(([token]) => token === word).map(([, name]) => name))].join(' and '),
  ]);
  assert.equal(Object.fromEntries(found), expected);
}

test('a behaviour', () =>
  assertScopes(
    'source.act',
    String.raw`behaviour pay-2 of Token // note
interface transfer(address to, uint256 value)
storage
    held[CALLER_ID] |-> From => From -Int 1_000e18
    balance |-> Kept
/* iff
 */
calls
    Token.add-one
iff in range uint128
    (if android =/= 0xff and int8s then maxUInt256 else "a // b")
`,
    {
      behaviour: 'storage.type.spec',
      'pay-2': 'entity.name.function.spec',
      Token: 'entity.name.type.contract',
      '// note': 'comment.line.double-slash',
      interface: 'keyword.other.header',
      transfer: 'entity.name.function',
      uint256: 'support.type',
      value: 'variable.other',
      CALLER_ID: 'variable.language',
      '|->': 'keyword.operator.rewrite',
      '-Int': 'keyword.operator',
      '1_000e18': 'constant.numeric',
      balance: 'variable.other',
      iff: 'comment.block',
      'add-one': 'entity.name.function.spec',
      'iff in range': 'keyword.other.header',
      if: 'keyword.control.conditional',
      android: 'variable.other',
      and: 'keyword.operator.word',
      int8s: 'variable.other',
      maxUInt256: 'constant.language',
      'a // b': 'string.quoted.double',
    },
  ));

test('the steps of a property', () =>
  assertScopes(
    'source.act',
    `property p of Pool
steps
    minted := call deposit(assets) from user
    call any except pause
    assert sum(a : address, shares[a]) > 0
`,
    {
      call: 'keyword.control',
      from: 'keyword.control',
      'call any': 'keyword.control',
      except: 'keyword.control',
      assert: 'keyword.control',
      sum: 'keyword.control.quantifier',
    },
  ));

test('every header of the language is a keyword', async () => {
  for (const { name } of GLOSSARY.headers) {
    const [[word, scope]] = await tokensOf('source.act', name);
    assert.equal(
      [word, /^(keyword\.other\.header|storage\.type\.spec)$/.test(scope)],
      [name, true],
    );
  }
});

test('a lemma file', () =>
  assertScopes('source.k', readFileSync(join(ROOT, 'test/lemma/sample.k'), 'utf8'), {
    'BASE-LEMMAS': 'entity.name.namespace',
    halve: 'entity.name.function.label',
    rule: 'keyword.other.sentence',
    trusted: 'entity.other.attribute-name',
    andBool: 'keyword.operator.word',
    '>=Int': 'keyword.operator',
    '::=': 'keyword.operator.production',
    pow8: 'constant.language',
    'rule hidden => 1': 'comment.block',
  }));

test('fences in Markdown, and not the prose', () =>
  assertScopes(
    'markdown.kact.codeblock',
    'storage\n```act\nusing\n    a-b\niff\n```\nholds\n~~~ {.k}\nrule\n~~~\nsyntax',
    {
      storage: 'markdown.kact',
      iff: 'keyword.other.header',
      holds: 'markdown.kact',
      rule: 'keyword.other.sentence',
      syntax: 'markdown.kact',
    },
  ));

test.run();
