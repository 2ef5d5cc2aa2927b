// Without this file Curve.cost is unknown: the code never adds up the prices.
requires "prices.k"

rule [closed-form]: priceOfFirst(N) => N *Int (N +Int 1) /Int 2
  requires N >=Int 0
  [simplification]
