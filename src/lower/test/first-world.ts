// The accounts that a test contract finds, as forge arranges them before its constructor and after
// it.
import {
  CREATE2_FACTORY,
  FACTORY_DEPLOYER,
  factoryCode,
  STAND_IN,
  SVM,
  VM,
  VM_CODE,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import { utf8ToBytes } from '../../base/bytes.ts';
import {
  type Account,
  addressFrom,
  closedWorld,
  codeAt,
  createdAddress,
  type Extension,
  newAccount,
  type Path,
  putAccount,
  Store,
  type World,
} from '../../kernel/evm/index.ts';
import { keccak, MAX_WORD } from '../../kernel/term/index.ts';
import { DEFAULT_SENDER, type TestSettings } from '../../spec/test.ts';

export const LIBRARY_DEPLOYER = 0x1f95d37f27ea0dea9c252fc09d5a6eaa97647353n;

const deployersOf = ({ sender, followsForge }: TestSettings): bigint[] =>
  followsForge ? [sender, DEFAULT_SENDER, LIBRARY_DEPLOYER] : [sender];

/**
 * Makes forge's own addresses anew, so that one which a test creates can be told from them, and the
 * hash of no data, which compilers write as a literal.
 */
function recallOrigins({ sender }: TestSettings): void {
  const names = [
    'hevm cheat code',
    'svm cheat code',
    'foundry default caller',
    'foundry library deployer',
  ];
  for (const name of names) addressFrom(utf8ToBytes(name));
  createdAddress(sender, 1n);
  createdAddress(FACTORY_DEPLOYER, 0n);
  keccak(0, []);
}

const withAll = (store: Store, keys: readonly bigint[], value: bigint): Store =>
  keys.reduce((changed, key) => changed.set(key, value), store);

/**
 * Every account is a case for each symbolic address that is called, so Halmos's is there only if
 * some code names it, and so is forge's factory in a prover's test.
 */
export function firstWorld(
  suite: bigint,
  libraries: readonly Account[],
  isNamed: (address: bigint) => boolean,
  settings: TestSettings,
): World {
  const { sender, balance, followsForge } = settings;
  recallOrigins(settings);
  const hasFactory = !followsForge && isNamed(CREATE2_FACTORY);
  const world = closedWorld([
    newAccount(VM, VM_CODE),
    ...(isNamed(SVM) ? [newAccount(SVM, STAND_IN)] : []),
    ...(hasFactory ? [newAccount(CREATE2_FACTORY, factoryCode())] : []),
    ...libraries,
  ]);
  const nonces = libraries.reduce(
    (counts, { address }) => counts.set(address, 1n),
    Store.zeros.set(sender, 1n),
  );
  return {
    ...world,
    nonces: libraries.length > 0 ? nonces.set(LIBRARY_DEPLOYER, BigInt(libraries.length)) : nonces,
    balances: withAll(Store.zeros, deployersOf(settings), followsForge ? MAX_WORD : balance).set(
      suite,
      balance,
    ),
  };
}

function withFactory(world: World, path: Path): World {
  if (!codeAt(world, CREATE2_FACTORY, path)!.isEmpty) return world;
  const nonces = withAll(world.nonces, [CREATE2_FACTORY, FACTORY_DEPLOYER], 1n);
  return putAccount({ ...world, nonces }, newAccount(CREATE2_FACTORY, factoryCode()), path);
}

/** Only after the constructor does forge give its senders their balance, and deploy its factory. */
export function afterConstructor(settings: TestSettings): Extension {
  return {
    return: [
      {
        name: 'return.deployed',
        when: ({ message }, { frame }) =>
          !frame && message.kind === 'create' && settings.followsForge,
        effect: (outcome, { world, path }) => {
          const balances = withAll(world.balances, deployersOf(settings), settings.balance);
          return { outcome, world: withFactory({ ...world, balances }, path) };
        },
      },
    ],
  };
}
