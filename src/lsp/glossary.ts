// The words of the two languages, for hover and completion.
import type { Header } from '../lang/act/parse/sections.ts';
import type { Name, NameKind } from './model.ts';

const HEADERS: Record<Header, string> = {
  behaviour:
    '`behaviour name of Contract` says exactly when a call succeeds and what it then does.',
  failure: '`failure name of Contract` claims that the call fails unless its `iff` lines hold.',
  invariant: '`invariant name of Contract` is true after the constructor and kept by every call.',
  property: '`property name of Contract` runs its `steps` from any state.',
  equivalence: '`equivalence name of First and Second` claims that every call ends alike in both.',
  ghost: '`ghost name of Contract` is a number that is kept beside the state.',
  summary: '`summary name of Contract` stands in for unknown code or an internal function.',
  interface: 'The function that is called, with names for its arguments.',
  'for all':
    '`x : T` is any value of the type. `V : address C` holds the code of C, and `V : address EOA` holds none.',
  where: '`Name := expression` names an expression.',
  storage: '`key |-> before => after`. All that is not listed with `=>` must stay unchanged.',
  'creates storage': 'The storage of an account that the call creates.',
  balance: '`before => after` for ether, with the value of the call already credited.',
  iff: 'The call succeeds exactly when all of these lines hold.',
  'iff in range': 'The call succeeds only if each of these values fits the type.',
  if: 'Conditions that are assumed. Nothing is claimed of a call that does not meet them.',
  returns: 'The results of a call that succeeds, read as their ABI types.',
  returnsRaw: 'The output as bytes.',
  'such that': 'Conditions that hold after a call that succeeds.',
  emits: 'The exact logs of a call that succeeds, in order. Without it logs are free.',
  reverts:
    '`reason if condition`: the first line that applies gives the data of a call that fails.',
  gas: 'The cost of a call that succeeds: `E`, `<= E` or `VGas => Left`.',
  fail_gas: "klab's floor on the gas of a call that fails.",
  calls: 'Proved behaviours to apply in place of running their code.',
  loop: '`loop f`: what holds in every round of a loop, and what `decreases`.',
  decreases: 'What goes down each time that a stretch of code comes back to its start.',
  lemma: 'Marks a behaviour about a stretch of code, with no interface.',
  stack: 'The stack before and after a stretch of code, top first.',
  pc: 'Where a stretch of code starts and ends.',
  holds: 'What the invariant says.',
  using: 'Proved specs that this one may rely on.',
  assuming: 'Conditions that are taken for granted, and listed in the result.',
  'during calls': 'The weaker invariant that calls which re-enter keep.',
  steps:
    '`assume`, `x := e`, `call`, `try`, `must`, `reverts`, `wait`, `snapshot`, `restore`, `forget`, `if`, `satisfy` and `assert`, in order.',
  callees: 'The contracts whose code an account may hold.',
  initially: "A ghost's value at deployment.",
  'on change': 'How a ghost follows a write to storage.',
  updates: 'What a summarised call does to ghosts.',
  trusted: 'Takes a summary without proof. Every result that rests on it says so.',
};

const ENVIRONMENT = {
  ACCT_ID: "The contract's own address.",
  CALLER_ID: '`msg.sender`: any address, even 0 or the contract.',
  VCallValue: '`msg.value`. A function that is not payable needs `VCallValue == 0` under `iff`.',
  ORIGIN_ID: '`tx.origin`.',
  TIME: '`block.timestamp`.',
  BLOCK_NUMBER: '`block.number`.',
  VChainId: '`block.chainid`.',
  COINBASE: '`block.coinbase`.',
  GAS_PRICE: '`tx.gasprice`.',
  GAS_LIMIT: '`block.gaslimit`.',
  BASE_FEE: '`block.basefee`.',
  BLOB_BASE_FEE: '`block.blobbasefee`.',
  PREVRANDAO: '`block.prevrandao`.',
  VGas: 'The gas on entry. Once a condition names it, the call may run out.',
  VCallDepth: 'The depth of the call, at most 1024.',
  balance: '`balance(a)`: the ether of an account, before the call.',
  nonce: '`nonce(a)`: the nonce of an account, before the call.',
  codeSize: "`codeSize(a)`: the size of an account's code.",
  slot: '`slot(e)`: a whole slot of storage.',
  transient: '`transient(e)`: a whole slot of transient storage.',
};

const FUNCTIONS = {
  chop: '`chop(e)`: e modulo 2^256.',
  keccak:
    '`keccak(a, b, ...)`: the hash of its arguments side by side, where a number is a 32-byte word.',
  packed: '`packed(n, e)`: e in n bytes.',
  abi: '`abi(a, b, ...)`: bytes side by side, where a number is a 32-byte word.',
  ecrecover: '`ecrecover(digest, v, r, s)`: the signer, or 0.',
  ceilDiv: '`ceilDiv(a, b)`: the quotient, rounded up.',
  forall: '`forall(x : T, c)` or `forall(i < n, c)`.',
  exists: '`exists(x : T, c)` or `exists(i < n, c)`.',
  sum: '`sum(x : T, e)` or `sum(i < n, e)`: e added up over all values.',
};

const K_WORDS = {
  rule: '`rule [label]: left => right requires condition`. It is used only once it has been proved, or is marked `[trusted]`.',
  claim: 'A statement that is proved, and not used by other proofs.',
  syntax: '`syntax Int ::= f(Int) [function]` declares a function, which rules then define.',
  requires: 'The condition of a rule, or another lemma file to read.',
  module: 'A group of rules.',
  endmodule: 'The end of a module.',
  imports: 'A module whose declarations this one uses.',
  simplification: 'Marks a rule as a lemma rather than a definition.',
  trusted:
    'Uses a lemma without proof, unless it is refuted. Every proof that rests on it says so.',
};

const named = (kind: NameKind, words: Readonly<Record<string, string>>): Name[] =>
  Object.entries(words).map(([name, about]) => ({ name, kind, about }));

export const GLOSSARY = {
  headers: named('keyword', HEADERS),
  environment: named('built-in', ENVIRONMENT),
  functions: named('built-in', FUNCTIONS),
  lemmaWords: named('keyword', K_WORDS),
  types: ['uint256', 'int256', 'address', 'bool', 'bytes32', 'bytes', 'string'].map(
    (name): Name => ({ name, kind: 'keyword' }),
  ),
  codeless: named('keyword', { EOA: 'An account that holds no code and is no precompile.' }),
  builtInErrors: named('error', {
    Error: '`Error("text")`, as `require` gives it.',
    Panic: '`Panic(0x11)` is an overflow, and `Panic(0x12)` a division by zero.',
    nothing: 'No data, or no log.',
  }),
};
