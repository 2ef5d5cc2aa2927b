syntax Int ::= slot(Int) [function]
rule slot(I) => 5 +Int I
claim [six]: slot(1) => 6
