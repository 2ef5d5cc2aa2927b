syntax Int ::= step(Int, Int) [function]
rule step(1, Acc) => Acc + 1
rule step(2, Acc) => 2 * Acc
rule step(3, Acc) => Acc - 1 requires Acc > 0
rule step(Op, Acc) => Acc [owise]

claim [undoes-one]: step(3, step(1, Acc)) => Acc requires Acc >= 0
claim [stops-at-zero]: step(3, Acc) => Acc requires Acc <= 0
claim [others-do-nothing]: step(Op, Acc) => Acc requires Op > 3
