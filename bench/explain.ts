// How well failures explain themselves, on a copy of a project that is built with the optimizer.
// Usage: npm run bench:explain -- FOLDER [--mutants N] [--seed N] [--no-mends] [--jobs N]
import {
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { MutantReport } from '../src/base/result.ts';
import type { Location } from '../src/base/span.ts';
import { nameOf } from '../src/contract/ast.ts';
import { Reach } from '../src/contract/reach.ts';
import { load } from '../src/index.ts';
import { loadProject } from '../src/project/project.ts';
import { mutate } from '../src/tasks/mutation.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    mutants: { type: 'string', default: '20' },
    seed: { type: 'string', default: '0' },
    mends: { type: 'boolean', default: true },
    jobs: { type: 'string', default: '1' },
  },
});
const jobs = Number(values.jobs);
const TIMEOUT = 20;
/** What begins a function, a modifier, or a variable that has a getter or is a constant. */
const HEADING =
  /^\s*(?:(?:function|modifier)\s+(\w+)|(constructor|receive|fallback)\s*\(|[^/*\n]*\b(?:public|constant)\b[\w ]* (\w+)\s*[=;])/gm;

const scratch = mkdtempSync(join(tmpdir(), 'kact-explain-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const folder = join(scratch, 'project');
cpSync(positionals[0], folder, { recursive: true });
symlinkSync(join(import.meta.dirname, '../node_modules'), join(scratch, 'node_modules'));
const config = join(folder, 'kact.json');
const settings = existsSync(config) ? JSON.parse(readFileSync(config, 'utf8')) : {};
writeFileSync(config, JSON.stringify({ optimizer: 200, ...settings }));

/** Each behaviour once for each of its conditions and storage entries, without that line. */
function variantsOf(text: string): string[] {
  const behaviours = text.split(
    /^(?=(?:behaviour|failure|invariant|property|ghost|summary|equivalence) )/m,
  );
  return behaviours
    .filter((spec) => spec.startsWith('behaviour '))
    .flatMap((spec) => {
      const lines = spec.split('\n');
      return lines.flatMap((line, i) => {
        const header = lines.slice(0, i).findLastIndex((above) => /^\w/.test(above));
        if (!/^\s+[^\s/]/.test(line) || !/^(iff|storage)/.test(lines[header])) return [];
        const isAlone = header === i - 1 && !/^\s+\S/.test(lines[i + 1] ?? '');
        const rest = isAlone ? lines.toSpliced(header, 2) : lines.toSpliced(i, 1);
        return rest.join('\n').replace(/^behaviour \S+/, `$&-without-${i}`);
      });
    });
}

async function measureMends(): Promise<void> {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.act'),
  );
  const overlay = new Map(
    files.map((file) => {
      const text = readFileSync(join(folder, file), 'utf8');
      return [join(folder, file), [text, ...variantsOf(text)].join('\n')];
    }),
  );
  if (![...overlay.values()].some((text) => text.includes('-without-'))) return;
  // A spec that has lost the line which binds a name is bad input, and not refuted.
  const suite = await load(folder, { jobs, overlay, only: ['*-without-*'], onFault: () => {} });
  const results = await suite.prove({ timeout: TIMEOUT });
  const refuted = results.filter(({ verdict }) => verdict === 'refuted');
  const unmended = refuted.filter(({ mend }) => !mend);
  for (const { name, counterexample } of unmended)
    console.log(`no mend: ${name}: ${counterexample?.failure?.statement}`);
  console.log(`${refuted.length - unmended.length} of ${refuted.length} refuted specs got a mend`);
}

/** The function around a line of the mutant's code, read from the real code's text. */
function functionAt({ file, line }: Location, mutant: MutantReport): string | undefined {
  const { location, original, replacement } = mutant;
  const removedLines = original.split('\n').length - replacement.split('\n').length;
  const isShifted = file === location.file && line > location.line;
  const above = readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, isShifted ? line + removedLines : line);
  const headings = above.join('\n').matchAll(HEADING);
  const last = [...headings].at(-1);
  return last?.slice(1).find(Boolean);
}

/** Each mutant that is caught gives one counterexample. */
async function measureLines(limit: number): Promise<void> {
  const { contracts } = await loadProject(folder, {});
  const { mutants } = await mutate(folder, {
    jobs,
    limit,
    seed: Number(values.seed),
    timeout: TIMEOUT,
  });
  const reach = new Reach();
  const counts = { all: 0, atTheLine: 0, named: 0, unrelated: 0 };
  for (const mutant of mutants) {
    if (!mutant.counterexample) continue;
    const { calls, failure } = mutant.counterexample;
    const places = [failure?.source ?? [], failure?.callers ?? [], failure?.origins ?? []].flat();
    const named = places.map((place) => functionAt(place, mutant));
    const mutated = mutant.within.split('.').at(-1);
    const called = calls.map(({ call }) => /\.(\w+)\(/.exec(call)?.[1] ?? '');
    const related = [...called, ...reach.from(contracts, called).map(({ node }) => nameOf(node))];
    const unrelated = named.filter((name) => name !== undefined && !related.includes(name));
    counts.all++;
    if (named[0] === mutated) counts.atTheLine++;
    if (named.includes(mutated)) counts.named++;
    if (unrelated.length > 0) counts.unrelated++;
    if (!named.includes(mutated) || unrelated.length > 0) {
      const change = `${mutant.original} => ${mutant.replacement}`.replace(/\s+/g, ' ');
      console.log(`${mutant.spec} names ${named.join(' < ')} for a fault in ${mutated}: ${change}`);
    }
  }
  console.log(
    `Of ${counts.all} counterexamples, ${counts.named} name the mutated function,`,
    `${counts.atTheLine} of them at the line itself and the rest among what calls or feeds it.`,
    `${counts.unrelated} name a function that their calls cannot reach.`,
  );
}

if (values.mends) await measureMends();
if (Number(values.mutants) > 0) await measureLines(Number(values.mutants));
