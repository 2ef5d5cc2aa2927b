// How well failures explain themselves, on a copy of a project that is built with the optimizer.
// Usage: npm run bench:explain -- FOLDER [--mutants N] [--jobs N]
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
import { InputError, load, type LoadOptions, type Result } from '../src/index.ts';
import { loadProject } from '../src/project/project.ts';
import { mutantsOf, mutatedText } from '../src/tools/mutate/mutants.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { mutants: { type: 'string', default: '20' }, jobs: { type: 'string', default: '1' } },
});

const scratch = mkdtempSync(join(tmpdir(), 'kact-explain-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
const folder = join(scratch, 'project');
cpSync(positionals[0], folder, { recursive: true });
symlinkSync(join(import.meta.dirname, '../node_modules'), join(scratch, 'node_modules'));
const config = join(folder, 'kact.json');
const settings = existsSync(config) ? JSON.parse(readFileSync(config, 'utf8')) : {};
writeFileSync(config, JSON.stringify({ optimizer: 200, ...settings }));

async function refutedWith(options: LoadOptions): Promise<Result[]> {
  try {
    const suite = await load(folder, { jobs: Number(values.jobs), onFault: () => {}, ...options });
    return (await suite.prove({ timeout: 30 })).filter(({ verdict }) => verdict === 'refuted');
  } catch (error) {
    // Not every mutant compiles.
    if (error instanceof InputError) return [];
    throw error;
  }
}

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
  const refuted = await refutedWith({ overlay, only: ['*-without-*'] });
  const unmended = refuted.filter(({ mend }) => !mend);
  for (const { name, counterexample } of unmended)
    console.log(`no mend: ${name}: ${counterexample?.failure?.statement}`);
  console.log(`${refuted.length - unmended.length} of ${refuted.length} refuted specs got a mend`);
}

function functionAt(text: string, line: number): string | undefined {
  const above = text.split('\n').slice(0, line).join('\n');
  const last = [
    ...above.matchAll(
      /^\s*(?:(?:function|modifier)\s+(\w+)|(constructor|receive|fallback)\s*\()/gm,
    ),
  ].at(-1);
  return last?.[1] ?? last?.[2];
}

async function measureLines(count: number): Promise<void> {
  const { contracts } = await loadProject(folder, {});
  const sources = new Map(
    contracts.flatMap(({ sources: own }) =>
      [...own.values()].map((source) => [source.file.path, source] as const),
    ),
  );
  const mutants = [...sources].flatMap(([path, source]) =>
    path.startsWith(folder) ? mutantsOf(source) : [],
  );
  const stride = Math.ceil(mutants.length / count);
  const falseAlready = new Set((await refutedWith({})).map(({ name }) => name));
  let [hits, total] = [0, 0];
  for (const mutant of mutants.filter((_, i) => i % stride === 0)) {
    const overlay = new Map([[mutant.span.file.path, mutatedText(mutant)]]);
    for (const { name, counterexample } of await refutedWith({ overlay, mends: false })) {
      if (falseAlready.has(name)) continue;
      const source = counterexample?.failure?.source;
      const named =
        source &&
        functionAt(overlay.get(source.file) ?? readFileSync(source.file, 'utf8'), source.line);
      total++;
      if (named === mutant.functionName) hits++;
      else console.log(`${name} names ${named ?? 'no function'}, and not ${mutant.functionName}`);
    }
  }
  console.log(`${hits} of ${total} counterexamples name the mutated function`);
}

await measureMends();
if (Number(values.mutants) > 0) await measureLines(Number(values.mutants));
