// The cheatcodes of forge 1.7.1 that the tables lack, and why. They go by selector, since a test may call one under any name, or none.
const REASONS: readonly (readonly [reason: string, selectors: string])[] = [
  ['is refused: it starts a process or waits for the user', `
    1e279d41 47eaf474 62ee05f4 652fd489 69ca02b7 89160467 f45c1ce7 fa9d8713`],
  ['is refused: it reaches the network', `
    0199a220 0f29772b 1206c8a8 2c667606 2f103f22 31ba3498 35e1349b 4cc1c2bb 4d8abc4b 6ba3ba2b 71ee464d 7ca29682 84d52b7a 975a6ce9 98680034 9d2ad72a
    9ebf6827 a85a8418 b6791ad4 be646da1 d74c83a4 d92d8efd d9bbf3a1 f2830f7b`],
  ['is refused: it writes files', `
    168b64d3 1f21fc80 35d6ad46 45c62011 51ac6a33 619d897f 709ecd3f 897e0a97 a54a87d8 c0865ba7 e23cd19f f1afe04d`],
  ['is not supported: its answer depends on the machine or on forge\'s own files', `
    0debd5d6 1497876c 3dc90cb3 6248be1f 625387dc 6d853ba5 74e133dd 8102d70d 9b45555c 9f5684a2 a8091d97 af368a08 b3a056d7 c4bc59e0 ca7b0a09 ddd2128d
    ea991bb5 eb74848c f2fa4a26 f7afe919`],
  ['is not supported: it is for scripts, their wallets and their transactions', `
    10cb385c 14ae3519 5b593c7b 799cd333 8c0c72e0 8c1aa205 8e2f97bf 943d7209 97cb9189 a282dc4b c7fa7288 cdd7563d cde3e5be ceba2ec3 d936e146 db7a4605
    f4460d34 f8d58eaf`],
  ['is not supported: it reports on the steps or the changes of a run', `
    05838bf4 0956441b 2899b1d0 3b171111 419c8832 6d016688 80df01cc aa5cf90e ced398a2 cf22e3c9 efa136d9 f54fe009`],
  ['is not supported: it changes what gas or code means', `
    238ad778 40ff9f21 43179f5a 743e4cb7 838653c7 8c78e654 b23184cf`],
  ['is not supported: kact reads no TOML and no JSON by a type, and writes neither', `
    0175d535 127cfe9a 129e9002 1e356e1a 201e43e2 2d812b44 37736e08 3e716f81 3f33db60 47fa5e11 49be3743 561cd6f3 592151f0 600903ad 65c428e7 65e7c844
    6d4f96a6 6f93bccb 7676e127 812a44b2 88da6d35 8bb8dd43 8e214810 92925aa1 972c6062 9884b232 9b3358b0 9f629281 a9da313b ac22e971 ae5a2ae8 b197c247
    b5df27c8 c1350739 cc7b0487 d30dced6 d3522ae6 d77bfdb9 e3f5ae33 f21d52c7 f9fa5cdb fee9a469`],
  ['is not supported', `
    002cb687 016155bf 0af6a701 17ab1d79 18fb6406 1e1d8b63 1ef3f27a 2012783a 27f44236 29233b1f 29ce9dde 32c8176d 3aa773ea 533d61c9 54f1469c 5a6c1eed
    6792e9e2 6d06c57c 73cdce36 7843b44d 79a4f48a 884cb0ae 8a4592cc 8c374c65 8f48fc07 9a8325a0 9ec8b026 a7ed3885 aedeaebc c32a50f9 d08c2888 d8591eeb
    ea25e615 ea54a472 ef609c65 f56ff18b ff5d64e4`],
];

export const whyUnsupported = (selector: bigint): string | undefined =>
  REASONS.find(([, selectors]) => selectors.includes(selector.toString(16).padStart(8, '0')))?.[0];
