requires "odds.k"

rule [closed-form]: odds(N) => N * N requires N >= 0 [simplification]
