// What foundry.toml, kontrol.toml and `forge-config:` comments say of the world that tests start
// in, and of their rules.
import { dequal } from 'dequal';
import type { Datum } from '../../base/json.ts';
import { abiTypeName } from '../../contract/abi.ts';
import { forkOf } from '../../contract/deployed-code.ts';
import { FORK_NAMES } from '../../kernel/evm/fork.ts';
import { ADDRESSES, contains, type Range, WORDS } from '../../kernel/term/index.ts';
import { isInvariant, isTable, type Test } from '../../lang/foundry/discovery.ts';
import { inlineKeys, inlineSettings, type Scope } from '../../lang/foundry/inline-config.ts';
import { FORGE_DEFAULTS, KONTROL_DEFAULTS } from '../../lang/foundry/settings.ts';
import { bearsOnProofs, isKnownKey } from '../../project/foundry/forge-keys.ts';
import { foundrySolcVersion } from '../../project/foundry/foundry-config.ts';
import { HardhatConfig } from '../../project/hardhat-config.ts';
import type { ProjectFiles } from '../../project/project-files.ts';
import {
  EVM_VERSIONS,
  readEvmVersion,
  supportedEvmVersion,
} from '../../project/solc/solc-versions.ts';
import type { TestSettings } from '../../spec/test.ts';
import { type HalmosOptions, halmosRules } from './halmos-options.ts';

function readNumber(datum: Datum, range: Range): bigint {
  const what = range === ADDRESSES ? 'an address' : 'a whole number';
  const value = datum.value === 'max' ? (1n << 64n) - 1n : datum.natural(what);
  return contains(range, value) ? value : datum.expected(what);
}

function readLabel([address, label]: readonly [string, Datum]): { address: bigint; label: string } {
  if (!/^(0x)?[\da-f]{40}$/i.test(address)) label.fail(`\`${address}\` is no address`);
  return { address: BigInt(`0x${address.slice(-40)}`), label: label.string() };
}

const KEYS = {
  sender: ['sender'],
  balance: ['initial_balance'],
  timestamp: ['block_timestamp'],
  number: ['block_number'],
  chainId: ['chain_id'],
  coinbase: ['block_coinbase'],
  prevRandao: ['block_prevrandao'],
  gasLimit: ['block_gas_limit', 'gas_limit'],
  memoryLimit: ['memory_limit'],
  gasPrice: ['gas_price'],
  baseFee: ['block_base_fee_per_gas'],
} satisfies Partial<Record<keyof TestSettings, string[]>>;

/** What the tests of a project share. */
export function testSettings({ root, foundry, kontrol, fork }: ProjectFiles): TestSettings {
  const written = Object.entries(KEYS).flatMap(([field, keys]) => {
    const datum = keys.map((key) => foundry?.profile.find(key)).find(Boolean);
    return datum
      ? [
          [
            field,
            readNumber(datum, field === 'sender' || field === 'coinbase' ? ADDRESSES : WORDS),
          ] as const,
        ]
      : [];
  });
  const inHardhat = foundry ? undefined : new HardhatConfig(root).testSetting;
  return {
    ...FORGE_DEFAULTS,
    ...Object.fromEntries(written),
    ...(kontrol && {
      ...KONTROL_DEFAULTS,
      ...(kontrol.chainId && { chainId: readNumber(kontrol.chainId, WORDS) }),
    }),
    fork,
    obstacle:
      (kontrol?.unfollowedKey && `\`${kontrol.unfollowedKey}\` in kontrol.toml is not supported`) ??
      (inHardhat && `\`${inHardhat}\` in Hardhat's configuration is not supported`),
  };
}

type Lookup = (key: string) => Datum | undefined;

/**
 * forge runs code under the fork that it is set to, even where the compiler knows only an earlier
 * one.
 */
function forgeFork({ foundry, config }: ProjectFiles, find: Lookup): string | undefined {
  const written = find('hardfork') ?? find('evm_version');
  if (!foundry || config.settings.evmVersion) return undefined;
  if (written) return readEvmVersion(written);
  const [latest, pinned] = [EVM_VERSIONS.at(-1)!, foundrySolcVersion(foundry)];
  return pinned === undefined ? latest : supportedEvmVersion(latest, pinned);
}

