syntax Int ::= slot(Int) [function]
rule slot(N) => N +Int 1
