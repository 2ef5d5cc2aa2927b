import type { Command } from 'commander';

/** What `--help` ends with, by the command's words after `kact`. */
const EXAMPLES: Partial<Record<string, readonly (readonly [command: string, effect: string])[]>> = {
  '': [
    ['kact prove', 'prove the specs in this folder'],
    ['kact report', 'see why each holds or fails, in a browser'],
    ['kact prove --help', 'the options of a command, with examples'],
  ],
  prove: [
    ['kact prove', 'every spec in this folder'],
    ['kact prove token.act', 'the specs of one file'],
    ["kact prove --only 'Token.transfer*'", 'by name'],
    ['kact prove --junit out/kact.xml', 'with a file for CI'],
  ],
  equiv: [
    ['kact equiv Token FastToken', 'two contracts of this project'],
    ['kact equiv ../before:Token Token', 'one contract in two checkouts'],
    ['kact equiv old/Token.json deployed.hex', 'an artifact and bytecode'],
  ],
  claims: [['kact claims --only transfer', 'what one behaviour comes to']],
  gas: [['kact gas token.act', 'a formula for each behaviour of the file']],
  lemma: [['kact lemma check', 'every lemma in this folder']],
  'lemma check': [
    ['kact lemma check', 'every lemma in this folder'],
    ['kact lemma check lemmas.k', 'those of one file'],
  ],
  simplify: [
    ["kact simplify 'chop(X)' --assume '0 <= X' --assume 'X < 256'", 'under two conditions'],
  ],
  test: [
    ['kact test', 'every test of this Foundry project'],
    ["kact test --only 'VaultTest.*'", 'those of one contract'],
  ],
  fuzz: [
    ['kact fuzz', 'every suite of this Foundry project'],
    ["kact fuzz --only 'invariant_*'", 'only the invariants'],
  ],
  mutate: [
    ['kact mutate', 'every mutant'],
    ['kact mutate --limit 50 --seed 1', 'a sample'],
  ],
  debug: [
    ['kact debug Token.transfer', 'opens where it fails; ? lists the keys'],
    ['kact debug transfer specs/', "without the contract's name, in another folder"],
    ['kact debug Token.transfer | less', 'the tree as plain text'],
  ],
  report: [
    ['kact report', 'writes kact-report.html'],
    ["kact report --only 'Vault.*' --out vault.html", 'some results, to another file'],
    ['kact report --tests', 'the Foundry tests of a project that has specs too'],
  ],
  infer: [['kact infer Token.sol > token.act', 'draft specs from the code']],
  init: [['kact init', 'start a project in this folder']],
  play: [
    ['kact play', 'prints the address to open'],
    ['kact play --out site', 'for any static host'],
    ['kact play --set week1.md', "with a teacher's problem set in place of the course"],
  ],
  learn: [
    ['kact learn start', 'put the course in the folder kact-course'],
    ['kact learn 1.1', 'there, check exercise 1.1'],
    ['kact learn 1.1 --hint 2', 'its first two hints'],
    ['kact learn', 'every exercise that you have begun'],
  ],
  'learn start': [['kact learn start week1 --set week1.md', "a teacher's problem set"]],
  'learn mark': [['kact learn mark submissions --set week1.md', 'writes marks.csv']],
  lsp: [['kact lsp', 'as an editor starts it']],
  worker: [
    ['kact worker --queue redis://localhost:6379', 'serves the runs that name the same --queue'],
  ],
};

export function addExamples(command: Command, words: readonly string[] = []): void {
  const examples = EXAMPLES[words.join(' ')];
  const width = Math.max(...(examples ?? []).map(([line]) => line.length));
  if (examples)
    command.addHelpText(
      'after',
      [
        '',
        'Examples:',
        ...examples.map(([line, effect]) => `  ${line.padEnd(width)}  # ${effect}`),
      ].join('\n'),
    );
  for (const inner of command.commands) addExamples(inner, [...words, inner.name()]);
}
