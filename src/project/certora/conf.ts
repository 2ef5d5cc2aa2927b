// What a Certora configuration asks for.
import { host } from '#host';
import { InputError } from '../../base/input-error.ts';
import type { Datum } from '../../base/json.ts';
import type { Loading } from '../../base/loading.ts';
import type { Identifier } from '../../base/span.ts';
import { folderWith, readSettings } from './conf-file.ts';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const READ =
  words(`files verify link struct_link packages packages_path solc solc_map compiler_map solc_optimize
  solc_optimize_map solc_via_ir solc_via_ir_map solc_experimental_via_ir solc_evm_version solc_evm_version_map optimistic_loop
  loop_iter optimistic_fallback auto_dispatcher rule_sanity rule exclude_rule method exclude_method parametric_contracts
  override_base_config prover_args independent_satisfy storage_extension_annotation`);

/** They tune Certora's solver or service, or allow for an approximation that kact does not make. */
const PASSED_OVER =
  words(`msg server process url_visibility wait_for_results prover_version build_cache cache java_args
  smt_timeout global_timeout max_concurrent_rules split_rules multi_assert_check multi_example short_output
  coverage_info mutations solc_allow_path ignore_solidity_warnings disable_local_typechecking disable_local_type_checking
  protocol_author protocol_name send_only tool_output assert_autofinder_success auto_dispatcher_report unused_summary_hard_fail
  enforce_require_reason precise_bitwise_ops smt_use_bv optimistic_hashing hashing_length_bound disable_solc_optimizers
  summary_recursion_limit optimistic_summary_recursion contract_recursion_limit optimistic_contract_recursion dynamic_bound
  dynamic_dispatch prototype disable_auto_cache_key_gen function_finder_mode use_relpaths_for_solc_json strict_solc_optimizer
  test_condition group_id max_graph_depth debug nondet_difficult_funcs nondet_minimal_difficulty
  safe_casting_builtin unchecked_overflow_builtin solc_optimize_steps yul_optimizer_steps`);

const TUNING_FLAG =
  /^-(smt_\w+|s|solvers?|t|timeout|depth|\w*[sS]plit\w*|\w+Timeout|backendStrategy|max\w+|canonicalizeTAC|regressionTest|enable\w+|disable\w*Analysis|\w*[oO]ptimi[sz]ations?|copyLoopUnroll|linearInvariantBound|simpleOverflowPatterns|cvlFunctionRevert|useBitVectorTheory|adaptiveSolverConfig|deleteSMTFile|\w*Ground\w*|recursion\w+|calltrace\w+|prettifyCEX|multipleCEX|verifyCache|verifyTACDumps|testMode|checkRuleDigest|numOfParallelSplits|oldSplitParallel|globalTimeout|relaxedPointerSemantics|allowArrayLengthUpdates|summaryResolutionMode|callTrace\w+|hashing_\w+|\w*PatternRewriter|dontStopAtFirstSplitTimeout)$/;

/** With their values. They are read, or say what kact does anyway. */
const READ_FLAG =
  /^-(defaultInvariantType (weak|strong)|optimisticFallback \w+|requireInvariantsPreRuleSemantics true)$/;

/** They only leave runs out, so what holds without them holds with them. */
const ASSUMING =
  /^(address|assume_no_casting_overflow|-assume(DeadStorageIsZero|TimestampWithinUint40Range)|-(superO|o)ptimisticReturnsize)$/;

export interface Conf {
  /** The folder that its paths start from. */
  readonly root: string;
  readonly settings: ReadonlyMap<string, Datum>;
  readonly files: readonly { readonly path: string; readonly contract: Identifier }[];
  readonly contract: Identifier;
  readonly spec: Identifier;
  /** The keys and flags that kact does not know, and that may change what a rule means. */
  readonly unknown: readonly string[];
  /** Those that add an assumption which kact does not make. */
  readonly unmetAssumptions: readonly string[];
  /** The values of the flags among its `prover_args`. */
  readonly flags: ReadonlyMap<string, string>;
}

/** The parts of a setting such as `Vault:token=Token`. */
export function partsOf(setting: Datum, pattern: RegExp, form: string): Identifier[] {
  const [, ...parts] = pattern.exec(setting.string()) ?? setting.expected(`\`${form}\``);
  return parts.map((name) => ({ name: name?.trim(), span: setting.span }));
}

export const isOn = (setting: Datum | undefined): boolean =>
  setting !== undefined && setting.value !== false && setting.value !== 'false';

export function readConf(path: string, loading: Loading): Conf {
  const settings = readSettings(path, loading);
  const required = (key: string): Datum => {
    const setting = settings.get(key);
    if (!setting) throw new InputError(`${path} has no \`${key}\``);
    return setting;
  };
  const [contract, spec] = partsOf(
    required('verify').oneOrMore()[0],
    /^([^:]+):(.+)$/,
    'Contract:file.spec',
  );
  const files = required('files')
    .oneOrMore()
    .map((item) => {
      const [file, named] = partsOf(item, /^(.+?\.(?:sol|vy|yul))(?::(.+))?$/, 'File.sol:Contract');
      if (!file.name.endsWith('.sol')) item.fail('kact runs CVL on Solidity only');
      return {
        path: file.name,
        contract: {
          ...named,
          name: named.name ?? host.paths.basename(file.name).slice(0, -'.sol'.length),
        },
      };
    });
  const line = (settings.get('prover_args')?.strings() ?? []).join(' ');
  const flags = new Map(
    [...line.matchAll(/(?<!\S)(-[A-Za-z]\w*)(?:\s+([^-\s]\S*))?/g)].map(
      ([, flag, value = 'true']) => [flag, value],
    ),
  );
  const unreadFlags = [...flags]
    .filter(([flag, value]) => !TUNING_FLAG.test(flag) && !READ_FLAG.test(`${flag} ${value}`))
    .map(([flag]) => flag);
  const keys = [...settings]
    .filter(([key, setting]) => !READ.has(key) && !PASSED_OVER.has(key) && isOn(setting))
    .map(([key]) => key);
  const unread = [...keys, ...unreadFlags];
  return {
    root: folderWith([spec.name, ...files.map((file) => file.path)], path),
    settings,
    files,
    contract,
    spec,
    flags,
    unknown: unread.filter((key) => !ASSUMING.test(key)),
    unmetAssumptions: unread.filter((key) => ASSUMING.test(key)),
  };
}

/** The sources that it names for Gambit, Certora's maker of mutants. */
export function filesToMutate({ root, settings }: Conf): string[] {
  const wishes = new Map(settings.get('mutations')?.entries()).get('gambit')?.oneOrMore() ?? [];
  return wishes.flatMap((wish) => {
    const file = new Map(wish.entries()).get('filename');
    return file ? [host.paths.resolve(root, file.string())] : [];
  });
}
