// Every key of forge's configuration as of release 1.7, by what kact does about it.
import { type Datum, isRecord } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';

export const FORGE_RELEASE = '1.7';

const words = (text: string): string[] => text.trim().split(/\s+/);

const HONOURED = words(`
  src test script out libs skip include_paths remappings auto_detect_remappings build_info_path
  solc optimizer optimizer_runs optimizer_details via_ir evm_version libraries bytecode_hash cbor_metadata use_literal_content
  revert_strings additional_compiler_profiles compilation_restrictions
  match_test no_match_test match_contract no_match_contract match_path no_match_path fuzz invariant
  hardfork sender initial_balance chain_id gas_limit gas_price code_size_limit
  block_number block_timestamp block_coinbase block_difficulty block_prevrandao block_gas_limit block_base_fee_per_gas
  isolate assertions_revert legacy_assertions allow_internal_expect_revert always_use_create_2_factory fs_permissions
  labels unchecked_cheatcode_artifacts eth_rpc_url celo optimism tempo`);

/**
 * These concern output, other commands, other languages, or cheatcodes that leave a test `unknown`
 * anyway. forge itself ignores those of the last two lines in tests.
 */
const WITHOUT_EFFECT = words(`
  extends cache cache_path force offline auto_detect_solc sparse_mode dynamic_test_linking allow_paths threads
  ast build_info extra_output extra_output_files names sizes model_checker verbosity show_progress live_logs
  ignored_error_codes ignored_error_codes_from ignored_warnings_from deny deny_warnings test_failures_file no_match_coverage
  snapshots gas_snapshot_check gas_snapshot_emit gas_reports gas_reports_ignore gas_reports_include_tests
  broadcast transaction_timeout script_execution_protection fmt lint doc bind_json vyper dependencies soldeer
  etherscan etherscan_api_key etherscan_api_version rpc_endpoints rpc_storage_caching no_storage_caching no_rpc_rate_limit
  eth_rpc_jwt eth_rpc_timeout eth_rpc_headers eth_rpc_curl eth_rpc_no_proxy eth_rpc_accept_invalid_certs
  fork_block_number bypass_prevrandao ffi prompt_timeout
  tx_origin disable_block_gas_limit create2_library_salt
  fuzz_runs fuzz_seed fuzz_max_local_rejects fuzz_max_global_rejects invariant_runs invariant_depth`);

type IsUsual = (value: Datum) => boolean;

const isOff: IsUsual = ({ value }) => value === false;

/** Keys that kact follows only as forge's defaults have them: for any proof, and for tests. */
const FIXED_FOR_CODE: Readonly<Record<string, IsUsual>> = {
  extra_args: (list) => list.oneOrMore().length === 0,
};
const FIXED_FOR_TESTS: Readonly<Record<string, IsUsual>> = {
  network: ({ value }) => value === 'ethereum',
  enable_tx_gas_limit: isOff,
  memory_limit: (bytes) => bytes.natural() >= 1n << 27n,
  create2_deployer: (address) => address.natural() === 0x4e59b44847b379578588920ca78fbf26c0b4956cn,
};

const BEARING = new Set([
  ...HONOURED,
  ...Object.keys(FIXED_FOR_CODE),
  ...Object.keys(FIXED_FOR_TESTS),
]);
const KNOWN = new Set([...BEARING, ...WITHOUT_EFFECT]);

export const isKnownKey = (key: string): boolean => KNOWN.has(key);
export const bearsOnProofs = (key: string): boolean => BEARING.has(key);

/**
 * What may be recorded, and sent to workers, of settings that lie outside the project. They may
 * hold keys to services.
 */
export function withoutSecrets(table: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const kept = Object.entries(table).filter(
    ([key, value]) => value !== null && !WITHOUT_EFFECT.includes(key),
  );
  const isShown = (key: string): boolean => bearsOnProofs(key) && key !== 'eth_rpc_url';
  return Object.fromEntries(
    kept.map(([key, value]) => [key, isShown(key) ? withoutNulls(value) : Boolean(value)]),
  );
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return typeof value === 'bigint' ? String(value) : value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) =>
      item === null ? [] : [[key, withoutNulls(item)]],
    ),
  );
}

type Lookup = (key: string) => Datum | undefined;

function refuseUnusual(fixed: Readonly<Record<string, IsUsual>>, find: Lookup, what: string): void {
  for (const [key, isUsual] of Object.entries(fixed)) {
    const setting = find(key);
    if (setting && !isUsual(setting))
      setting.fail(`kact cannot follow this \`${key}\`, which bears on ${what}`);
  }
}

export const refuseUnfollowedInTests = (find: Lookup): void =>
  refuseUnusual(FIXED_FOR_TESTS, find, 'how tests run');

/**
 * `ignoredByForge` tells the keys that an installed forge does not know either. Any other may be
 * one of a later release.
 */
export function refuseUnfollowed(profile: Datum, ignoredByForge: (key: string) => boolean): void {
  refuseUnusual(FIXED_FOR_CODE, (key) => profile.find(key), 'the code');
  for (const [key, setting] of profile.entries()) {
    if (isKnownKey(key) || ignoredByForge(key)) continue;
    const problem = `\`${key}\` is no key of forge ${FORGE_RELEASE}, so kact cannot tell what it does to the build.`;
    setting.fail(
      problem + (didYouMean(key, KNOWN) || ' Remove it, or choose a profile without it.'),
    );
  }
}
