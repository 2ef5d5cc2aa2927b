syntax Int ::= cost(Int) [function]
rule cost(0) => 0
rule cost(Program) => cost(Program / 10) + (if Program mod 10 == 2 then 5 else 3) requires Program > 0

claim [empty]: cost(0) => 0
claim [sample]: cost(2121) => 16
claim [doubling]: cost(10 * Program + 2) => cost(Program) + 5 requires Program >= 0
claim [other]: cost(10 * Program + Op) => cost(Program) + 3 requires Program > 0 and 0 <= Op and Op <= 9 and Op =/= 2
