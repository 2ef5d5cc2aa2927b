syntax Bool ::= inv(Int, Int, Int) [function]
rule inv(I, X, N) => I <= N and X == 100 - 2 * I

claim [at-the-start]: inv(0, 100, N) => true requires N >= 0
claim [each-round]: inv(I + 1, X - 2, N) => true requires inv(I, X, N) and I < N
claim [at-the-end]: X => 100 - 2 * N requires inv(I, X, N) and I >= N
