syntax Int ::= "BASE_FEE" [macro] | "RATE" [macro]
rule BASE_FEE => 30
rule RATE => 30
claim [thirty]: BASE_FEE => 30
