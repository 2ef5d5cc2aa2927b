// Keys from a phrase of English words, by BIP-39 and BIP-32.
import { hmac } from '@noble/hashes/hmac.js';
import { sha512 } from '@noble/hashes/sha2.js';
import { concatBytes, utf8ToBytes } from '../../src/base/bytes.ts';
import { type Bytes, Stuck } from '../../src/kernel/evm/index.ts';
import { lazyModule, numberAt } from '../../src/kernel/evm/precompiled/precompiled.ts';
import { publicKeyOf } from '../../src/kernel/evm/precompiled/signing.ts';
import { type Int, wordsToBytes } from '../../src/kernel/term/index.ts';
import { CURVE_ORDER } from '../evm/precompiles.ts';
import { type Cheat, cheat, knownText } from './cheat.ts';

const bip39 = lazyModule<{ validateMnemonic(phrase: string, words: string[]): boolean; mnemonicToSeedSync(phrase: string): Uint8Array }>('@scure/bip39');
const english = lazyModule<{ wordlist: string[] }>('@scure/bip39/wordlists/english.js');

const HARDENED = 1n << 31n;
const USUAL_FOLDER = 'm/44\'/60\'/0\'/0';

interface Node {
  readonly key: bigint;
  readonly chain: Uint8Array;
}

/** The sum is no key once in 2^127 times, which nobody can bring about. */
function childOf({ key, chain }: Node, data: Uint8Array): Node {
  const digest = hmac(sha512, chain, data);
  return { key: (key + numberAt(digest, 0)) % CURVE_ORDER, chain: digest.subarray(32) };
}

function derived(node: Node, step: string): Node {
  const [, digits, mark] = /^(\d+)(')?$/.exec(step) ?? [];
  if (digits === undefined || BigInt(digits) >= HARDENED) throw new Stuck(`\`${step}\` is no plain step of a derivation path`);
  const { x, y } = publicKeyOf(node.key);
  const [tag, word, index] = mark ? [0n, node.key, BigInt(digits) + HARDENED] : [2n + (y & 1n), x, BigInt(digits)];
  return childOf(node, concatBytes(wordsToBytes(1, [tag]), wordsToBytes(32, [word]), wordsToBytes(4, [index])));
}

export const mnemonicCheats: readonly Cheat[] = [
  cheat<{ words: Bytes; folder?: Bytes; index: Int }>('deriveKey(string words, string folder?, uint32 index): uint256', ({ words, folder, index }, { path }) => {
    const phrase = knownText(words, path, 'the mnemonic');
    if (!/^[a-z ]*$/.test(phrase) || !bip39().validateMnemonic(phrase, english().wordlist)) throw new Stuck('the mnemonic is no valid phrase of English words');
    const steps = (folder ? knownText(folder, path, 'the derivation path') : USUAL_FOLDER).replace(/^m\/|\/$/g, '').split('/');
    const master = childOf({ key: 0n, chain: utf8ToBytes('Bitcoin seed') }, bip39().mnemonicToSeedSync(phrase));
    return { gives: [[...steps, String(path.constantOf(index, 'the index of a key'))].reduce(derived, master).key] };
  }),
];
