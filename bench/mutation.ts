// Checks `kact mutate` from outside: npm run bench:mutation -- FOLDER[=REPORT.json]... Each mutant
// runs beside the real code on @ethereumjs/evm, with no use of the prover. One that behaves
// otherwise and is still proved shows a hole in the specs, or a false proof. A saved
// `kact mutate --json` report spares the first step.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Common, Hardfork, Mainnet } from '@ethereumjs/common';
import { createEVM } from '@ethereumjs/evm';
import { SimpleStateManager } from '@ethereumjs/statemanager';
import { Account, bytesToHex, createAddressFromBigInt } from '@ethereumjs/util';
import { keccak_256 } from '@noble/hashes/sha3.js';
import { readSourceFile } from '../src/base/read-file.ts';
import type { MutantReport } from '../src/base/result.ts';
import type { AbiFunction, Contract } from '../src/contract/contract.ts';
import { addressOfKey, sign } from '../src/kernel/evm/precompiled/signing.ts';
import { loadProject } from '../src/project/project.ts';
import { loadSpecs } from '../src/tasks/specs.ts';
import { kact } from '../test/command.ts';
import { wordBytes } from '../test/evm/assembly.ts';
import { Dice } from '../test/evm/dice.ts';

interface Call {
  readonly name: string;
  readonly sender: bigint;
  readonly value: bigint;
  data: Uint8Array;
  /** For an EIP-2612 permit that is still to be signed: the owner's key. */
  key?: bigint;
}

const [SEQUENCES, CALLS_IN_SEQUENCE] = [30, 25];
const MAX = 2n ** 256n - 1n;
const common = new Common({ chain: Mainnet, hardfork: Hardfork.Osaka });

/** Addresses that the sources single out, such as Permit2's. */
const addressesIn = ({ sources }: Contract): bigint[] =>
  [
    ...new Set(
      [...sources.values()].flatMap(({ file }) => file.text.match(/0x[\da-f]{40}\b/gi) ?? []),
    ),
  ].map(BigInt);

function sequencesFor(contract: Contract, functions: readonly AbiFunction[]): Call[][] {
  const special = [0n, 1n, 2n ** 160n - 1n, ...addressesIn(contract)];
  const changing = functions.filter(({ mutability }) => mutability.endsWith('payable'));
  return Array.from({ length: SEQUENCES }, (_, seed) => {
    const dice = new Dice(seed);
    // Few accounts and amounts, so that calls meet what earlier ones left.
    const key = BigInt(seed + 1);
    const accounts = [addressOfKey(key), dice.uniform(20), special[seed % special.length]];
    const amount = dice.word();
    const amounts = [0n, 1n, 2n, 3n, amount, amount, MAX, MAX - 1n];
    return dice.times(CALLS_IN_SEQUENCE, (): Call => {
      const { name, selector, inputs } = dice.pick(
        dice.oneIn(4) ? functions : changing,
      ) as AbiFunction;
      const words = inputs.map(({ type }) =>
        wordBytes(dice.pick(type.kind === 'address' ? accounts : amounts)),
      );
      const data = Buffer.concat([wordBytes(selector, 4), ...words]);
      return {
        name,
        sender: dice.pick(accounts),
        value: dice.oneIn(40) ? 1n : 0n,
        data,
        key: name === 'permit' && !dice.oneIn(4) ? key : undefined,
      };
    });
  });
}

const hash = (...parts: Uint8Array[]): Uint8Array => keccak_256(Buffer.concat(parts));
const PERMIT_TYPE = hash(
  Buffer.from('Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)'),
);

/** The first run, which is of the real code, signs. The mutants get the same bytes. */
async function signPermit(
  call: Call,
  ask: (data: Uint8Array) => Promise<Uint8Array>,
): Promise<void> {
  const view = (signature: string, ...args: Uint8Array[]): Promise<Uint8Array> =>
    ask(Buffer.concat([hash(Buffer.from(signature)).subarray(0, 4), ...args]));
  const [owner, grant, deadline] = [
    wordBytes(addressOfKey(call.key!)),
    call.data.subarray(36, 100),
    call.data.subarray(100, 132),
  ];
  const digest = hash(
    wordBytes(0x1901n, 2),
    await view('DOMAIN_SEPARATOR()'),
    hash(PERMIT_TYPE, owner, grant, await view('nonces(address)', owner), deadline),
  );
  const { v, r, s } = sign(call.key!, BigInt(bytesToHex(digest)));
  [call.key, call.data] = [
    undefined,
    Buffer.concat([
      call.data.subarray(0, 4),
      owner,
      grant,
      deadline,
      ...[v, r, s].map((word) => wordBytes(word)),
    ]),
  ];
}

