// The power by its plain definition, and what a proof of squaring needs to know about it.
syntax Int ::= raise(Int, Int) [function]
rule raise(_, 0) => 1
rule raise(B, N) => B *Int raise(B, N -Int 1) requires N >Int 0

rule [positive]: 0 <Int raise(B, N) => true requires B >Int 0 andBool N >=Int 0 [smt-lemma]

rule [square]: raise(B *Int B, N) => raise(B, 2 *Int N) requires N >=Int 0 [simplification]
