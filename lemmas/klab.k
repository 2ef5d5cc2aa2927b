// Functions that klab only declares to its solver, with the meaning that its projects give them.
// kact reads this file for a klab project whose specs mention one of them.

// Z times the Nth power of the fixed-point number X with unit B, by squaring, with each step rounded half up.
// Acts put conditions on it even where N is negative and the call fails, so it has a value there too.
syntax Int ::= #rpow(Int, Int, Int, Int) [function]
rule #rpow(Z, _, N, _) => Z requires N <=Int 0
rule #rpow(Z, X, N, B)
  => #rpow(#if N modInt 2 ==Int 0 #then Z #else (Z *Int X +Int B /Int 2) /Int B #fi, (X *Int X +Int B /Int 2) /Int B, N /Int 2, B)
  requires N >Int 0 andBool B >Int 0

// How many 0 bits, and how many 1 bits, lie below the top bit.
syntax Int ::= num0(Int) [function] | num1(Int) [function]
rule num0(N) => 0 requires N <=Int 1
rule num0(N) => num0(N /Int 2) +Int 1 -Int N modInt 2 requires N >Int 1
rule num1(N) => 0 requires N <=Int 1
rule num1(N) => num1(N /Int 2) +Int N modInt 2 requires N >Int 1

// The square root, rounded down.
syntax Int ::= #sqrt(Int) [function]
rule #sqrt(0) => 0
rule #sqrt(N) => 2 *Int #sqrt(N /Int 4) +Int bool2Word((2 *Int #sqrt(N /Int 4) +Int 1) ^Int 2 <=Int N)
  requires N >Int 0

rule [sqrt-brackets]: #sqrt(N) *Int #sqrt(N) <=Int N andBool N <Int (#sqrt(N) +Int 1) *Int (#sqrt(N) +Int 1) => true
  requires N >=Int 0
  [simplification]
