// Byte lengths, the words that hold them, and the bytes of a number.

syntax Int ::= wordCount(Int) [function] | byteAt(Int, Int) [function] | byteLength(Int) [function]
rule wordCount(SIZE) => (SIZE +Int 31) /Int 32 requires SIZE >=Int 0
// Counted from the high end of a word, as the BYTE opcode does.
rule byteAt(W, I) => (W divInt 256 ^Int (31 -Int I)) modInt 256 requires 0 <=Int I andBool I <Int 32
// How many bytes a number needs.
rule byteLength(0) => 0
rule byteLength(N) => 1 +Int byteLength(N /Int 256) requires N >Int 0

rule [padding-is-short]: 32 *Int wordCount(SIZE) <Int SIZE +Int 32 => true
  requires SIZE >=Int 0
  [simplification]

rule [words-of-a-join]: wordCount(A +Int B) <=Int wordCount(A) +Int wordCount(B) => true
  requires A >=Int 0 andBool B >=Int 0
  [simplification]

rule [length-suffices]: N <Int 256 ^Int byteLength(N) => true
  requires N >=Int 0
  [simplification]

rule [length-monotone]: byteLength(A) <=Int byteLength(B) => true
  requires 0 <=Int A andBool A <=Int B
  [simplification]

claim [selector-byte]: byteAt(S *Int pow224 +Int REST, 3) => S modInt 256
  requires #rangeUInt(32, S) andBool #rangeUInt(224, REST)
claim [length-of-a-word]: byteLength(maxUInt256) => 32
