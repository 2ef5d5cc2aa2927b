// The sum of the first N odd numbers.
syntax Int ::= odds(Int) [function]
rule odds(0) => 0
rule odds(N) => odds(N -Int 1) +Int 2 *Int N -Int 1 requires N >Int 0
