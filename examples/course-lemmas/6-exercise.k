requires "odds.k"

rule [odds-exercise]: odds(N) => 2 *Int N -Int 1 requires N >Int 0 [simplification]
