requires "odds.k"

rule [odds-make-squares]: odds(N) => N *Int N requires N >=Int 0 [simplification]