/** What deployment and each call come to. Only gas is left out. */
async function* behaviourOf(
  contract: Contract,
  sequences: readonly Call[][],
): AsyncGenerator<string> {
  for (const calls of sequences) {
    const stateManager = new SimpleStateManager();
    const evm = await createEVM({ common, stateManager });
    const send = async (name: string, sender: bigint, message: object) => {
      await stateManager.putAccount(createAddressFromBigInt(sender), new Account(0n, 1n));
      // The origin is not the sender, as when a contract calls.
      const parties = {
        caller: createAddressFromBigInt(sender),
        origin: createAddressFromBigInt(0x0419n),
      };
      const {
        execResult: { exceptionError, returnValue, logs = [] },
        createdAddress,
      } = await evm.runCall({ ...parties, gasLimit: 10_000_000n, ...message });
      const storage = [...stateManager.topStorageStack()]
        .filter(([, value]) => value.length > 0)
        .map(([key, value]) => `${key}=${bytesToHex(value)}`)
        .sort();
      const output = exceptionError
        ? `fails ${bytesToHex(returnValue)}`
        : createdAddress
          ? 'deploys'
          : bytesToHex(returnValue);
      return {
        createdAddress,
        returnValue,
        text: [name, output, ...logs.flat(2).map(bytesToHex), ...storage].join(' '),
      };
    };
    const { createdAddress: to, text } = await send('constructor', 0xde9107n, {
      data: Uint8Array.from(contract.creation!.bytes),
    });
    yield text;
    for (const call of calls) {
      if (call.key)
        await signPermit(
          call,
          async (data) =>
            (await send('view', call.sender, { to, data: Uint8Array.from(data) })).returnValue,
        );
      yield (
        await send(call.name, call.sender, {
          to,
          value: call.value,
          data: Uint8Array.from(call.data),
        })
      ).text;
    }
  }
}

function overlayOf({
  location: { file, line, column },
  original,
  replacement,
}: MutantReport): Map<string, string> {
  const { text } = readSourceFile(file);
  const start = text.split(/(?<=\n)/, line - 1).join('').length + column - 1;
  return new Map([
    [file, text.slice(0, start) + replacement + text.slice(start + original.length)],
  ]);
}

async function check(
  folder: string,
  reportFile: string | undefined,
  caughtToRun: number,
): Promise<number> {
  const { mutants } = JSON.parse(
    reportFile ? readFileSync(reportFile, 'utf8') : kact(['mutate', folder, '--json'], '.').stdout,
  ) as { mutants: MutantReport[] };
  const { project, specs } = await loadSpecs(folder, {});
  const { name, span } = specs[0].contract;
  const real = project.findContract(name, span);
  const specified = new Set(
    specs.flatMap((spec) => ('storage' in spec ? [spec.interface?.name.name] : [])),
  );
  const sequences = sequencesFor(
    real,
    real.abi.functions.filter((entry) => specified.has(entry.name)),
  );
  const expected: string[] = [];
  for await (const text of behaviourOf(real, sequences)) expected.push(text);

  async function firstDifference(mutant: MutantReport): Promise<string | undefined> {
    let position = 0;
    const contract = (await loadProject(folder, { overlay: overlayOf(mutant) })).findContract(
      name,
      span,
    );
    for await (const text of behaviourOf(contract, sequences))
      if (text !== expected[position++]) return text.split(' ')[0];
    return undefined;
  }

  const caught = mutants.filter(({ fate }) => fate === 'caught');
  const stride = Math.max(1, Math.floor(caught.length / caughtToRun));
  const tally = new Map<string, number>();
  for (const mutant of mutants.filter(
    (one) => one.fate !== 'caught' || caught.indexOf(one) % stride === 0,
  )) {
    const difference = await firstDifference(mutant);
    const kind = `${mutant.fate} and ${difference ? 'different' : 'alike'}`;
    tally.set(kind, (tally.get(kind) ?? 0) + 1);
    if (mutant.fate !== 'caught')
      console.log(
        `  ${kind}${difference ? ` in ${difference}` : ''}: ${mutant.within}:${mutant.location.line} ${JSON.stringify([mutant.original, mutant.replacement])}`,
      );
  }
  console.log(
    `${folder}: ${mutants.length} mutants, ${caught.length} caught. Of those run: ${[...tally].map(([kind, count]) => `${count} ${kind}`).join(', ')}`,
  );
  return tally.get('missed and different') ?? 0;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { caught: { type: 'string', default: 'Infinity' } },
});
for (const [folder, reportFile] of positionals.map((argument) => argument.split('='))) {
  if ((await check(folder, reportFile, Number(values.caught))) > 0) process.exitCode = 1;
}
