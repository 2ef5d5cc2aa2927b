syntax Int ::= squares(Int) [function]
rule squares(0) => 0
rule squares(N) => squares(N - 1) + N * N requires N > 0

rule [closed-form]: squares(N) => N * (N + 1) * (2 * N + 1) / 6 requires N >= 0 [simplification]

claim [none]: squares(0) => 0
claim [one-more]: squares(N + 1) => squares(N) + (N + 1) * (N + 1) requires N >= 0
