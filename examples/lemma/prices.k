// The price list, one ticket at a time.
syntax Int ::= priceOfFirst(Int) [function]
rule priceOfFirst(0) => 0
rule priceOfFirst(N) => priceOfFirst(N -Int 1) +Int N requires N >Int 0
