syntax Int ::= program() [function]
rule program() => 2121

claim [computes]: run(program(), Acc) => 4 * Acc + 6
