// The square root, rounded down, found bit by bit. The lemmas show that it is that.
syntax Int ::= root(Int) [function]
rule root(0) => 0
rule root(N) => 2 *Int root(N /Int 4) +Int bool2Word((2 *Int root(N /Int 4) +Int 1) ^Int 2 <=Int N) requires N >Int 0

rule [root-is-natural]: 0 <=Int root(N) => true requires N >=Int 0 [smt-lemma]

rule [root-bounds]: root(N) ^Int 2 <=Int N andBool N <Int (root(N) +Int 1) ^Int 2 => true requires N >=Int 0 [simplification]
