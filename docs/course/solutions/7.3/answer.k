syntax Int ::= pay(Int, Int) [function]
rule pay(0, Paid) => Paid
rule pay(N, Paid) => pay(N - 1, Paid + 3) requires N > 0

rule [general]: pay(N, Paid) => Paid + 3 * N requires N >= 0 [simplification]

claim [from-zero]: pay(N, 0) => 3 * N requires N >= 0
