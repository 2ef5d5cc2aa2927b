// Closed forms of the sums that loops add up, and the laws of powers.

syntax Int ::= sumTo(Int) [function] | sumOfSquares(Int) [function] | geometric(Int, Int) [function]
// 1 + 2 + ... + N
rule sumTo(0) => 0
rule sumTo(N) => sumTo(N -Int 1) +Int N requires N >Int 0
// 1 + 4 + ... + N * N
rule sumOfSquares(0) => 0
rule sumOfSquares(N) => sumOfSquares(N -Int 1) +Int N *Int N requires N >Int 0
// 1 + X + ... + X ^ (N - 1)
rule geometric(_, 0) => 0
rule geometric(X, N) => 1 +Int X *Int geometric(X, N -Int 1) requires N >Int 0

rule [sum-monotone]: sumTo(M) <=Int sumTo(N) => true
  requires 0 <=Int M andBool M <=Int N
  [simplification]

rule [gauss]: 2 *Int sumTo(N) ==Int N *Int (N +Int 1) => true
  requires N >=Int 0
  [smt-lemma]

rule [square-pyramid]: 6 *Int sumOfSquares(N) ==Int N *Int (N +Int 1) *Int (2 *Int N +Int 1) => true
  requires N >=Int 0
  [smt-lemma]

rule [geometric-series]: (X -Int 1) *Int geometric(X, N) => X ^Int N -Int 1
  requires N >=Int 0
  [simplification]

rule [power-of-a-sum]: X ^Int M *Int X ^Int N => X ^Int (M +Int N)
  requires M >=Int 0 andBool N >=Int 0
  [simplification]

rule [power-of-a-square]: (X *Int X) ^Int N => X ^Int (2 *Int N)
  requires N >=Int 0
  [simplification]

claim [hundred]: sumTo(100) => 5050