function forgeRules(find: Lookup, { foundry }: ProjectFiles): Partial<TestSettings> {
  const isOn = (key: string, otherwise = false): boolean => find(key)?.boolean() ?? otherwise;
  return {
    assertionsRevert: isOn('assertions_revert', true),
    // Tests without a foundry.toml may be written for dapptools, which asks.
    asksFailed: isOn('legacy_assertions', !foundry),
    hasLegacyAssertions: isOn('legacy_assertions'),
    isolatesCalls: isOn('isolate'),
    createsThroughFactory: isOn('always_use_create_2_factory'),
    hasUncheckedArtifacts: isOn('unchecked_cheatcode_artifacts'),
    labels: find('labels')?.entries().map(readLabel),
    maxCodeSize: find('code_size_limit')?.count(),
  };
}

/** Of the keys that bear on proofs, those that `rulesOf` and the fuzzer look for in comments. */
const FOLLOWED_IN_COMMENTS = new Set([
  'allow_internal_expect_revert',
  'always_use_create_2_factory',
  'assertions_revert',
  'evm_version',
  'fuzz',
  'hardfork',
  'invariant',
  'isolate',
  'legacy_assertions',
]);

const isUnfollowedInComments = (key: string): boolean =>
  !FOLLOWED_IN_COMMENTS.has(key) && (bearsOnProofs(key) || !isKnownKey(key));

function obstacleInForge(test: Test, find: Lookup): string | undefined {
  const { abi } = test.contract;
  const unfollowed = inlineKeys(test).find(isUnfollowedInComments);
  if (unfollowed) return `\`${unfollowed}\` in a \`forge-config:\` comment is not supported`;
  const otherChain = ['eth_rpc_url', 'celo', 'optimism', 'tempo'].find((key) =>
    Boolean(find(key)?.value),
  );
  if (otherChain)
    return `\`${otherChain}\` in foundry.toml puts the test on another chain, which is not supported`;
  const isRepeated = (special: string): boolean =>
    abi.functions.filter(({ name }) => name.toLowerCase() === special.toLowerCase()).length > 1;
  const repeated = ['setUp', 'afterInvariant'].find(isRepeated);
  if (repeated) return `forge refuses a contract with more than one ${repeated} function`;
  const listing = abi.functions.find(({ signature }) => signature === 'beforeTestSetup(bytes4)');
  if (listing && listing.outputs.map(({ type }) => abiTypeName(type)).join() !== 'bytes[]')
    return 'forge reads the answer of `beforeTestSetup` as `bytes[]`, which is not its type';
  const takesArguments = abi.functions.some(
    ({ name, inputs }) => name === 'setUp' && inputs.length > 0,
  );
  return takesArguments
    ? 'forge calls `setUp()`, and the `setUp` of this contract takes arguments'
    : undefined;
}

/** Before paris, the opcode that now gives `prevrandao` gave the difficulty. */
function difficultyUnder(
  fork: string | undefined,
  { foundry }: ProjectFiles,
): Partial<TestSettings> {
  if (FORK_NAMES.indexOf(forkOf(fork)) >= FORK_NAMES.indexOf('paris')) return {};
  const difficulty = foundry?.profile.find('block_difficulty');
  return { prevRandao: difficulty ? readNumber(difficulty, WORDS) : 0n };
}

function rulesWithin(
  scope: Scope,
  test: Test,
  shared: TestSettings,
  files: ProjectFiles,
  halmos: HalmosOptions,
): Partial<TestSettings> {
  const inline = inlineSettings(test, files.foundry?.profileName ?? 'default', scope);
  const find: Lookup = (key) => inline(key) ?? files.foundry?.profile.find(key);
  const followsForge = shared.followsForge && (test.failsOnRevert || isInvariant(test.abi));
  const fork = shared.fork ?? (followsForge ? forgeFork(files, find) : undefined);
  const { panicCodes, obstacle: halmosObstacle } = halmosRules(
    test,
    followsForge ? new Map() : halmos,
  );
  const forgeObstacle = followsForge ? obstacleInForge(test, find) : undefined;
  return {
    followsForge,
    fork,
    allowsInternalExpectRevert: find('allow_internal_expect_revert')?.boolean() ?? false,
    ...difficultyUnder(fork ?? test.contract.evmVersion, files),
    ...(followsForge ? forgeRules(find, files) : { asksFailed: true }),
    panicCodes,
    obstacle: isTable(test.abi)
      ? 'table tests are not supported'
      : (shared.obstacle ?? forgeObstacle ?? halmosObstacle),
  };
}

/** What may differ from test to test. It holds only plain values. */
export function rulesOf(
  test: Test,
  shared: TestSettings,
  files: ProjectFiles,
  halmos: HalmosOptions,
): Partial<TestSettings> {
  const [own, ofContract] = (['function', 'contract'] as const).map((scope) =>
    rulesWithin(scope, test, shared, files, halmos),
  );
  return own.followsForge && !dequal(own, ofContract) ? { ...own, inSetUp: ofContract } : own;
}
