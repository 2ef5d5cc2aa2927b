// Reads klab's config.json, in the forms of dapphub/klab and of MakerDAO's fork.
import { host } from '#host';
import { parseJson, type Datum } from '../../base/json.ts';
import { readThrough, relativeName, type Loading } from '../../base/loading.ts';
import type { SourceFile } from '../../base/span.ts';
import { filesInLanguage } from '../file-roles.ts';
import { entriesOf } from '../scan.ts';

const { basename, dirname, join, resolve } = host.paths;

export interface KlabConfig {
  /** D is dapphub/klab and M is MakerDAO's fork. They differ in what they assume. */
  readonly generator: 'D' | 'M';
  readonly specFiles: readonly SourceFile[];
  /**
   * In these and in `dirtyRuleFiles`, every code block of a Markdown file counts, whatever its tag.
   */
  readonly ruleFiles: readonly SourceFile[];
  readonly dirtyRuleFiles: readonly SourceFile[];
  /** The acts that get an out-of-gas claim, as `Contract_act`. */
  readonly oog: readonly string[];
  /** The SMT prelude, which is never trusted. */
  readonly preludePath?: string;
  readonly json: Datum;
}

const KEYS_OF_M = ['lemmas', 'requires', 'imports', 'concrete-rules'];

export function readKlabConfig(root: string, loading: Loading): KlabConfig {
  const json = parseJson(readThrough(loading, join(root, 'config.json')));
  const src = json.get('src');
  const read = (list: Datum | undefined): SourceFile[] =>
    (list?.oneOrMore() ?? []).map((item) =>
      readThrough(loading, resolve(root, item.string()), () => item.span),
    );
  const specFiles = read(src.get('specification'));
  const prelude = src.find('smt_prelude')?.string();
  const preludePath = prelude === undefined ? undefined : resolve(root, prelude);
  let [ruleFiles, dirtyRuleFiles] = [read(src.find('rules')), read(src.find('dirty_rules'))];
  const lemmas = read(src.find('lemmas'));

  // MakerDAO's fork takes definitions from modules of KEVM, and leaves the files that hold the same
  // ones unlisted.
  if (ruleFiles.length === 0) {
    const listed = [
      preludePath,
      ...[...specFiles, ...dirtyRuleFiles, ...lemmas].map((file) => file.path),
    ];
    const beside = [...new Set(specFiles.map((file) => dirname(file.path)))].flatMap(
      (folder) => entriesOf(folder).files,
    );
    const unlisted = beside.filter((path) => !listed.includes(path));
    const found = unlisted.flatMap((path) =>
      path.endsWith('.k.md') ? readThrough(loading, path) : filesInLanguage('k', [path], loading),
    );
    const isDirty = (file: SourceFile): boolean => basename(file.path).startsWith('dirty');
    [ruleFiles, dirtyRuleFiles] = [
      found.filter((file) => !isDirty(file)),
      [...dirtyRuleFiles, ...found.filter(isDirty)],
    ];
    const names = found.map((file) => relativeName(root, file.path));
    if (names.length > 0)
      loading.notify?.(
        `config.json lists no rules, so those beside the specification are read: ${names.join(', ')}`,
      );
  }

  const hasOwnCode = json
    .find('implementations')
    ?.entries()
    .some(([, implementation]) => implementation.find('bin_runtime'));
  return {
    generator: hasOwnCode || KEYS_OF_M.some((key) => src.find(key)) ? 'M' : 'D',
    specFiles,
    ruleFiles: [...ruleFiles, ...lemmas],
    dirtyRuleFiles,
    oog: json.find('oog')?.strings() ?? [],
    preludePath,
    json,
  };
}
