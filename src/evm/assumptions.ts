/** The standing assumptions, as results list them. docs/soundness.md explains each. */
export const ASSUMPTIONS = {
  keccak: 'Keccak is injective, and hashes lie at least 2^64 from each other, from 0 and from 2^256.',
  displacedHash: 'A slot that is a hash plus a multiple of what was hashed lies apart from the others, as a hash does.',
  shortArrays: 'Storage arrays are short enough to fit between hashes.',
  literalSlot: (slot: bigint): string => `The literal slot 0x${slot.toString(16)} lies apart from the hashes on the path.`,
  newAddress: 'A created address, being a hash, is not zero and no precompile.',
  ether: 'All ether together fits in a word.',
  calldata: 'The calldata is a well-formed encoding below 2^32 bytes.',
  gas: 'Gas suffices.',
  depth: 'Call depth suffices.',
} as const;

/** The slots that `literalSlot` names in a list of assumptions. */
export const literalSlotsAmong = (assumptions: readonly string[]): bigint[] =>
  assumptions.flatMap((assumption) => /^The literal slot (0x\w+) /.exec(assumption)?.[1] ?? []).map(BigInt);
