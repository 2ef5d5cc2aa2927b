// Compiles the .ohm files to recipes, which load many times faster, and stamps the parser's version
// for the parse cache.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { grammar } from 'ohm-js';

const PARSER_FOLDERS = ['src/base', 'src/lang/act/parse', 'src/lang/k/parse', 'src/lang/cvl/parse'];

export function buildGrammars() {
  mkdirSync('dist', { recursive: true });
  const Expressions = grammar(readFileSync('src/lang/act/parse/expressions.ohm', 'utf8'));
  for (const [name, language] of Object.entries({
    act: 'act',
    lemma: 'k',
    cvl: 'cvl',
    transitions: 'transitions',
  })) {
    const source = readFileSync(`src/lang/${language}/parse/${name}.ohm`, 'utf8');
    writeFileSync(`dist/${name}-grammar.json`, grammar(source, { Expressions }).toRecipe());
  }

  const hash = createHash('sha256');
  for (const folder of PARSER_FOLDERS) {
    for (const file of readdirSync(folder).sort()) hash.update(readFileSync(`${folder}/${file}`));
  }
  writeFileSync('dist/parser-version.json', JSON.stringify(hash.digest('hex')));
}
